package dispatch

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// Pass does one batch of what is due in a shard. It returns when to call it again, or zero if nothing is to come.
// Calls for one shard must not overlap.
func (d *Dispatcher) Pass(ctx context.Context, shard int16) (time.Time, error) {
	now := d.now()

	work, err := store.FindWork(ctx, d.db, shard, d.quarantines[shard].devices(now), now)
	if err != nil {
		return time.Time{}, err
	}

	d.burst.setBehind(shard, len(work.DueDevices) == store.BatchSize, now)

	deviceIDs := list.Distinct(append(list.Map(work.Woken, func(r *store.WokenRun) string { return r.DeviceID }), work.DueDevices...))

	switch {
	case len(deviceIDs) > 0:
		return now, d.dispatchOrSplit(ctx, shard, deviceIDs, work.Woken)
	case work.Next != nil:
		return *work.Next, nil
	default:
		return time.Time{}, nil
	}
}

// dispatchOrSplit halves a batch that is too large, and leaves the rest due. It keeps one bad row from stalling its
// shard: it halves a batch that fails until the device that causes it is alone, and quarantines that one.
func (d *Dispatcher) dispatchOrSplit(ctx context.Context, shard int16, deviceIDs []string, woken []*store.WokenRun) error {
	began := false

	err := store.ShardTx(ctx, d.db, []int16{shard}, func(tx *postgres.Tx) (err error) {
		began = true

		defer apierror.Catch(&err)

		return d.dispatchBatch(ctx, tx, deviceIDs, woken)
	})

	first, second := deviceIDs[:len(deviceIDs)/2], deviceIDs[len(deviceIDs)/2:]

	switch {
	case err == nil || !began || ctx.Err() != nil || postgres.Unavailable(err):
		return err
	case errors.Is(err, store.ErrTooManyRows):
		return d.dispatchOrSplit(ctx, shard, first, woken)
	case len(deviceIDs) > 1:
		return errors.Join(d.dispatchOrSplit(ctx, shard, first, woken), d.dispatchOrSplit(ctx, shard, second, woken))
	default:
		d.quarantines[shard][deviceIDs[0]] = d.now()

		return fmt.Errorf("device %s is set aside for %s: %w", deviceIDs[0], quarantineTime, err)
	}
}

// dispatchBatch brings devices up to now, in the order that package run gives, and sends each at most one command.
func (d *Dispatcher) dispatchBatch(ctx context.Context, tx *postgres.Tx, deviceIDs []string, woken []*store.WokenRun) error {
	b, err := d.readBatch(ctx, tx, deviceIDs, woken, d.now())
	if err != nil {
		return err
	}

	for _, device := range b.devices {
		device.EndOverdue(b.now)
	}

	if err := b.createDueRuns(ctx); err != nil {
		return err
	}

	if err := b.send(ctx); err != nil {
		return err
	}

	for _, device := range b.devices {
		if r := urgentAttempt(device.Runs); r != nil {
			d.burst.suspend(r.AckDeadline())
		}
	}

	jobs, runs := b.contents()
	for _, r := range runs {
		r.SetWakeAt(b.now)
	}

	return d.save(ctx, tx, jobs, runs, b.now)
}
