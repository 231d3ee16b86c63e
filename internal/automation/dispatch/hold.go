package dispatch

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/clock"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// ApplyHold has a new hold reach the devices that it touches. If they are few it does so at once, and counts the runs that
// it stops. Otherwise it leaves them to the leader, so that the hold commits first. Every shard must be locked.
func (d *Dispatcher) ApplyHold(ctx context.Context, tx *postgres.Tx, h *run.Hold, deviceIDs []string, now time.Time) (stopped int32, err error) {
	if len(deviceIDs) == 0 {
		return 0, nil
	}

	cancelExecutions(tx, h, deviceIDs)

	if len(deviceIDs) <= store.BatchSize {
		if stopped, err = d.reachNow(ctx, tx, h, deviceIDs, now); !errors.Is(err, store.ErrTooManyRows) {
			return stopped, err
		}
	}

	store.AddHoldBatches(tx, h, deviceIDs)

	return 0, nil
}

func (d *Dispatcher) reachNow(ctx context.Context, tx *postgres.Tx, h *run.Hold, deviceIDs []string, now time.Time) (int32, error) {
	b, err := d.readBatch(ctx, tx, deviceIDs, nil, now)
	if err != nil {
		return 0, err
	}

	stopped, err := b.reach(ctx, h)
	if err != nil {
		return 0, err
	}

	return stopped, d.saveAndWake(ctx, tx, b.contents(), now)
}

// ExtendHolds has the holds in force reach those of the devices that they have come to touch, now that they have been
// given labels, on themselves or their jobs, or put back in service. It locks their shards, so the caller must
// have all of those or no shard at all. For many devices it may return store.ErrImporting.
func (d *Dispatcher) ExtendHolds(ctx context.Context, tx *postgres.Tx, deviceIDs []string, now time.Time) error {
	if len(deviceIDs) == 0 {
		return nil
	}

	// Or this and a hold that is being created could each miss the other.
	if err := store.LockShards(ctx, tx, store.ShardsOf(deviceIDs)...); err != nil {
		return err
	}

	doubt := clock.Doubt(d.clock, now)

	if found, err := store.AnyHoldToExtend(ctx, tx, doubt.Earliest(now)); err != nil || !found {
		return err
	}

	holds, touched := map[int64]*run.Hold{}, map[int64][]string{}

	err := store.InChunks(ctx, tx, deviceIDs, func(some []string) error {
		devices, touching, err := store.HoldsTouching(ctx, tx, some, now, now, now, doubt)

		for id, device := range devices {
			for _, h := range touching[id] {
				commanded := h.Commands() && slices.Contains(device.HoldIDs, h.ID)

				if (h.Commands() || len(h.Labels)+len(h.Scope) > 0) && h.InForce(now) && !device.Retired && !commanded {
					holds[h.ID], touched[h.ID] = h, append(touched[h.ID], id)
				}
			}
		}

		return err
	})
	if err != nil {
		return err
	}

	for _, id := range slices.Sorted(maps.Keys(holds)) {
		cancelExecutions(tx, holds[id], touched[id])
		store.AddHoldBatches(tx, holds[id], touched[id])
	}

	return nil
}

func cancelExecutions(tx *postgres.Tx, h *run.Hold, deviceIDs []string) {
	if h.Stop {
		store.AddPendingStop(tx, h, deviceIDs)
		tx.Notify(ManualEndTopic)
	}
}

// reachBatch has a hold reach the batch's devices, which are some of those that it was left with.
func (b *batch) reachBatch(ctx context.Context, pending *store.HoldBatch) error {
	pending.Finish(b.tx, idsOf(b.devices))

	// Creating their runs could drop devices from the batch.
	for _, device := range b.devices {
		device.due = nil
	}

	h, err := store.LoadHold(ctx, b.tx, pending.HoldID)
	if err == nil && h != nil {
		_, err = b.reach(ctx, h)
	}

	return err
}

// reach brings the devices under a hold, stops the open runs that it covers, and creates its commands. If it returns
// store.ErrTooManyRows, it has written nothing.
func (b *batch) reach(ctx context.Context, h *run.Hold) (stopped int32, err error) {
	h = h.Despite(b.doubt)

	open, err := b.readUnsafeRuns(ctx)
	if err != nil {
		return 0, err
	}

	commanded := list.Filter(b.devices, func(d *device) bool { return d.Reach(h, b.rules.Holds, b.now) })
	store.CountCommanded(b.tx, h.ID, len(commanded))

	for _, r := range open {
		if h.StopIfCovered(b.byID[r.DeviceID].Device, b.stored[r.ID], r.Source, b.rules.Types, b.now) {
			stopped++
		}
	}

	var commands []run.HoldCommand
	for _, device := range commanded {
		commands = append(commands, h.CommandsFor(device.Device, b.rules.Types, b.now)...)
	}

	for _, device := range b.devices {
		commands = append(commands, h.StopsForHeldValves(device.Device, b.rules.Types, b.now)...)
	}

	return stopped, b.addHoldCommands(ctx, commands)
}

func (b *batch) stopExpiredStarts(ctx context.Context) error {
	var commands []run.HoldCommand
	for _, device := range b.devices {
		commands = append(commands, device.StopExpiredStarts(b.rules, b.now)...)
	}

	return b.addHoldCommands(ctx, commands)
}

func (b *batch) addHoldCommands(ctx context.Context, commands []run.HoldCommand) error {
	_, err := addHoldCommands(ctx, b.tx, commands, func(id string) *run.Device { return b.byID[id].Device }, b.rules, b.now)

	return err
}

// readUnsafeRuns adds all of the devices' open unsafe runs to the batch.
func (b *batch) readUnsafeRuns(ctx context.Context) ([]*store.OpenRun, error) {
	open, err := store.OpenRunsOfDevices(ctx, b.tx, idsOf(list.Filter(b.devices, func(d *device) bool { return d.hasQueue || len(d.Runs) > 0 })))
	if open = list.Filter(open, func(r *store.OpenRun) bool { return !r.Safe }); err != nil || len(open) == 0 {
		return nil, err
	}

	if len(open) >= b.rowLimit() {
		return nil, store.ErrTooManyRows
	}

	unread := list.Filter(idsOfOpen(open), func(id int64) bool { return b.stored[id] == nil })

	runs, err := store.LoadRuns(ctx, b.tx, unread)
	b.add(inOrder(runs))

	return open, err
}

// addHoldCommands stores the commands' jobs, and gives their devices the runs.
func addHoldCommands(
	ctx context.Context, tx *postgres.Tx, commands []run.HoldCommand, deviceOf func(id string) *run.Device, rules run.Rules, now time.Time,
) ([]*run.Run, error) {
	if len(commands) == 0 {
		return nil, nil
	}

	if err := store.InsertJobs(ctx, tx, list.Map(commands, func(c run.HoldCommand) *jobdef.Job { return c.Job })...); err != nil {
		return nil, err
	}

	return list.Map(commands, func(c run.HoldCommand) *run.Run { return deviceOf(c.Job.DeviceID).AddHoldCommand(c, rules, now) }), nil
}

func inOrder(runs map[int64]*run.Run) []*run.Run {
	return slices.SortedFunc(maps.Values(runs), func(a, b *run.Run) int { return cmp.Compare(a.ID, b.ID) })
}
