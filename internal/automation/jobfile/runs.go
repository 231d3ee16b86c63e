package jobfile

import (
	"time"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

// RunHeader names the columns of an export of runs, in the order of RunRow.
var RunHeader = []string{
	"id", "job_id", "job_name", "device_id", "command_type", "command_payload", "scheduled_at", "origin", "status",
	"outcome_unknown", "error_code", "error_message", "attempts", "sent_at", "next_attempt_at", "missed_count", "priority",
	"idempotency_key", "trace_id", "updated_at", "hold_id", "planned_duration_sec", "adjusted_duration_sec", "adjustment_percent", "output",
}

// RunRow returns a run's cells in an export.
func RunRow(r *automationv1.Run, jobName string, zone *time.Location) []spreadsheet.Value {
	var hold, planned, adjusted, percent, output spreadsheet.Value

	if r.GetHoldId() != 0 {
		hold = spreadsheet.Int(r.GetHoldId())
	}

	if a := r.GetAdjustment(); a != nil {
		planned, adjusted = spreadsheet.Int(a.GetPlanned().GetSeconds()), spreadsheet.Int(a.GetAdjusted().GetSeconds())
		percent = spreadsheet.Int(a.GetPercent())
	}

	if r.GetOutput() != nil {
		output = spreadsheet.Text(convert.JSONText(r.GetOutput().AsMap()))
	}

	return []spreadsheet.Value{
		spreadsheet.Int(r.GetId()),
		spreadsheet.Int(r.GetJobId()),
		spreadsheet.Text(jobName),
		spreadsheet.Text(r.GetDeviceId()),
		spreadsheet.Text(r.GetCommandType()),
		spreadsheet.Text(formatPayload(r.GetCommandPayload())),
		spreadsheet.Time(convert.Time(r.GetScheduledAt(), time.Microsecond), zone),
		spreadsheet.Text(string(run.Triggers.Decode(r.GetOrigin()))),
		spreadsheet.Text(string(run.Statuses.Decode(r.GetStatus()))),
		spreadsheet.Bool(r.GetOutcomeUnknown()),
		spreadsheet.Text(r.GetErrorCode()),
		spreadsheet.Text(r.GetErrorMessage()),
		spreadsheet.Int(r.GetAttempt()),
		spreadsheet.Time(convert.Time(r.GetSentAt(), time.Microsecond), zone),
		spreadsheet.Time(convert.Time(r.GetNextAttemptAt(), time.Microsecond), zone),
		spreadsheet.Int(r.GetMissedCount()),
		spreadsheet.Int(r.GetPriority()),
		spreadsheet.Text(r.GetIdempotencyKey()),
		spreadsheet.Text(r.GetTraceId()),
		spreadsheet.Time(convert.Time(r.GetUpdatedAt(), time.Microsecond), zone),
		hold, planned, adjusted, percent, output,
	}
}
