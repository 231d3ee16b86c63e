package jobdef

import (
	"encoding/json"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/automation/command"
	"github.com/dakik-dev/dakik/internal/schedule"
)

// decodeWindow refuses a window that would keep the job's command from ever being sent, or that it would ignore.
func decodeWindow(message *automationv1.DailyWindow, kind *command.Type, payload json.RawMessage) (schedule.Window, error) {
	if message == nil {
		return "", nil
	}

	window, err := schedule.NewWindow(message.GetStart(), message.GetEnd())

	switch {
	case err != nil:
		return "", apierror.Invalid("window", "%v", err)
	case kind.Safe:
		return "", apierror.Invalid("window", "%s is a safe command, which never waits; give the window to the job that starts the activity", kind.Name)
	case kind.Duration(payload) > window.Length():
		return "", apierror.Invalid("window", "%s is open for %s, and the command runs for %s; widen the window or shorten the command",
			window, window.Length(), kind.Duration(payload))
	}

	return window, nil
}

func encodeWindow(window schedule.Window) *automationv1.DailyWindow {
	if window == "" {
		return nil
	}

	start, end := window.Times()

	return &automationv1.DailyWindow{Start: start, End: end}
}
