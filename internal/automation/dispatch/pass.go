package dispatch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// pendingStopDelay is how often a workflow's command looks whether an emergency stop has cancelled its executions.
const pendingStopDelay = 200 * time.Millisecond

// fullDiskDelay is how often an unsafe run looks whether the disk has room again. Each look is a write.
const fullDiskDelay = 5 * time.Second

// Pass does one batch of what is due in a shard. It returns when to call it again, or zero if nothing is to come.
// Calls for one shard must not overlap.
func (d *Dispatcher) Pass(ctx context.Context, shard int16) (_ time.Time, err error) {
	now := d.now()
	skip := d.quarantine.inShard(shard, now)

	publishedThrough := d.preparer.PublishedThrough(shard)

	within, err := d.periods.choose(ctx, d.db, shard, now)
	if err != nil {
		return time.Time{}, err
	}

	work, err := store.FindWork(ctx, d.db, shard, skip, within, publishedThrough, now)
	if err != nil {
		return time.Time{}, err
	}

	started := false

	if work.HoldStarts {
		failure := d.startHolds(ctx)
		started = failure == nil

		// After a failure safe commands go on, and the others wait for the start.
		defer func() { err = errors.Join(failure, err) }()
	}

	gate, leaving, err := d.openGate(ctx, shard, work.Lines, skip, now)
	if err != nil {
		return time.Time{}, err
	}

	p := pass{shard: shard, gate: gate, woken: leaving}

	// Many more may have yet to start.
	if started {
		return now, d.passForUrgent(ctx, p, skip)
	}

	if work.HoldBatch != nil {
		return now, d.passForHold(ctx, p, work.HoldBatch, skip)
	}

	if published, err := d.preparer.Publish(ctx, shard, gate, skip); published || err != nil {
		return now, err
	}

	unprepared, advanceAt, err := d.preparer.Advance(ctx, shard, now)
	if err != nil {
		return now, err
	}

	work.DueDevices = append(work.DueDevices, list.Filter(unprepared, func(id string) bool { return !slices.Contains(skip, id) })...)

	if worked, err := d.passForWork(ctx, p, work, now); worked || err != nil {
		return now, err
	}

	return nextPass(work, advanceAt, now), nil
}

// passForWork dispatches the devices that are woken or due, and then the lines of groups.
func (d *Dispatcher) passForWork(ctx context.Context, p pass, work store.Work, now time.Time) (worked bool, err error) {
	p.woken = append(p.woken, work.Woken...)

	deviceIDs := list.Distinct(append(devicesOfWoken(p.woken), work.DueDevices...))
	if len(deviceIDs) > 0 {
		err = d.dispatchOrSplit(ctx, p, deviceIDs)
	}

	if work.Wakeup == nil || work.Wakeup.After(now) {
		return len(deviceIDs) > 0, err
	}

	moved, linesErr := d.passOverLines(ctx)

	return len(deviceIDs) > 0 || moved, errors.Join(err, linesErr)
}

// nextPass is for a shard that has nothing to do now. It returns zero if nothing is to come.
func nextPass(work store.Work, advanceAt, now time.Time) time.Time {
	var times []time.Time

	if !advanceAt.IsZero() {
		times = append(times, advanceAt)
	}

	if work.Next != nil {
		times = append(times, *work.Next)
	}

	// A line that is due already is another loop's business, unless that is kept from it.
	if work.Wakeup != nil && work.Wakeup.After(now) {
		times = append(times, *work.Wakeup)
	} else if work.Wakeup != nil {
		times = append(times, now.Add(lineDelay))
	}

	if work.Lines.Any() {
		times = append(times, now.Add(lineDelay))
	}

	if len(times) == 0 {
		return time.Time{}
	}

	return slices.MinFunc(times, time.Time.Compare)
}

// passForHold has a hold reach a batch of its devices. Everything else waits for that but the safe commands of callers, and
// the runs that leave a broker's line.
func (d *Dispatcher) passForHold(ctx context.Context, p pass, batch *store.HoldBatch, skip []string) error {
	err := d.passForUrgent(ctx, p, skip)
	deviceIDs := list.Filter(batch.DeviceIDs, func(id string) bool { return !slices.Contains(skip, id) })

	return errors.Join(err, d.dispatchOrSplit(ctx, pass{shard: p.shard, gate: p.gate, holdBatch: batch}, deviceIDs))
}

func (d *Dispatcher) passForUrgent(ctx context.Context, p pass, skip []string) error {
	urgent, err := store.FindUrgentRuns(ctx, d.db, p.shard, skip)
	if p.woken = append(p.woken, urgent...); err != nil || len(p.woken) == 0 {
		return err
	}

	return d.dispatchOrSplit(ctx, p, list.Distinct(devicesOfWoken(p.woken)))
}

// pass is why some devices of a shard are being dispatched.
type pass struct {
	shard int16
	gate  *run.Gate
	woken []*store.WokenRun
	// holdBatch has the devices, if a hold is to reach them.
	holdBatch *store.HoldBatch
	// groups have called the devices, if the pass is over their lines. It then has every shard locked.
	groups *dueGroups
}

// dispatchOrSplit halves a batch that is too large, and leaves the rest due. It keeps one bad row from stalling its
// shard: it halves a batch that fails until the device that causes it is alone, and quarantines that one.
func (d *Dispatcher) dispatchOrSplit(ctx context.Context, p pass, deviceIDs []string) error {
	began := false

	err := store.PassTx(ctx, d.db, p.shard, d.quarantine.inShard(p.shard, d.now()), func(tx *postgres.Tx, holdPending bool) (err error) {
		began = true

		defer apierror.Catch(&err)

		return d.dispatchBatch(ctx, tx, p, deviceIDs, holdPending, d.now())
	})

	first, second := deviceIDs[:len(deviceIDs)/2], deviceIDs[len(deviceIDs)/2:]

	switch {
	case err == nil || !began || ctx.Err() != nil || postgres.Unavailable(err):
		return err
	case errors.Is(err, store.ErrTooManyRows):
		return d.dispatchOrSplit(ctx, p, first)
	case len(deviceIDs) > 1:
		return errors.Join(d.dispatchOrSplit(ctx, p, first), d.dispatchOrSplit(ctx, p, second))
	default:
		return d.setAside(deviceIDs[0], err)
	}
}

func (d *Dispatcher) setAside(deviceID string, cause error) error {
	d.quarantine.add(deviceID, d.now())

	return fmt.Errorf("device %s is set aside for %s: %w", deviceID, quarantineTime, cause)
}

func (d *Dispatcher) dispatchBatch(ctx context.Context, tx *postgres.Tx, p pass, deviceIDs []string, holdPending bool, now time.Time) error {
	b, err := d.readBatch(ctx, tx, deviceIDs, p.woken, now)
	if err != nil {
		return err
	}

	if err := b.decide(ctx, p, holdPending || b.rules.Holds.StartDue(now), d.db.DiskFull()); err != nil {
		return err
	}

	return d.save(ctx, tx, b.contents(), now)
}

// decide brings devices up to now, in the order that package run gives, and sends each at most one command.
func (b *batch) decide(ctx context.Context, p pass, holdPending, diskFull bool) error {
	if p.holdBatch != nil {
		if err := b.reachBatch(ctx, p.holdBatch); err != nil {
			return err
		}
	}

	if err := b.endOverdue(ctx); err != nil {
		return err
	}

	if err := b.createDueRuns(ctx, (*run.Device).CatchUp); err != nil {
		return err
	}

	if err := b.stopExpiredStarts(ctx); err != nil {
		return err
	}

	putOff, inLine, err := b.send(ctx, p, holdPending, diskFull)
	if err != nil {
		return err
	}

	for _, device := range b.devices {
		device.SetWakeAts(b.rules.Types, b.now)
	}

	// A hold's batches come first in this loop, but executions are cancelled in another.
	again := b.now
	if !holdPending {
		again = again.Add(pendingStopDelay)
	}

	for _, r := range putOff {
		if r.WakeAt, r.Changed = &again, true; diskFull && !r.Safe {
			r.WakeAt = new(b.now.Add(fullDiskDelay))
		}
	}

	for _, r := range inLine {
		r.WaitForBroker()
	}

	return nil
}

func devicesOfWoken(woken []*store.WokenRun) []string {
	return list.Map(woken, func(r *store.WokenRun) string { return r.DeviceID })
}
