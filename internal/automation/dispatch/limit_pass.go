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

// lines are the groups of such a pass.
type lines struct {
	limits run.Limits
	due    []*run.Group
	// all has the other groups of the due ones' called devices too, once those have been read.
	all map[column.Group]*run.Group
}

// passOverLines gives places to the waiters of some groups that are due, and reports whether there were any.
func (d *Dispatcher) passOverLines(ctx context.Context, gate *run.Gate) (bool, error) {
	if d.db.DiskFull() || !d.linesPass.TryLock() {
		return false, nil
	}
	defer d.linesPass.Unlock()

	skip := d.quarantine.all(d.now())

	wakeups, err := store.DueWakeups(ctx, d.db, skip, d.now())
	if err != nil || len(wakeups) == 0 {
		return false, err
	}

	return true, d.moveOrSplit(ctx, pass{gate: gate}, groupsOfWakeups(wakeups), skip)
}

// moveOrSplit is dispatchOrSplit for lines. A group that fails alone is put off.
func (d *Dispatcher) moveOrSplit(ctx context.Context, p pass, groups []column.Group, skip []string) error {
	began := false

	err := store.LinesTx(ctx, d.db, func(tx *postgres.Tx) (err error) {
		began = true

		defer apierror.Catch(&err)

		return d.moveLines(ctx, tx, p, groups, skip)
	})

	first, second := groups[:len(groups)/2], groups[len(groups)/2:]

	switch {
	case err == nil || !began || ctx.Err() != nil || postgres.Unavailable(err):
		return err
	case len(groups) > 1:
		return errors.Join(d.moveOrSplit(ctx, p, first, skip), d.moveOrSplit(ctx, p, second, skip))
	}

	putOff := store.LinesTx(ctx, d.db, func(tx *postgres.Tx) error {
		store.ClearWakeups(tx, groups)
		store.AddWakeups(tx, &store.Wakeup{Group: groups[0], At: d.now().Add(quarantineTime)})

		return nil
	})

	return errors.Join(fmt.Errorf("group %q of limit %d is set aside for %s: %w", groups[0].Key, groups[0].LimitID, quarantineTime, err), putOff)
}

func (d *Dispatcher) moveLines(ctx context.Context, tx *postgres.Tx, p pass, groups []column.Group, skip []string) (err error) {
	now := d.now()

	if p.lines, err = d.readDueLines(ctx, tx, groups, skip, now); err != nil || len(p.lines.due) == 0 {
		return err
	}

	store.ClearWakeups(tx, list.Map(p.lines.due, func(g *run.Group) column.Group { return g.Group }))

	var wakeups []*store.Wakeup

	for _, g := range p.lines.due {
		for _, w := range g.Called(now) {
			if slices.Contains(skip, w.DeviceID) {
				wakeups = append(wakeups, &store.Wakeup{Group: g.Group, At: now.Add(quarantineTime)})
			} else {
				p.woken = append(p.woken, &store.WokenRun{DeviceID: w.DeviceID, ID: w.RunID})
			}
		}
	}

	if len(p.woken) > 0 {
		if err := d.dispatchBatch(ctx, tx, p, list.Distinct(devicesOfWoken(p.woken)), false, now); err != nil {
			return err
		}
	}

	for _, g := range p.lines.due {
		if at := g.WakeAt(now); at != nil {
			wakeups = append(wakeups, &store.Wakeup{Group: g.Group, At: *at})
		}
	}

	store.RecordStarts(tx, slices.Collect(maps.Values(p.lines.all)), now)
	store.AddWakeups(tx, wakeups...)

	return nil
}

// readDueLines reads those of the groups that are still due now that the shards are locked, as many as make one batch.
func (d *Dispatcher) readDueLines(ctx context.Context, tx *postgres.Tx, groups []column.Group, skip []string, now time.Time) (*lines, error) {
	catalog, err := d.catalogs.ReadIn(ctx, tx)
	if err != nil {
		return nil, err
	}

	wakeups, err := store.DueWakeups(ctx, tx, skip, now)
	if err != nil {
		return nil, err
	}

	wanted := make(map[column.Group]bool, len(groups))
	for _, group := range groups {
		wanted[group] = true
	}

	wakeups = list.Filter(wakeups, func(w *store.Wakeup) bool { return wanted[w.Group] })

	l := &lines{limits: catalog.Limits, all: map[column.Group]*run.Group{}}

	if l.due, err = store.ReadGroups(ctx, tx, groupsOfWakeups(wakeups), l.limits, clock.Doubt(d.clock, now), now); err != nil {
		return nil, err
	}

	for i, size := 0, 0; i < len(l.due); i++ {
		l.due[i].DueAt, l.all[l.due[i].Group] = wakeups[i].At, l.due[i]

		if size += l.due[i].LineLength(l.limits, now); size >= store.BatchSize {
			l.due = l.due[:i+1]
		}
	}

	return l, store.ReadLines(ctx, tx, l.due, l.limits, now)
}

// takeTurns sends the called starts that have their places, unless maySend refuses them.
func (b *batch) takeTurns(ctx context.Context, l *lines, maySend func(*run.Device, *run.Run) bool) ([]*run.Run, error) {
	devices := map[string]*run.Device{}

	for _, device := range list.Filter(b.devices, func(d *device) bool { return !d.unfinished }) {
		devices[device.ID] = device.Device
	}

	unread := list.Filter(store.GroupsOf(slices.Collect(maps.Values(devices))), func(g column.Group) bool { return l.all[g] == nil })

	if len(unread) > 0 {
		others, err := store.ReadGroups(ctx, b.tx, unread, l.limits, b.doubt, b.now)
		if err == nil {
			err = store.ReadLines(ctx, b.tx, others, l.limits, b.now)
		}

		if err != nil {
			return nil, err
		}

		for _, g := range others {
			l.all[g.Group] = g
		}
	}

	return run.Turns{Groups: l.all, Types: b.rules.Types, Now: b.now, MaySend: maySend}.Take(func(id string) *run.Device { return devices[id] }), nil
}
