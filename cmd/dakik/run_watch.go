package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"connectrpc.com/connect/v2"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/sleep"
)

const (
	// longestSilence is three of the server's keep-alives.
	longestSilence = 45 * time.Second
	reconnectDelay = time.Second
)

var errSilent = connect.NewError(connect.CodeDeadlineExceeded, "the stream is silent")

type runWatchCommand struct {
	Cursor *int64   `placeholder:"NUMBER" help:"Start after this event; 0 is all that are kept. Default: only new events."`
	Device []string `placeholder:"ID" help:"Only these devices' events."`
}

// Run gives up if the first stream does not open. One that breaks later is resumed from its cursor.
func (c *runWatchCommand) Run(ctx context.Context, server *remote) error {
	request := &automationv1.WatchEventsRequest{Cursor: c.Cursor, DeviceIds: c.Device}

	for everOpened := false; ; {
		opened, err := watch(ctx, server, request)
		everOpened = everOpened || opened
		_, ofStream := errors.AsType[explained](err)

		if ctx.Err() == nil && (!everOpened || !ofStream || !passing(err)) {
			return err
		}

		if ctx.Err() == nil && opened {
			server.note("Lost touch with the server; trying again.")
		}

		if !sleep.For(ctx, reconnectDelay) {
			if everOpened {
				server.note("To go on from here, give --cursor %d.", request.GetCursor())
			}

			return nil
		}
	}
}

// watch prints one stream's events until it ends, and moves the request's cursor past them.
func watch(ctx context.Context, server *remote, request *automationv1.WatchEventsRequest) (opened bool, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	silence := time.AfterFunc(server.timeout, cancel)
	defer silence.Stop()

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
		silence.Stop()

		if !opened {
			opened = true

			server.note("Watching for events after cursor %d; Ctrl-C stops.", response.GetCursor())
		}

		for _, event := range response.GetEvents() {
			if err := showEvent(server.printer, event); err != nil {
				return opened, err
			}
		}

		request.Cursor = new(response.GetCursor())

		silence.Reset(longestSilence)
	}

	if !silence.Stop() {
		err = errSilent
	}

	return opened, explained{err}
}

// showEvent pads to fixed widths, since the lines to come are not known.
func showEvent(output printer, event *automationv1.Event) error {
	if output.json {
		return output.showJSON(event, "")
	}

	status, detail := event.GetType(), ""

	if command := event.GetCommandRequested().GetCommand(); command != nil {
		status = "sent"
		detail = fmt.Sprintf("run %d  %s  attempt %d",
			command.GetRunId(), commandText(command.GetCommandType(), command.GetCommandPayload()), command.GetAttempt())
	}

	if run := cmp.Or(event.GetJobCompleted(), event.GetJobFailed()); run != nil {
		status = runStatus(run)
		detail = joined("  ", "run "+idText(run.GetId()), run.GetCommandType(), errorText(run))
	}

	return output.show(event, table{{
		fmt.Sprintf("%-6d  %s  %-12s  %-6s", event.GetCursor(), timeText(event.GetProducedAt()), event.GetDeviceId(), status), detail,
	}})
}
