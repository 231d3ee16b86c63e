package dispatch

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/clock"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// A group's devices are in any shard, so its line moves only in a pass that has them all locked. Whichever shard's loop finds
// a line due makes that pass. It must wait for the shards that are behind, and so the last of those makes it.

// dueGroups are the groups of such a pass.
type dueGroups struct {
	limits run.Limits
	// most is how many waiters the pass may call, and skip are the devices in quarantine.
	most int
	skip []string

	due    []*run.Group
	called []*store.WokenRun
	// all has the called devices' other groups too, once those have been read.
	all map[column.Group]*run.Group
}

// passOverLines gives places to the waiters of some groups that are due, and reports whether there were any.
func (d *Dispatcher) passOverLines(ctx context.Context) (bool, error) {
	if d.db.DiskFull() || !d.linesPass.TryLock() {
		return false, nil
	}
	defer d.linesPass.Unlock()

	skip := d.quarantine.all(d.now())

	if wakeups, err := store.DueWakeups(ctx, d.db, skip, d.periods.ofAll(), d.now()); err != nil || len(wakeups) == 0 {
		return false, err
	}

	gate, err := d.newGate(ctx, everyShard)
	if err != nil {
		return false, err
	}

	return true, d.moveOrSplit(ctx, gate, &dueGroups{most: store.BatchSize, skip: skip})
}

// moveOrSplit is dispatchOrSplit for lines. It calls half as many waiters after each failure, and leaves the rest due.
func (d *Dispatcher) moveOrSplit(ctx context.Context, gate *run.Gate, groups *dueGroups) error {
	err := store.LinesTx(ctx, d.db, func(tx *postgres.Tx) (err error) {
		defer apierror.Catch(&err)

		return d.moveLines(ctx, tx, pass{gate: gate, groups: groups})
	})

	switch size := min(groups.most, max(len(groups.called), len(groups.due))); {
	case err == nil || size == 0 || ctx.Err() != nil || postgres.Unavailable(err):
		return err
	case size > 1:
		return d.moveOrSplit(ctx, gate, &dueGroups{most: size / 2, skip: groups.skip})
	case len(groups.called) > 0:
		return d.setAside(groups.called[0].DeviceID, err)
	}

	group := groups.due[0].Group

	return errors.Join(fmt.Errorf("group %q of limit %d is set aside for %s: %w", group.Key, group.LimitID, quarantineTime, err),
		store.LinesTx(ctx, d.db, func(tx *postgres.Tx) error {
			store.ClearWakeups(tx, []column.Group{group})
			store.AddWakeups(tx, &store.Wakeup{Group: group, At: d.now().Add(quarantineTime)})

			return nil
		}))
}

func (d *Dispatcher) moveLines(ctx context.Context, tx *postgres.Tx, p pass) error {
	now, groups := d.now(), p.groups

	if err := d.readDueGroups(ctx, tx, groups, now); err != nil || len(groups.due) == 0 {
		return err
	}

	store.ClearWakeups(tx, store.KeysOf(groups.due))

	if p.woken = groups.called; len(p.woken) > 0 {
		if err := d.dispatchBatch(ctx, tx, p, list.Distinct(devicesOfWoken(p.woken)), false, now); err != nil {
			return err
		}
	}

	var wakeups []*store.Wakeup

	for _, g := range groups.due {
		if at := g.WakeAt(now); at != nil {
			wakeups = append(wakeups, &store.Wakeup{Group: g.Group, At: *at})
		}

		// Any of those devices may have a waiter that was left out.
		if len(groups.skip) > 0 {
			wakeups = append(wakeups, &store.Wakeup{Group: g.Group, At: now.Add(quarantineTime)})
		}
	}

	store.RecordStarts(tx, slices.Collect(maps.Values(groups.all)), now)
	store.AddWakeups(tx, wakeups...)

	return nil
}

// readDueGroups reads as many of them as the pass may call waiters for.
func (d *Dispatcher) readDueGroups(ctx context.Context, tx *postgres.Tx, groups *dueGroups, now time.Time) error {
	catalog, err := d.catalogs.ReadIn(ctx, tx)
	if err != nil {
		return err
	}

	wakeups, err := store.DueWakeups(ctx, tx, groups.skip, d.periods.ofAll(), now)
	if err != nil {
		return err
	}

	// Known before they are read, so that one which cannot be is found.
	wakeups = wakeups[:min(len(wakeups), groups.most)]
	groups.due = list.Map(wakeups, func(w *store.Wakeup) *run.Group { return &run.Group{Group: w.Group} })

	read, err := store.ReadGroups(ctx, tx, list.Map(wakeups, func(w *store.Wakeup) column.Group { return w.Group }), catalog.Limits, clock.Doubt(d.clock, now), now)
	if err != nil {
		return err
	}

	groups.limits, groups.due, groups.all = catalog.Limits, nil, map[column.Group]*run.Group{}

	for i, size := 0, 0; i < len(read) && size < groups.most; i++ {
		read[i].DueAt, groups.all[read[i].Group], groups.due = wakeups[i].At, read[i], append(groups.due, read[i])
		size += read[i].LineLength(groups.limits, now)
	}

	err = store.ReadLines(ctx, tx, groups.due, groups.limits, groups.most, groups.skip, now)

	for _, g := range groups.due {
		for _, w := range g.Called(now) {
			groups.called = append(groups.called, &store.WokenRun{DeviceID: w.DeviceID, ID: w.RunID})
		}
	}

	return err
}

// takeTurns sends the called starts that have their places, unless maySend refuses them.
func (b *batch) takeTurns(ctx context.Context, groups *dueGroups, maySend func(*run.Device, *run.Run) bool) ([]*run.Run, error) {
	devices := map[string]*run.Device{}

	for _, device := range list.Filter(b.devices, func(d *device) bool { return !d.unfinished }) {
		devices[device.ID] = device.Device
	}

	unread := list.Filter(store.GroupsOf(slices.Collect(maps.Values(devices))), func(g column.Group) bool { return groups.all[g] == nil })

	if len(unread) > 0 {
		others, err := store.ReadGroups(ctx, b.tx, unread, groups.limits, b.doubt, b.now)
		if err == nil {
			err = store.ReadLines(ctx, b.tx, others, groups.limits, store.BatchSize, groups.skip, b.now)
		}

		if err != nil {
			return nil, err
		}

		for _, g := range others {
			groups.all[g.Group] = g
		}
	}

	sent := run.Turns{Groups: groups.all, Types: b.rules.Types, Now: b.now, MaySend: maySend}.Take(func(id string) *run.Device { return devices[id] })

	for _, device := range devices {
		device.JoinLines(b.rules.Types, b.now)
	}

	return sent, nil
}
