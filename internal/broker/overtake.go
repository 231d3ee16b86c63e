package broker

import (
	"context"
	"slices"
	"time"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/automation/rawevent"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/eventlog"
)

// Urgent commands overtake. A second reader runs ahead in the log and picks them out, and the backlog gives way to its
// batches. Each reader is at most a few batches ahead of what has been published, so memory is bounded.
//
//   - Nothing is lost, since the backlog still has every event, and it alone moves the stored position.
//   - Nothing goes twice. Both readers meet the urgent commands in the same order, so one position says which have gone.
//   - A device's commands stay in order. It has one attempt in flight, so those that an urgent one overtakes are over,
//     and the backlog drops them.
//   - Endings never overtake. They have topics of their own, and a stop should not wait for them.

// backlogAllowance is how many messages of the backlog follow a batch of urgent commands, even if the next is waiting.
// Otherwise a steady trickle of stops, as from many workflows, would keep every start from going.
const backlogAllowance = 100

func isUrgent(event *automationv1.Event) bool {
	return event.GetCommandRequested().GetUrgent()
}

func (r *relay) readUrgent(ctx context.Context, position int64) error {
	urgent := func(entry *eventlog.Entry) bool {
		return entry.Type == run.EventCommandRequested && rawevent.Urgent(entry.Stored)
	}

	return r.follow(ctx, position, urgent, func(events []*automationv1.Event, cursor int64) error {
		if r.outlet.foundUrgent(len(events), cursor); len(events) == 0 {
			return nil
		}

		return r.enqueue(ctx, r.urgent.batches, events, cursor)
	})
}

// takeTurns sends the next batch of urgent commands, and then the backlog's batch until that ends or gives way.
func (r *relay) takeTurns(send func(*Batch) error) error {
	allowance := 0

	if r.urgent.receive(); r.urgent.pending != nil {
		if r.backlog.pending != nil {
			r.backlog.pending.recheckIfOvertakenBy(r.urgent.pending)
		}

		if err := r.sendOnce(r.urgent.pending, send); err != nil {
			return err
		}

		if published := r.count(r.urgent.pending); published > 0 {
			allowance = r.outlet.allowance(published)
		}

		r.outlet.finishedUrgent(r.urgent.pending.found)
		r.urgent.pending = nil
	}

	if r.backlog.receive(); r.backlog.pending == nil {
		return nil
	}

	r.backlog.pending.giveWayTo(r.urgent.batches, allowance)

	return r.sendOnce(r.backlog.pending, send)
}

// receive takes the next batch, if it is ready and none is pending.
func (q *queue) receive() {
	if q.pending == nil {
		select {
		case q.pending = <-q.batches:
		default:
		}
	}
}

// sendOnce sends a batch, without the urgent commands that the other queue has dealt with.
func (r *relay) sendOnce(batch *Batch, send func(*Batch) error) error {
	through := r.urgentThrough.Load()
	batch.skipUrgentThrough(through)

	err := send(batch)
	r.urgentThrough.Store(max(through, batch.doneThrough()))

	return err
}

func (b *Batch) giveWayTo(urgent <-chan *Batch, allowance int) {
	b.mutex.Lock()
	defer b.mutex.Unlock()

	b.urgent, b.allowance = urgent, allowance
}

// givesWay stays true for the rest of a turn, so no message is taken after an earlier one was left.
func (b *Batch) givesWay() bool {
	return b.allowance <= 0 && len(b.urgent) > 0
}

// recheckIfOvertakenBy forgets the database's last answer if a device has a command in both batches. That answer may be
// from before the earlier command was over, and a start would then follow its stop.
func (b *Batch) recheckIfOvertakenBy(urgent *Batch) {
	devices := make(map[string]bool, len(urgent.Messages))
	for i := range urgent.Messages {
		devices[urgent.Messages[i].deviceID] = true
	}

	b.mutex.Lock()
	defer b.mutex.Unlock()

	if slices.ContainsFunc(b.Messages, func(message Message) bool { return !message.urgent && message.runID != 0 && devices[message.deviceID] }) {
		b.checkedAt = time.Time{}
	}
}

func (b *Batch) skipUrgentThrough(position int64) {
	b.mutex.Lock()
	defer b.mutex.Unlock()

	for i := range b.Messages {
		if message := &b.Messages[i]; message.urgent && message.position <= position && message.stage <= taken {
			message.stage = duplicate
		}
	}
}

// doneThrough returns the position up to which nothing of the batch is left to send.
func (b *Batch) doneThrough() int64 {
	b.mutex.Lock()
	defer b.mutex.Unlock()

	for i := range b.Messages {
		if message := &b.Messages[i]; message.stage <= taken {
			return message.position - 1
		}
	}

	return b.through
}
