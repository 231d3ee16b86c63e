package automationcmd

import (
	"cmp"
	"context"
	"fmt"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/cli/format"
	"github.com/dakik-dev/dakik/internal/cli/remote"
)

type runWatchCommand struct {
	remote.CursorFlag

	Device []string `placeholder:"ID" help:"Only these devices' events."`
}

func (c *runWatchCommand) Run(ctx context.Context, server *remote.Server) error {
	return remote.Watch(ctx, server, server.Automation.WatchEvents, &automationv1.WatchEventsRequest{Cursor: c.Cursor, DeviceIds: c.Device}, eventLine)
}

// eventLine pads to fixed widths, since the lines to come are not known.
func eventLine(event *automationv1.Event) []string {
	status, detail := event.GetType(), ""

	if command := event.GetCommandRequested().GetCommand(); command != nil {
		status = "sent"
		detail = fmt.Sprintf("run %d  %s  attempt %d",
			command.GetRunId(), format.Command(command.GetCommandType(), command.GetCommandPayload()), command.GetAttempt())
	}

	if run := cmp.Or(event.GetJobCompleted(), event.GetJobFailed()); run != nil {
		status = runStatus(run)
		detail = format.Join("  ", "run "+format.ID(run.GetId()), run.GetCommandType(), errorText(run))
	}

	return []string{fmt.Sprintf("%-6d  %s  %-12s  %-6s", event.GetCursor(), format.Time(event.GetProducedAt()), event.GetDeviceId(), status), detail}
}
