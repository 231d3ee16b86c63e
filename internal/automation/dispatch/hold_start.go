package dispatch

import (
	"context"
	"fmt"
	"time"

	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/clock"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/schedule"
)

// startHolds has the next hold whose starts_at has come reach its devices. It takes one at a time, so that a stop gets the locks
// between any two. Every shard's loop may call it at once, and comes back until none is left.
func (d *Dispatcher) startHolds(ctx context.Context) error {
	err := d.db.TxStarting(ctx, postgres.IndexedBatch(), func(tx *postgres.Tx) error {
		if err := store.LockShardsToHold(ctx, tx); err != nil {
			return err
		}

		now := d.now()

		h, err := store.HoldToStart(ctx, tx, now)
		if err != nil || h == nil {
			return err
		}

		return d.startHold(ctx, tx, h, now)
	})
	if err != nil {
		return fmt.Errorf("start the holds whose time has come: %w", err)
	}

	return nil
}

// startHold leaves even a few devices to the passes, which set aside a device that fails, and go on with the others.
func (d *Dispatcher) startHold(ctx context.Context, tx *postgres.Tx, h *run.Hold, now time.Time) error {
	store.MarkStarted(tx, h)

	doubt := clock.Doubt(d.clock, now)

	// Its occurrences are held all the same. But its commands would now stop what is rightly on.
	if !h.Despite(doubt).InForce(now) {
		if h.Commands() && h.ReleasedAt == nil {
			tx.AfterCommit(func() {
				d.logger.Warn("a hold was over before a server could start it, and sends no commands", "hold", h.ID)
			})
		}

		return nil
	}

	deviceIDs, err := store.TouchedDevices(ctx, tx, h, doubt.Earliest(now))
	if err == nil && len(deviceIDs) > 0 {
		cancelExecutions(tx, h, deviceIDs)
		store.AddHoldBatches(tx, h, deviceIDs)
	}

	return err
}

// RewindHolds has the holds that a clock which was ahead has started, start again when their time really comes.
func (d *Dispatcher) RewindHolds(ctx context.Context) error {
	find := func(from store.Sender) ([]*run.Hold, error) {
		now := d.now()
		holds, err := store.HoldsStartedEarly(ctx, from, now.Add(schedule.Slack))

		return list.Filter(holds, func(h *run.Hold) bool { return h.Despite(clock.Doubt(d.clock, now)).Upcoming(now) }), err
	}

	if holds, err := find(d.db); err != nil || len(holds) == 0 {
		return err
	}

	return store.ShardTx(ctx, d.db, store.AllShards(), func(tx *postgres.Tx) error {
		holds, err := find(tx)
		for _, h := range holds {
			store.UndoStart(tx, h.ID)
		}

		return err
	})
}
