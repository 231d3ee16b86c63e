package jobdef

import (
	"google.golang.org/protobuf/types/known/durationpb"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/automation/command"
	"github.com/dakik-dev/dakik/internal/schedule"
)

// setWindow refuses a window that would keep the job's command from ever being sent, or that the command would ignore.
func (j *Job) setWindow(message *automationv1.DailyWindow, old *Job, kind *command.Type) (err error) {
	if message == nil {
		return nil
	}

	j.Window, err = schedule.NewWindow(message.GetStart(), message.GetEnd())

	switch duration := kind.Duration(j.CommandPayload); {
	case err != nil:
		return apierror.Invalid("window", "%v", err)
	case j.Window == old.Window && j.CommandType == old.CommandType && duration == kind.Duration(old.CommandPayload):
		// The type may have changed since, and that must not keep anybody from disabling the job.
		return nil
	case kind.Safe:
		return apierror.Invalid("window", "%s is a safe command, which never waits; give the window to the job that starts the activity", kind.Name)
	case duration > j.Window.Length():
		return apierror.Invalid("window", "%s is open for %s, and the command runs for %s; widen the window or shorten the command",
			j.Window, convert.DurationText(durationpb.New(j.Window.Length())), convert.DurationText(durationpb.New(duration)))
	}

	return nil
}

func encodeWindow(window schedule.Window) *automationv1.DailyWindow {
	if window == "" {
		return nil
	}

	start, end := window.Times()

	return &automationv1.DailyWindow{Start: start, End: end}
}
