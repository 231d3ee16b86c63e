//go:build e2e

package e2e

import (
	"cmp"
	"context"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/e2e/history"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

// watch hands over the event log from its start, and resumes from its cursor whenever the stream breaks.
func (w *world) watch(ctx context.Context, take func([]*automationv1.Event)) {
	var cursor int64

	receive(ctx, w.caller, w.Automation.WatchEvents, func() *automationv1.WatchEventsRequest {
		return &automationv1.WatchEventsRequest{Cursor: new(cursor)}
	}, func(message *automationv1.WatchEventsResponse) {
		cursor = message.GetCursor()
		take(message.GetEvents())
	})
}

// follow reads the event log as it grows, and begins afresh when its cursor is refused.
func (w *world) follow(ctx context.Context) {
	for ctx.Err() == nil {
		w.record(func(h *history.History) { h.Followed = nil })
		w.watch(ctx, func(events []*automationv1.Event) {
			w.record(func(h *history.History) { h.Followed = append(h.Followed, events...) })

			for _, event := range events {
				w.sight("WatchEvents", event.GetDeviceId(), cmp.Or(event.GetCommandRequested().GetCommand().GetScheduledAt(),
					event.GetJobCompleted().GetScheduledAt(), event.GetJobFailed().GetScheduledAt()))
			}
		})
	}
}

// readLog reads the event log afresh, and gives its follower the time to get as far.
func (w *world) readLog(ctx context.Context) (log []*automationv1.Event) {
	// Alerts and executions have places in the log too.
	last, err := ask[int64](ctx, w.database, "SELECT max(position) FROM events WHERE domain = 'automation'")
	require.NoError(w.t, err)

	reading, done := context.WithCancel(ctx)
	defer done()

	w.watch(reading, func(events []*automationv1.Event) {
		if log = append(log, events...); len(log) > 0 && log[len(log)-1].GetCursor() >= last {
			done()
		}
	})

	following, cancel := context.WithTimeout(ctx, w.recovery/4)
	defer cancel()

	retryUntil(following, func() (level bool) {
		w.record(func(h *history.History) { level = len(h.Followed) >= len(log) })

		return level
	})

	return log
}
