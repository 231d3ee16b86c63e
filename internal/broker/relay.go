package broker

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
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
	parts, ctx := errgroup.WithContext(ctx)

	parts.Go(func() error { return r.read(ctx, row.Position) })
	parts.Go(func() error { return r.link.keep(ctx, r.connect) })

	return parts.Wait()
}

// read prepares the next batch while the last is on its way.
func (r *relay) read(ctx context.Context, position int64) error {
	request := &automationv1.WatchEventsRequest{Cursor: &position}

	return r.config.Automation.WatchEvents(ctx, request, func(stretch *automationv1.WatchEventsResponse) error {
		if len(stretch.GetEvents()) == 0 {
			return nil
		}

		batch, err := newBatch(stretch.GetEvents(), stretch.GetCursor(), r.config.Automation)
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
	connected, cut := context.WithCancelCause(ctx)
	defer cut(nil)

	publisher, err := r.broker.Connect(connected)
	if err != nil {
		return err
	}
	defer publisher.Close()

	var watching sync.WaitGroup
	defer watching.Wait()
	defer cut(nil)

	watching.Go(func() { cut(publisher.Watch()) })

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

		if err := send(connected, publisher, r.pending, cut); err != nil {
			cut(err)

			return context.Cause(connected)
		}

		if err := r.finish(ctx); err != nil {
			return err
		}
	}
}

func send(connected context.Context, publisher Publisher, batch *Batch, cut context.CancelCauseFunc) error {
	var watching sync.WaitGroup
	defer watching.Wait()

	sending, sent := context.WithCancel(connected)
	defer sent()

	batch.begin()
	watching.Go(func() { cutIfStalled(sending, batch, cut) })

	return publisher.Publish(batch)
}

// cutIfStalled gives up on a silent broker, and sooner if a command is over that may still lie in the socket's buffer.
func cutIfStalled(sending context.Context, batch *Batch, cut context.CancelCauseFunc) {
	for sleep.For(sending, 2*trustFor) {
		switch stalled := batch.stalledFor(); {
		case stalled > ackTimeout:
			cut(fmt.Errorf("the broker has acknowledged nothing for %s", ackTimeout))
		case stalled > trustFor && overtakenInSilence(sending, batch):
			cut(errOvertaken)
		}
	}
}

// overtakenInSilence allows for acknowledgements that wait to be looked at, as they do while the database is asked. The
// command may be over just because it has arrived, and a cut would send those beside it again.
func overtakenInSilence(sending context.Context, batch *Batch) bool {
	asked := time.Now()

	return errors.Is(batch.Check(sending), errOvertaken) && sleep.For(sending, trustFor) && batch.stalledFor() > time.Since(asked)
}

// finish moves the broker's position past the pending batch, which stays pending if that fails.
func (r *relay) finish(ctx context.Context) error {
	batch, name := r.pending, r.broker.Name()

	if !batch.counted {
		batch.counted = true

		over, readyAt := batch.tally()
		r.config.Automation.RecordDeliveries(readyAt)
		r.meter.dropped.WithLabelValues(name).Add(float64(over))
		r.meter.published.WithLabelValues(name).Add(float64(len(batch.Messages) - over))
	}

	if err := r.advance(ctx, name, batch.through); err != nil {
		return fmt.Errorf("store the position: %w", err)
	}

	r.pending = nil

	return nil
}
