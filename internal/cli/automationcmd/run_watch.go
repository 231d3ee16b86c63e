package automationcmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/cli/format"
	"github.com/dakik-dev/dakik/internal/cli/output"
	"github.com/dakik-dev/dakik/internal/cli/remote"
	"github.com/dakik-dev/dakik/internal/sleep"
)

const (
	// idleTimeout is three of the server's keep-alives.
	idleTimeout    = 45 * time.Second
	reconnectDelay = time.Second
)

type runWatchCommand struct {
	Cursor *int64   `placeholder:"NUMBER" help:"Start after this event; 0 is all that are kept. Default: only new events."`
	Device []string `placeholder:"ID" help:"Only these devices' events."`
}

// Run gives up if the first stream does not open. One that breaks later is resumed from its cursor.
func (c *runWatchCommand) Run(ctx context.Context, server *remote.Server) error {
	request := &automationv1.WatchEventsRequest{Cursor: c.Cursor, DeviceIds: c.Device}

	for everOpened := false; ; {
		opened, err := watch(ctx, server, request)
		everOpened = everOpened || opened
		_, fromServer := errors.AsType[remote.CallError](err)

		if ctx.Err() == nil && (!everOpened || !fromServer || !remote.IsTransient(err)) {
			return err
		}

		if ctx.Err() == nil && opened {
			server.Note("Lost touch with the server; trying again.")
		}

		if !sleep.For(ctx, reconnectDelay) {
			if everOpened {
				server.Note("To go on from here, give --cursor %d.", request.GetCursor())
			}

			return nil
		}
	}
}

// watch prints one stream's events until it ends, and moves the request's cursor past them.
func watch(ctx context.Context, server *remote.Server, request *automationv1.WatchEventsRequest) (opened bool, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	idle := time.AfterFunc(server.Timeout, cancel)
	defer idle.Stop()

	stream, err := server.Automation.WatchEvents(ctx, request)
	if err == nil {
		defer stream.Close()
	}

	for err == nil {
		var response *automationv1.WatchEventsResponse
		if response, err = stream.Receive(); err != nil {
			break
		}

		// A reader that is slow to take the output is not the server's silence.
		idle.Stop()

		if !opened {
			opened = true

			server.Note("Watching for events after cursor %d; Ctrl-C stops.", response.GetCursor())
		}

		for _, event := range response.GetEvents() {
			if err := showEvent(server.Printer, event); err != nil {
				return opened, err
			}
		}

		request.Cursor = new(response.GetCursor())

		idle.Reset(idleTimeout)
	}

	if !idle.Stop() {
		err = remote.ErrStreamIdle
	}

	return opened, remote.CallError{Cause: err}
}

// showEvent pads to fixed widths, since the lines to come are not known.
func showEvent(out output.Printer, event *automationv1.Event) error {
	if out.JSON {
		return out.ShowJSON(event, "")
	}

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

	return out.Show(event, output.Table{{
		fmt.Sprintf("%-6d  %s  %-12s  %-6s", event.GetCursor(), format.Time(event.GetProducedAt()), event.GetDeviceId(), status), detail,
	}})
}
