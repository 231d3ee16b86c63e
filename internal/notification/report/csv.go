package report

import (
	"cmp"
	"maps"
	"slices"
	"time"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

var (
	stageNames     = convert.NewEnum[string, notificationv1.RunStage]()
	cancelNames    = convert.NewEnum[string, notificationv1.CancelReason]()
	exclusionNames = convert.NewEnum[string, notificationv1.ExclusionReason]()

	// reasons have the last columns, so that a new one moves no other.
	reasons = slices.Sorted(maps.Keys(notificationv1.ExclusionReason_name))
)

// WriteCSV sends a report as a file, with a row for each day and one for the sums.
func WriteCSV(report *notificationv1.Report, separator apiv1.Separator, send func(chunk []byte) error) error {
	header := []string{
		"date", "stage", "cancel_reason", "dry_run",
		"lost_days", "people", "sent", "rejected", "unknown", "day_outcome_unknown", "not_mailed", "pending", "excluded",
	}
	for _, reason := range reasons {
		header = append(header, "excluded_"+cmp.Or(exclusionNames.Decode(notificationv1.ExclusionReason(reason)), "unspecified"))
	}

	file := spreadsheet.NewWriter(separator, header, send)

	for _, day := range report.GetDays() {
		run := day.GetRun()

		date, err := time.Parse(time.DateOnly, run.GetDate())
		if err != nil {
			return err
		}

		labels := []spreadsheet.Value{
			spreadsheet.Date(date), spreadsheet.Text(stageNames.Decode(run.GetStage())),
			spreadsheet.Text(cancelNames.Decode(run.GetCancelReason())), spreadsheet.Bool(run.GetDryRun()),
		}

		if err := file.Write(append(labels, figures(Sum("", day))...)...); err != nil {
			return err
		}
	}

	if err := file.Write(append([]spreadsheet.Value{spreadsheet.Text("total"), {}, {}, {}}, figures(report)...)...); err != nil {
		return err
	}

	return file.Flush()
}

// figures count each person in just one of the columns from sent to excluded.
func figures(report *notificationv1.Report) []spreadsheet.Value {
	var perhapsMailed int32

	for _, day := range report.GetDays() {
		if day.GetRun().GetOutcomeUnknown() {
			perhapsMailed += day.GetRun().GetCounts().GetPending()
		}
	}

	counts := report.GetCounts()
	stillToGo := counts.GetPending() + counts.GetSending() - report.GetNotMailedCount() - perhapsMailed

	numbers := []int32{
		report.GetLostDayCount(), counts.GetTotal(), counts.GetSent(), counts.GetRejected(), counts.GetUnknown(),
		perhapsMailed, report.GetNotMailedCount(), stillToGo, counts.GetExcluded(),
	}

	excluded := Exclusions{}
	for _, each := range report.GetExclusions() {
		excluded[each.GetReason()] = each.GetCount()
	}

	for _, reason := range reasons {
		numbers = append(numbers, excluded[notificationv1.ExclusionReason(reason)])
	}

	return list.Map(numbers, spreadsheet.Int)
}
