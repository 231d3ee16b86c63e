package automationcmd

import (
	"fmt"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/cli/format"
	"github.com/dakik-dev/dakik/internal/cli/output"
)

const unknownOutcome = "OUTCOME UNKNOWN"

func runDetails(run *automationv1.Run) output.Table {
	rows := output.Details(output.Table{
		{"Run", format.ID(run.GetId())},
		{"Job", format.ID(run.GetJobId())},
		{"Device", run.GetDeviceId()},
		{"Command", format.Command(run.GetCommandType(), run.GetCommandPayload())},
		{"Duration", adjustmentText(run.GetAdjustment())},
		{"Status", runStatus(run) + format.If(run.GetOutcomeUnknown(), ": the run failed, but the device may have acted")},
		{"Waiting", waitText(run)},
		{"Error", errorText(run)},
		{"Output", outputText(run, format.JSON)},
		{"Hold", format.ID(run.GetHoldId())},
		{"Missed", format.If(run.GetMissedCount() > 0, format.Int(run.GetMissedCount())+" in a row, from the time due")},
		{"Due", format.Time(run.GetScheduledAt())},
		{"Origin", format.Enum(run.GetOrigin())},
		{"Priority", format.Int(run.GetPriority())},
		{"Idempotency key", run.GetIdempotencyKey()},
		{"Trace", run.GetTraceId()},
	})

	if len(run.GetAttempts()) > 0 {
		rows = append(rows, nil, []string{"ATTEMPT", "SENT", "ENDED", "OUTCOME", "DETAIL"})
	}

	for _, attempt := range run.GetAttempts() {
		detail := errorText(attempt)

		if late := attempt.GetLateResult(); late != nil {
			detail = format.Join("; ", detail,
				format.Join(": ", "late result at "+format.Time(late.GetReceivedAt()), format.Enum(late.GetOutcome()), errorText(late)))
		}

		rows = append(rows, []string{
			format.Int(attempt.GetAttempt()), format.Time(attempt.GetSentAt()), format.OrDash(format.Time(attempt.GetEndedAt())),
			format.Enum(attempt.GetOutcome()), detail,
		})
	}

	return rows
}

// runStatus never calls an unknown outcome a failure, which would invite sending the command again.
func runStatus(run *automationv1.Run) string {
	if run.GetOutcomeUnknown() {
		return unknownOutcome
	}

	return format.Enum(run.GetStatus())
}

// waitText says what an unfinished run waits for.
func waitText(run *automationv1.Run) string {
	switch run.GetWaitReason() {
	case automationv1.WaitReason_WAIT_REASON_DISPATCH:
		return "about to be sent"
	case automationv1.WaitReason_WAIT_REASON_DEVICE_BUSY:
		return fmt.Sprintf("the device is busy with run %d", run.GetBlockingRunId())
	case automationv1.WaitReason_WAIT_REASON_RETRY_DELAY:
		return "retry at " + format.Time(run.GetNextAttemptAt())
	case automationv1.WaitReason_WAIT_REASON_ACTIVITY:
		return "waiting for its pump to start or stop, or for another watering to end"
	case automationv1.WaitReason_WAIT_REASON_BROKER:
		return "waiting for the broker, which is down or busy"
	case automationv1.WaitReason_WAIT_REASON_LIMIT:
		return fmt.Sprintf("waiting for a place under the limit %q", run.GetLimitName()) +
			format.If(run.GetLimitGroup() != "", " in "+run.GetLimitGroup())
	case automationv1.WaitReason_WAIT_REASON_WINDOW:
		return "its window opens at " + format.Time(run.GetNextAttemptAt())
	default:
		return format.If(run.GetStatus() == automationv1.RunStatus_RUN_STATUS_SENT,
			fmt.Sprintf("no answer yet to attempt %d", run.GetAttempt())+format.If(run.GetStopping(), ", the last"))
	}
}

func adjustmentText(adjustment *automationv1.AdjustedDuration) string {
	if adjustment == nil {
		return ""
	}

	return fmt.Sprintf("%s, adjusted from %s (%d%%)",
		convert.DurationText(adjustment.GetAdjusted()), convert.DurationText(adjustment.GetPlanned()), adjustment.GetPercent())
}

func outputText(run *automationv1.Run, asJSON func(any) string) string {
	if run.GetOutput() == nil {
		return ""
	}

	return asJSON(run.GetOutput().AsMap())
}

// failure is a run, an attempt or a late result.
type failure interface {
	GetErrorCode() string
	GetErrorMessage() string
}

func errorText(failed failure) string {
	return format.Join(": ", failed.GetErrorCode(), failed.GetErrorMessage())
}
