package demo

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/structpb"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

func runLine(run *automationv1.Run, verb, format string, arguments ...any) line {
	return line{run.GetDeviceId(), verb, fmt.Sprintf("run %d: ", run.GetId()) + fmt.Sprintf(format, arguments...)}
}

func sentLine(command *automationv1.Command) line {
	detail := fmt.Sprintf("run %d: %s", command.GetRunId(), command.GetCommandType())

	if command.GetAttempt() > 1 {
		return line{command.GetDeviceId(), "retried", fmt.Sprintf("%s, attempt %d", detail, command.GetAttempt())}
	}

	return line{command.GetDeviceId(), "sent", detail + fieldsText(command.GetCommandPayload())}
}

// fieldsText puts a space before each name=value.
func fieldsText(object *structpb.Struct) (text string) {
	fields := object.AsMap()
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		text += fmt.Sprintf(" %s=%v", name, fields[name])
	}

	return text
}

func retryLine(run *automationv1.Run) line {
	entry := runLine(run, "failed", "%s, %s", run.GetErrorCode(), run.GetErrorMessage())

	if next := run.GetNextAttemptAt(); next != nil {
		entry.detail += "; retry at " + next.AsTime().Local().Format(time.TimeOnly)
	}

	return entry
}

func ackedLine(run *automationv1.Run) line {
	took := run.GetUpdatedAt().AsTime().Sub(run.GetScheduledAt().AsTime())

	return runLine(run, "acked", "done %.1f s after it was due", took.Seconds())
}

func endedLine(run *automationv1.Run) line {
	withdrawn := map[string]string{"SUPERSEDED": "superseded", "ON_HOLD": "held back", "CANCELLED": "cancelled"}

	if verb, ok := withdrawn[run.GetErrorCode()]; ok {
		return runLine(run, verb, "%s: %s", run.GetCommandType(), run.GetErrorMessage())
	}

	return runLine(run, "gave up", "%s, %s", run.GetErrorCode(), run.GetErrorMessage())
}
