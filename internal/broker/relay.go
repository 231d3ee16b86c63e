package broker

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/eventlog"
	"github.com/dakik-dev/dakik/internal/list"
)

// relay publishes to one broker for one term.
type relay struct {
	*Service

	broker Broker
	link   *link
	outlet *outlet
	// backlog has every event, and urgent the urgent commands alone.
	backlog, urgent queue
	// urgentThrough is the position up to which every urgent command has been dealt with, from either queue.
	urgentThrough atomic.Int64
	// tooLarge are the messages that have been skipped, and are yet to be reported.
	tooLarge []*Message
}

// queue is the batches of one reader of the log.
type queue struct {
	batches chan *Batch
	// pending is the batch that has been received, and not finished.
	pending *Batch
}

// Publish sends the log to the broker, through any outage of the broker's, until ctx ends or the database fails.
func (s *Service) Publish(ctx context.Context, to Broker) error {
	row, err := s.resume(ctx, to)
	if err != nil {
		return err
	}

	r := &relay{Service: s, broker: to, link: s.newLink(to, publishing, row.Publishing), outlet: s.outletOf[to.Name()]}
	r.outlet.begin(row.Position)
	// The buffer lets a batch of the backlog see that an urgent one waits.
	r.backlog.batches, r.urgent.batches = make(chan *Batch), make(chan *Batch, 1)

	defer r.outlet.setOpen(false, false)

	group, ctx := errgroup.WithContext(ctx)

	group.Go(func() error { return r.readBacklog(ctx, row.Position) })
	group.Go(func() error { return r.readUrgent(ctx, row.Position) })
	group.Go(func() error { return r.link.run(ctx, r.connect) })

	return group.Wait()
}

// follow delivers the wanted events. It also delivers none as soon as it has passed over others, since the outlet takes whatever is
// after its positions for a backlog, and would keep commands waiting.
func (r *relay) follow(ctx context.Context, position int64, wanted func(*eventlog.Entry) bool, deliver func([]*automationv1.Event, int64) error) error {
	return r.config.Events.Follow(ctx, position, func(*eventlog.Entry) bool { return true }, func(all []*eventlog.Entry, cursor int64) error {
		events, err := eventlog.Decode[*automationv1.Event](r.config.Events, list.Filter(all, wanted))
		if err != nil {
			return err
		}

		return deliver(events, cursor)
	})
}

// readBacklog prepares the next batch while the last is on its way.
func (r *relay) readBacklog(ctx context.Context, position int64) error {
	ours := func(entry *eventlog.Entry) bool { return entry.Domain() == "automation" }

	return r.follow(ctx, position, ours, func(events []*automationv1.Event, cursor int64) error {
		// A batch may be empty: it then moves the broker's position past the events of other domains.
		if cursor == position {
			return nil
		}

		position = cursor

		return r.enqueue(ctx, r.backlog.batches, events, cursor)
	})
}

func (r *relay) enqueue(ctx context.Context, batches chan<- *Batch, events []*automationv1.Event, through int64) error {
	found, urgentThrough := len(events), r.urgentThrough.Load()
	events = list.Filter(events, func(event *automationv1.Event) bool { return !isUrgent(event) || event.GetCursor() > urgentThrough })

	batch, err := newBatch(events, through, r.config)
	if err != nil {
		return err
	}

	batch.found = found

	select {
	case batches <- batch:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// connect publishes for as long as one connection lasts.
func (r *relay) connect(ctx context.Context) error {
	connected, disconnect := context.WithCancelCause(ctx)
	defer disconnect(nil)

	publisher, err := r.broker.Connect(connected)
	if err != nil {
		r.outlet.setOpen(false, false)

		return err
	}
	defer publisher.Close()

	// Urgent commands can pass an event that the broker refuses, so only the next try shows whether they are stuck too.
	defer func() { r.outlet.setOpen(r.backlog.pending != nil && r.urgent.pending == nil, false) }()

	r.outlet.connected(publisher.Pace(), r.urgent.pending != nil)

	var watching sync.WaitGroup
	defer watching.Wait()
	defer disconnect(nil)

	watching.Go(func() { disconnect(publisher.Watch()) })

	for {
		// A broker that connects, and then refuses the same batch again, has not come back.
		if r.backlog.pending == nil && r.urgent.pending == nil {
			r.outlet.setOpen(true, true)
			r.link.report(ctx, nil)

			select {
			case r.backlog.pending = <-r.backlog.batches:
			case r.urgent.pending = <-r.urgent.batches:
			case <-connected.Done():
				return context.Cause(connected)
			}
		}

		if err := r.takeTurns(func(batch *Batch) error { return r.send(connected, publisher, batch, disconnect) }); err != nil {
			disconnect(err)

			return context.Cause(connected)
		}

		if err := r.finish(ctx); err != nil {
			return err
		}

		r.reportTooLarge(ctx)
	}
}

func (r *relay) reportTooLarge(ctx context.Context) {
	if len(r.tooLarge) == 0 {
		return
	}

	last := r.tooLarge[len(r.tooLarge)-1]
	r.link.recordLoss(ctx, EventTooLarge, len(r.tooLarge), fmt.Sprintf(
		"an event of %d bytes for device %s (%s) was too large for the broker, and was left out: raise its limit on a message's size",
		len(last.Body), last.deviceID, last.Topic))

	r.tooLarge = nil
}

// finish moves the broker's position past the backlog's batch, if all of that has gone. It stays pending if that fails.
func (r *relay) finish(ctx context.Context) error {
	batch := r.backlog.pending
	if batch == nil || batch.doneThrough() < batch.through {
		return nil
	}

	r.count(batch)

	if err := r.advance(ctx, r.broker.Name(), batch.through); err != nil {
		return fmt.Errorf("store the position: %w", err)
	}

	r.outlet.advanced(batch.through)
	r.backlog.pending = nil

	return nil
}

// count adds a finished batch to the metrics, and returns how many of its messages were published.
func (r *relay) count(batch *Batch) int {
	confirmedCount, droppedCount, readyAt := batch.outcomes()

	if !batch.counted {
		batch.counted, r.tooLarge = true, append(r.tooLarge, batch.at(tooLarge)...)

		r.config.Automation.RecordDeliveries(readyAt)
		r.metrics.dropped.WithLabelValues(r.broker.Name()).Add(float64(droppedCount))
		r.metrics.published.WithLabelValues(r.broker.Name()).Add(float64(confirmedCount))
	}

	return confirmedCount
}
