package subscription

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/receiver"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/alert"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/eventlog"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/subscription/pace"
	"github.com/dakik-dev/dakik/internal/subscription/store"
)

// recordEvery is how often a pass looks whether the tries that are under way have ended.
const recordEvery = 500 * time.Millisecond

// leaderState belongs to the passes, which run one at a time. A try touches neither it nor the database.
type leaderState struct {
	receivers map[int64]*progress
	// jumpedAt is the clock's last jump, before which no remembered time holds.
	jumpedAt time.Time
	sending  sync.WaitGroup
}

// Pass is the leader's loop. It records the tries that have ended, and starts those that are due. They go on after it
// has returned, until ctx ends. When there is nothing to tell, it makes two small reads.
func (s *Service) Pass(ctx context.Context) (next time.Time, err error) {
	if err := s.recordTries(ctx); err != nil {
		return next, err
	}

	news, err := store.LastNews(ctx, s.db)
	if err != nil {
		return next, err
	}

	behind, err := s.db.Receiver.Query().Where(receiver.PositionLT(news)).Order(receiver.ByID()).WithSubscription().All(ctx)
	if err != nil {
		return next, err
	}

	p := &pass{Service: s, now: s.now(), news: news, read: map[stretch]alert.Changes{}}
	p.forget(behind)

	// One that was deleted between the two reads has none.
	behind = list.Filter(behind, func(row *ent.Receiver) bool { return row.Edges.Subscription != nil })
	limited := func(row *ent.Receiver) bool { return len(row.Edges.Subscription.DeviceLabels) > 0 }

	// Reading for some devices only is slow in a storm, so the others do not wait for it.
	err = errors.Join(
		p.serveAll(ctx, list.Filter(behind, func(row *ent.Receiver) bool { return !limited(row) })),
		p.serveAll(ctx, list.Filter(behind, limited)))

	return p.next, err
}

// Wait returns when no try is under way. No pass may run meanwhile.
func (s *Service) Wait() {
	s.leader.sending.Wait()
}

// pass decides what is due.
type pass struct {
	*Service

	now  time.Time
	news int64
	// read lets the addresses of a subscription share one reading.
	read map[stretch]alert.Changes

	// writes are committed before the messages of due are sent.
	writes *pgx.Batch
	due    []*progress
	next   time.Time
}

type stretch struct{ subscriptionID, after, through int64 }

// forget drops what no longer matters, which in time includes every receiver that has been deleted.
func (p *pass) forget(behind []*ent.Receiver) {
	jumpedAt := p.config.Clock.LastJump().At

	waiting := map[int64]bool{}
	for _, row := range behind {
		waiting[row.ID] = true
	}

	maps.DeleteFunc(p.leader.receivers, func(id int64, state *progress) bool {
		return state.try == nil && (!jumpedAt.Equal(p.leader.jumpedAt) || !waiting[id] && p.now.Sub(state.history.Last) >= pace.Quiet)
	})

	p.leader.jumpedAt = jumpedAt
}

// serveAll starts the tries that are due. A receiver that cannot be read for stops no other.
func (p *pass) serveAll(ctx context.Context, rows []*ent.Receiver) error {
	var failures []error

	p.writes, p.due = &pgx.Batch{}, nil

	for _, row := range rows {
		if err := p.serve(ctx, row); err != nil {
			failures = append(failures, fmt.Errorf("subscription %d: %w", row.SubscriptionID, err))
		}
	}

	if err := p.commit(ctx, p.writes); err != nil {
		return err
	}

	for _, state := range p.due {
		p.start(ctx, state)
	}

	return errors.Join(failures...)
}

func (p *pass) serve(ctx context.Context, row *ent.Receiver) error {
	state := p.leader.receivers[row.ID]
	if state == nil {
		state = newProgress()
		p.leader.receivers[row.ID] = state
	}

	if state.try != nil {
		p.next = sooner(p.next, p.now.Add(recordEvery))

		return nil
	}

	state.follow(row)

	if at := state.nextLook(row, p.news, p.now); at.After(p.now) {
		p.next = sooner(p.next, at)

		return nil
	}

	if state.message == nil {
		if err := p.prepare(ctx, row, state); err != nil || state.message == nil {
			return err
		}
	}

	p.due, p.next = append(p.due, state), sooner(p.next, p.now.Add(recordEvery))

	return nil
}

// prepare gives the receiver its next message, unless its events are not for it or must wait.
func (p *pass) prepare(ctx context.Context, row *ent.Receiver, state *progress) error {
	changes, err := p.changesFor(ctx, row)

	switch {
	case err != nil:
		return err
	case state.hold(row, changes, p.now):
		p.next = sooner(p.next, state.heldUntil)
	case len(changes.Events) == 0:
		store.Skip(p.writes, row.ID, changes.Through)
	default:
		store.Begin(p.writes, row.ID, changes.Through)
		state.message = newOutgoing(row, changes)
	}

	return nil
}

func (p *pass) changesFor(ctx context.Context, row *ent.Receiver) (alert.Changes, error) {
	wanted := stretch{subscriptionID: row.SubscriptionID, after: row.Position, through: eventlog.End}
	if row.SendingThrough != nil {
		wanted.through = *row.SendingThrough
	}

	if changes, has := p.read[wanted]; has {
		return changes, nil
	}

	audience := audienceOf(row.Edges.Subscription)

	changes, err := p.config.Alerts.Changes(ctx, audience, wanted.after, wanted.through)
	if apierror.HasReason(err, apiv1.ErrorReason_ERROR_REASON_CURSOR_OUT_OF_RANGE) {
		p.config.Logger.Warn("a subscription's events were purged or written off; it gets the open alerts instead", "subscription", row.SubscriptionID)

		changes, err = p.config.Alerts.Snapshot(ctx, audience)
	}

	if err == nil {
		p.read[wanted] = changes
	}

	return changes, err
}

func (s *Service) start(ctx context.Context, state *progress) {
	current, message := &try{done: make(chan struct{})}, state.message.envelope
	state.try = current

	s.leader.sending.Go(func() {
		defer close(current.done)
		defer func() { current.endedAt, current.interrupted = s.now(), ctx.Err() != nil }()
		defer apierror.Catch(&current.err)

		current.err = s.send(ctx, message)
	})
}

// recordTries keeps an outcome until it is stored, so a database that refuses writes does not have a message sent again and again.
func (s *Service) recordTries(ctx context.Context) error {
	batch, ended := &pgx.Batch{}, map[int64]*progress{}

	for id, state := range s.leader.receivers {
		if !state.ended() {
			continue
		}

		if ended[id] = state; state.try.err == nil {
			store.Delivered(batch, id, state.message.through, state.try.endedAt)
		} else if !state.try.interrupted {
			store.Failed(batch, id, state.message.through, state.try.endedAt, state.try.err.Error())
		}
	}

	if err := s.commit(ctx, batch); err != nil {
		return err
	}

	for id, state := range ended {
		if err := state.try.err; err != nil && !state.try.interrupted {
			s.config.Logger.Warn("a message was not delivered; trying on", "subscription", state.message.subscription.ID, "receiver", id, "error", err)
		}

		state.settle()
	}

	return nil
}

// commit takes the callers' lock, since both they and it write several receivers, each in an order of its own.
func (s *Service) commit(ctx context.Context, batch *pgx.Batch) error {
	if batch.Len() == 0 {
		return nil
	}

	return s.db.Tx(ctx, func(tx *postgres.Tx) error {
		if err := tx.Lock(ctx, changeLock); err != nil {
			return err
		}

		return tx.Send(ctx, batch)
	})
}
