package jobfile

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/automation/importfile"
	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/schedule"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

// JobRow returns a job's cells in an export.
func JobRow(job *jobdef.Job, now time.Time) []spreadsheet.Value {
	row := list.Map(formatJobRow(job, zoneOf(job)), spreadsheet.Text)
	row[finishedAt] = spreadsheet.Bool(job.Finished(now))

	return append(row, spreadsheet.Int(job.ID), spreadsheet.Time(&job.CreatedAt, time.UTC))
}

var finishedAt = slices.Index(Form.Names(), "finished")

// formatJobRow returns the cells from which jobCells would read the same job. finished is empty, and those that only
// say which job it is are left off.
func formatJobRow(stored *jobdef.Job, zone *time.Location) []string {
	job := jobdef.Encode(stored)
	ownZone, deviceZone := formatZones(stored)
	latitude, longitude := importfile.FormatLocation(job.GetLocation())

	delays := strings.Join(list.Map(job.GetRetry().GetDelays(), convert.DurationText), ", ")
	if delays == "" {
		delays = noRetries
	}

	return []string{
		job.GetDeviceId(),
		job.GetName(),
		string(jobdef.ScheduleTypes.Decode(job.GetScheduleType())),
		job.GetScheduleExpr(),
		ownZone,
		job.GetCommandType(),
		formatPayload(job.GetCommandPayload()),
		strconv.Itoa(int(job.GetPriority())),
		formatInstant(job.GetValidFrom(), zone),
		formatInstant(job.GetValidTo(), zone),
		strconv.FormatBool(job.GetEnabled()),
		importfile.FormatLabels(job.GetLabels()),
		delays,
		formatCodes(job.GetRetry().GetNonRetryableCodes()),
		convert.DurationText(job.GetAckTimeout()),
		convert.DurationText(job.GetMaxLateness()),
		string(jobdef.Backlogs.Decode(job.GetBacklog())),
		"",
		string(stored.Window),
		latitude,
		longitude,
		deviceZone,
	}
}

// zoneOf falls back on UTC for a zone that this server cannot read. Times have their offsets, so they stay right.
func zoneOf(job *jobdef.Job) *time.Location {
	zone, err := schedule.LoadZone(job.Timezone)
	if err != nil {
		return time.UTC
	}

	return zone
}

func formatInstant(instant *timestamppb.Timestamp, zone *time.Location) string {
	if instant == nil {
		return ""
	}

	return spreadsheet.TimeText(instant.AsTime(), zone)
}

func formatPayload(payload *structpb.Struct) string {
	if len(payload.GetFields()) == 0 {
		return ""
	}

	return convert.JSONText(payload.AsMap())
}

// formatCodes resorts to JSON only for what a plain list would not give back.
func formatCodes(codes []string) string {
	plain := strings.Join(codes, ", ")

	if read, err := parseCodes(plain); err != nil || !slices.Equal(read, codes) {
		return convert.JSONText(codes)
	}

	return plain
}
