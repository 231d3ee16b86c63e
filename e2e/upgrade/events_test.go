//go:build upgrade

//nolint:thelper // Scenarios and their checks are test bodies, so a failure should name their line.
package upgrade

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

func readEventLog(t *testing.T, d *deployment, said answers) {
	t.Helper()

	for _, event := range d.eventsAfter(t, 0) {
		said[fmt.Sprint("event ", event.GetCursor())] = event
	}
}

// A watcher has stored its cursor, and then missed a run on each server.
func eventCursor(t *testing.T, d *deployment) check {
	restart := func(t *testing.T) int64 {
		t.Helper()

		run := d.sendCommand(t, &automationv1.SendCommandRequest{DeviceId: "watched", CommandType: "RESTART"})
		d.ackCommand(t, d.nextCommand(t, "watched", "RESTART"))

		return run.GetId()
	}

	restart(t)

	seen := d.eventsAfter(t, 0, "watched")
	require.Len(t, seen, 2)

	onReleased := restart(t)

	return func(t *testing.T) {
		onToday := restart(t)

		var missed []string

		for _, event := range d.nextEvents(t, seen[1].GetCursor(), 4, "watched") {
			run := max(event.GetCommandRequested().GetCommand().GetRunId(), event.GetJobCompleted().GetId())
			missed = append(missed, fmt.Sprintln(event.GetType(), run))
		}

		require.Equal(t, []string{
			fmt.Sprintln("automation.command.requested.v1", onReleased), fmt.Sprintln("automation.job.completed.v1", onReleased),
			fmt.Sprintln("automation.command.requested.v1", onToday), fmt.Sprintln("automation.job.completed.v1", onToday),
		}, missed)
	}
}

// nextEvents reads at least that many of a device's events after the cursor.
func (d *deployment) nextEvents(t *testing.T, cursor int64, count int, device string) (events []*automationv1.Event) {
	t.Helper()

	ctx, cancel := context.WithTimeout(t.Context(), waitTimeout)
	defer cancel()

	stream, err := d.Automation.WatchEvents(ctx, &automationv1.WatchEventsRequest{Cursor: new(cursor), DeviceIds: []string{device}})
	require.NoError(t, err)

	defer stream.Close()

	for len(events) < count {
		message, err := stream.Receive()
		require.NoError(t, err)

		events = append(events, message.GetEvents()...)
	}

	return events
}

// eventsAfter reads from the cursor to the present end of the log.
func (d *deployment) eventsAfter(t *testing.T, cursor int64, devices ...string) (events []*automationv1.Event) {
	t.Helper()

	ctx, cancel := context.WithTimeout(t.Context(), waitTimeout)
	defer cancel()

	// The first message of a stream with no cursor says where the log ends.
	fromNow, err := d.Automation.WatchEvents(ctx, &automationv1.WatchEventsRequest{})
	require.NoError(t, err)

	defer fromNow.Close()

	end, err := fromNow.Receive()
	require.NoError(t, err)

	stream, err := d.Automation.WatchEvents(ctx, &automationv1.WatchEventsRequest{Cursor: new(cursor), DeviceIds: devices})
	require.NoError(t, err)

	defer stream.Close()

	for cursor < end.GetCursor() {
		message, err := stream.Receive()
		require.NoError(t, err)

		events, cursor = append(events, message.GetEvents()...), message.GetCursor()
	}

	require.NotEmpty(t, events)

	return events
}
