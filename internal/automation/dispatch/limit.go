package dispatch

import (
	"context"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/clock"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// joinLines has the limited starts wait for their places.
func (b *batch) joinLines(ctx context.Context) error {
	limited := list.Filter(b.devices, func(d *device) bool { return len(d.Limits) > 0 })
	delayed := list.Filter(b.devices, func(d *device) bool { return d.hasQueue && (d.queueDelayed || d.HasDelays()) })

	waiting, err := b.queues().Starts(ctx, idsOf(delayed), b.rules.Types.Starting())
	if err != nil {
		return err
	}

	b.add(waiting)

	var newcomers []*run.Run
	for _, device := range limited {
		newcomers = append(newcomers, device.NewToLimits(b.rules.Types, b.now)...)
	}

	if err := b.inheritTurns(ctx, newcomers); err != nil {
		return err
	}

	for _, device := range b.devices {
		device.JoinLines(b.rules.Types, b.now)
	}

	return nil
}

func (b *batch) inheritTurns(ctx context.Context, runs []*run.Run) error {
	if len(runs) == 0 {
		return nil
	}

	previous, err := store.PreviousWaits(ctx, b.tx, runs)

	for _, r := range runs {
		// The batch may have just ended it.
		if last := previous[r.JobID]; last != nil && b.stored[last.ID] != nil {
			r.InheritTurn(b.stored[last.ID])
		} else {
			r.InheritTurn(last)
		}
	}

	return err
}

// saveLimits keeps the lines and the places true to the runs and the devices that have been written, and hands the groups that
// may move now to the leader.
func (d *Dispatcher) saveLimits(ctx context.Context, tx *postgres.Tx, all changes, now time.Time) error {
	if moved := list.Filter(all.runs, func(r *run.Run) bool { return r.LinesChanged }); len(moved) > 0 {
		store.WakeLinesOf(tx, moved, now)
		store.SaveLines(tx, moved)
	}

	limited := list.Filter(all.devices, func(d *run.Device) bool { return len(d.Limits) > 0 })
	if len(limited) == 0 {
		return nil
	}

	changed, attempted := map[string]bool{}, map[string]bool{}

	// A run that goes on waiting as before moves no line, however often it is written.
	for _, r := range list.Filter(all.runs, func(r *run.Run) bool { return r.LinesChanged || r.Changed && !r.Waiting() }) {
		changed[r.DeviceID], attempted[r.DeviceID] = true, attempted[r.DeviceID] || r.Attempt > 0
	}

	limited = list.Filter(limited, func(d *run.Device) bool { return d.Changed || changed[d.ID] })
	store.WakeGroups(tx, store.GroupsOf(limited), now)

	limited = list.Filter(limited, func(d *run.Device) bool { return d.Changed || attempted[d.ID] })

	return d.writePlaces(ctx, tx, list.Map(limited, func(d *run.Device) string { return d.ID }), now)
}

// writePlaces works the devices' places out afresh from what is stored. Their shards must be locked.
func (d *Dispatcher) writePlaces(ctx context.Context, tx *postgres.Tx, deviceIDs []string, now time.Time) error {
	for some := range slices.Chunk(deviceIDs, store.BatchSize) {
		devices, types, err := store.ReadForPlaces(ctx, tx, d.catalogs, some)
		if err != nil {
			return err
		}

		devices.SetDoubt(clock.Doubt(d.clock, now))

		var places []run.Place
		for _, id := range some {
			places = append(places, devices[id].Places(types, now)...)
		}

		store.ReplacePlaces(tx, some, places)
	}

	return nil
}

// regroup is for devices that may have left or entered groups. Their shards must be locked.
func (d *Dispatcher) regroup(ctx context.Context, tx *postgres.Tx, deviceIDs []string, now time.Time) error {
	catalog, err := d.catalogs.ReadIn(ctx, tx)
	if err != nil || catalog.Limits.Count() == 0 {
		return err
	}

	store.WakePlacesOf(tx, deviceIDs, now)

	if err := d.writePlaces(ctx, tx, deviceIDs, now); err != nil {
		return err
	}

	return d.leaveLines(ctx, tx, deviceIDs, now)
}

func (d *Dispatcher) leaveLines(ctx context.Context, tx *postgres.Tx, deviceIDs []string, now time.Time) error {
	open, err := store.OpenRunsOfDevices(ctx, tx, deviceIDs)
	if err != nil {
		return err
	}

	return d.changeEach(ctx, tx, idsOfOpen(open), now, func(r *run.Run) { r.LeaveLines(now) })
}

// ApplyLimitChange comes after a limit has been created, changed or deleted; old or changed is nil if there is none. Every shard
// must be locked. It may return store.ErrImporting.
func (d *Dispatcher) ApplyLimitChange(ctx context.Context, tx *postgres.Tx, old, changed *run.Limit, now time.Time) error {
	if old != nil && changed != nil && old.SameGroups(changed) {
		store.WakeLimit(tx, old.ID, now)

		return nil
	}

	if old != nil {
		waiting, err := store.ClearLimit(ctx, tx, old.ID)
		if err == nil {
			err = store.InChunks(ctx, tx, waiting, func(some []string) error { return d.leaveLines(ctx, tx, some, now) })
		}

		if err != nil || changed == nil {
			return err
		}
	}

	active, err := store.ActiveDevices(ctx, tx, clock.Doubt(d.clock, now).Earliest(now))
	if err != nil {
		return err
	}

	return store.InChunks(ctx, tx, active, func(some []string) error { return d.writePlaces(ctx, tx, some, now) })
}
