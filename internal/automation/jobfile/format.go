package jobfile

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/automation/importfile"
	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/schedule"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

// JobRow returns a job's cells in an export.
func JobRow(job *automationv1.Job, now time.Time) []spreadsheet.Value {
	return append(list.Map(formatJobRow(job, zoneOf(job)), spreadsheet.Text), spreadsheet.Bool(finished(job, now)))
}

// formatJobRow returns the cells from which jobCells would read the same job.
func formatJobRow(job *automationv1.Job, zone *time.Location) []string {
	delays := strings.Join(list.Map(job.GetRetry().GetDelays(), convert.DurationText), ", ")
	if delays == "" {
		delays = noRetries
	}

	return []string{
		job.GetDeviceId(),
		job.GetName(),
		string(jobdef.ScheduleTypes.Decode(job.GetScheduleType())),
		job.GetScheduleExpr(),
		job.GetTimezone(),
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
	}
}

// zoneOf falls back on UTC for a zone that this server cannot read. Times have their offsets, so they stay right.
func zoneOf(job *automationv1.Job) *time.Location {
	zone, err := schedule.LoadZone(job.GetTimezone())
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

// finished reports whether the job would not fire again even if it were enabled.
func finished(job *automationv1.Job, now time.Time) bool {
	if job.GetNextRunAt() != nil {
		return false
	}

	_, err := jobdef.Preview(&automationv1.PreviewScheduleRequest{
		ScheduleType: job.GetScheduleType(), ScheduleExpr: job.GetScheduleExpr(), Timezone: job.GetTimezone(),
		ValidFrom: job.GetValidFrom(), ValidTo: job.GetValidTo(), Count: 1,
	}, now)

	return err != nil
}
