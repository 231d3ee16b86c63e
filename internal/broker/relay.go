package broker

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/eventlog"
	"github.com/dakik-dev/dakik/internal/sleep"
)

// ackTimeout is how long a broker may acknowledge nothing of a batch.
const ackTimeout = 10 * time.Second

// relay publishes to one broker for one term.
type relay struct {
	*Service

	broker  Broker
	link    *link
	batches chan *Batch
	// pending is the batch that the last connection did not finish.
	pending *Batch
}

// Publish sends the log to the broker, through any outage of the broker's, until ctx ends or the database fails.
func (s *Service) Publish(ctx context.Context, to Broker) error {
	row, err := s.resume(ctx, to)
	if err != nil {
		return err
	}

	r := &relay{Service: s, broker: to, link: s.newLink(to, publishing, row.Publishing), batches: make(chan *Batch)}
	group, ctx := errgroup.WithContext(ctx)

	group.Go(func() error { return r.read(ctx, row.Position) })
	group.Go(func() error { return r.link.run(ctx, r.connect) })

	return group.Wait()
}

// read prepares the next batch while the last is on its way.
func (r *relay) read(ctx context.Context, position int64) error {
	all := func(*automationv1.Event) bool { return true }

	return eventlog.Follow(ctx, r.config.Events, position, all, func(events []*automationv1.Event, cursor int64) error {
		// A batch may be empty: it then moves the broker's position past the events of other domains.
		if cursor == position {
			return nil
		}

		position = cursor

		batch, err := newBatch(events, cursor, r.config.Automation)
		if err != nil {
			return err
		}

		select {
		case r.batches <- batch:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	})
}

// connect publishes for as long as one connection lasts.
func (r *relay) connect(ctx context.Context) error {
	connected, disconnect := context.WithCancelCause(ctx)
	defer disconnect(nil)

	publisher, err := r.broker.Connect(connected)
	if err != nil {
		return err
	}
	defer publisher.Close()

	var watching sync.WaitGroup
	defer watching.Wait()
	defer disconnect(nil)

	watching.Go(func() { disconnect(publisher.Watch()) })

	for {
		// A broker that connects, and then refuses the same batch again, has not come back.
		if r.pending == nil {
			r.link.report(ctx, nil)

			select {
			case r.pending = <-r.batches:
			case <-connected.Done():
				return context.Cause(connected)
			}
		}

		if err := send(connected, publisher, r.pending, disconnect); err != nil {
			disconnect(err)

			return context.Cause(connected)
		}

		if err := r.finish(ctx); err != nil {
			return err
		}
	}
}

func send(connected context.Context, publisher Publisher, batch *Batch, disconnect context.CancelCauseFunc) error {
	var watching sync.WaitGroup
	defer watching.Wait()

	sending, stop := context.WithCancel(connected)
	defer stop()

	batch.requeue()
	watching.Go(func() { disconnectIfStalled(sending, batch, disconnect) })

	return publisher.Publish(batch)
}

// disconnectIfStalled gives up on a silent broker, and sooner if an unwanted command may still be in the socket's buffer.
func disconnectIfStalled(sending context.Context, batch *Batch, disconnect context.CancelCauseFunc) {
	for sleep.For(sending, 2*recheckInterval) {
		switch stalled := batch.stalledFor(); {
		case stalled > ackTimeout:
			disconnect(fmt.Errorf("the broker has acknowledged nothing for %s", ackTimeout))
		case stalled > recheckInterval && stalledOnUnwantedCommand(sending, batch):
			disconnect(errCommandUnwanted)
		}
	}
}

// stalledOnUnwantedCommand reports whether a command that has been sent is unwanted, and the broker stays silent for another
// interval. The command may be unwanted only because its device has answered, while the broker's acknowledgement waits
// to be read. Disconnecting then would send the rest of the batch again.
func stalledOnUnwantedCommand(sending context.Context, batch *Batch) bool {
	asked := time.Now()

	return errors.Is(batch.Check(sending), errCommandUnwanted) && sleep.For(sending, recheckInterval) && batch.stalledFor() > time.Since(asked)
}

// finish moves the broker's position past the pending batch, which stays pending if that fails.
func (r *relay) finish(ctx context.Context) error {
	batch, name := r.pending, r.broker.Name()

	if !batch.counted {
		batch.counted = true

		droppedCount, readyAt := batch.outcomes()
		r.config.Automation.RecordDeliveries(readyAt)
		r.metrics.dropped.WithLabelValues(name).Add(float64(droppedCount))
		r.metrics.published.WithLabelValues(name).Add(float64(len(batch.Messages) - droppedCount))
	}

	if err := r.advance(ctx, name, batch.through); err != nil {
		return fmt.Errorf("store the position: %w", err)
	}

	r.pending = nil

	return nil
}
