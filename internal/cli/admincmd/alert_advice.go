package admincmd

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	"github.com/dakik-dev/dakik/internal/cli/format"
	"github.com/dakik-dev/dakik/internal/cli/output"
)

// suggestedCommands are pairs of a purpose and a command, for an open alert.
func suggestedCommands(alert *adminv1.Alert) output.Table {
	// With the revision, nobody acknowledges a loss that came after they looked.
	acknowledge := fmt.Sprintf("dakik alert acknowledge %d --revision %d", alert.GetId(), alert.GetRevision())

	return append(causeCommands(alert), []string{"To acknowledge", format.If(alert.GetNeedsAcknowledgement(), acknowledge)})
}

func causeCommands(alert *adminv1.Alert) output.Table {
	// A command names the alert's only item. Of several, the reader picks one for the placeholder.
	var only *adminv1.AlertItem
	if alert.GetCount() == 1 && len(alert.GetExamples()) == 1 {
		only = alert.GetExamples()[0]
	}

	_, id, _ := strings.Cut(only.GetResource(), "/")

	suggest := func(purpose, command, value, placeholder string) output.Table {
		if value != "" {
			placeholder = shellWord(value)
		}

		return output.Table{{purpose, "dakik " + command + " " + placeholder}}
	}

	switch alert.GetCause() {
	case adminv1.AlertCause_ALERT_CAUSE_DEVICE_FAILING:
		if only.GetSafe() {
			return suggest("To see more", "run get", format.ID(only.GetRunId()), "RUN")
		}

		return suggest("To stop the retries", "run cancel", format.ID(only.GetRunId()), "RUN")
	case adminv1.AlertCause_ALERT_CAUSE_RUN_LOST:
		return suggest("To see why", "run get", id, "RUN")
	case adminv1.AlertCause_ALERT_CAUSE_STOP_UNCONFIRMED:
		return suggest("To list them", "hold unconfirmed", alert.GetArguments()["hold"], "HOLD")
	case adminv1.AlertCause_ALERT_CAUSE_DEVICE_SILENT, adminv1.AlertCause_ALERT_CAUSE_NO_GATEWAY:
		return suggest("To see more", "device get", id, "DEVICE")
	case adminv1.AlertCause_ALERT_CAUSE_EXECUTION_FAILED:
		return redriveCommands(alert, id, "failed")
	case adminv1.AlertCause_ALERT_CAUSE_EXECUTION_NEEDS_OPERATOR:
		return redriveCommands(alert, id, "held", "compensation-failed")
	case adminv1.AlertCause_ALERT_CAUSE_SCHEDULE_BLOCKED:
		return suggest("To see why", "workflow schedules", id, "WORKFLOW")
	case adminv1.AlertCause_ALERT_CAUSE_OCCURRENCE_MISSED:
		return suggest("To list them", "workflow missed", id, "WORKFLOW")
	case adminv1.AlertCause_ALERT_CAUSE_MAIL_DAY_LOST:
		return suggest("To see why", "notification get", id, "DATE")
	case adminv1.AlertCause_ALERT_CAUSE_MAIL_UNDELIVERED:
		return suggest("To list them", "notification recipients", id, "DATE")
	case adminv1.AlertCause_ALERT_CAUSE_SUBSCRIPTION_FAILING:
		return suggest("To test it", "subscription test", only.GetName(), "NAME")
	case adminv1.AlertCause_ALERT_CAUSE_WRITTEN_OFF:
		return output.Table{{"To see the steps", "dakik status"}}
	default:
		return nil
	}
}

// redriveCommands take one execution, or else those that have the alert's workflow and error, for each of their statuses.
func redriveCommands(alert *adminv1.Alert, onlyID string, statuses ...string) (rows output.Table) {
	workflow, code := alert.GetArguments()["workflow"], alert.GetArguments()["error_code"]

	if onlyID != "" || workflow == "" || code == "" {
		return output.Table{{"To redrive", "dakik execution redrive " + cmp.Or(onlyID, "EXECUTION")}}
	}

	for _, status := range statuses {
		rows = append(rows, []string{
			"To redrive", fmt.Sprintf("dakik execution redrive --workflow=%s --error-code=%s --status=%s", shellWord(workflow), shellWord(code), status),
		})
	}

	return rows
}

var plainWord = regexp.MustCompile(`^[\w.:/-]+$`)

// shellWord quotes what a shell would act on. Workers choose error codes, and people paste these commands.
func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}

	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
