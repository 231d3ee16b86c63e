package dispatch

import (
	"context"
	"slices"

	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/list"
)

// send sends each free device its next run, and ends the runs which that supersedes. An unfinished device gets nothing,
// since a run that it still lacks may rank first.
//
// While a hold has devices to reach, any of these may be among them. So the runs that it could stop or delay are put off,
// and returned. So are the unsafe ones while the disk is full, since nothing could stop them, and those that must wait in line
// for a broker.
func (b *batch) send(ctx context.Context, p pass, holdPending, diskFull bool) (putOff, inLine []*run.Run, err error) {
	if err := b.readCandidates(ctx); err != nil {
		return nil, nil, err
	}

	awaitingStop, err := b.awaitingStop(ctx)
	if err != nil {
		return nil, nil, err
	}

	mustWait := func(r *run.Run) bool {
		return holdPending && !r.AheadOfHolds(b.rules.Types) || slices.Contains(awaitingStop, r.ID)
	}

	var sent []*run.Run

	if p.groups != nil {
		if sent, err = b.takeTurns(ctx, p.groups, func(d *run.Device, r *run.Run) bool { return !mustWait(r) && p.gate.Admits(d, r) }); err != nil {
			return nil, nil, err
		}
	}

	next := b.next()

	if diskFull {
		if next, putOff, err = b.onlySafe(ctx, next); err != nil {
			return nil, nil, err
		}
	}

	for _, r := range next {
		switch device := b.byID[r.DeviceID]; {
		case mustWait(r):
			putOff = append(putOff, r)
		case !p.gate.Admits(device.Device, r):
			inLine = append(inLine, r)
		default:
			device.Send(r, b.now)
			sent = append(sent, r)
		}
	}

	if err := b.readUndone(ctx, sent); err != nil {
		return nil, nil, err
	}

	for _, r := range sent {
		b.byID[r.DeviceID].Supersede(r, b.rules, b.now)
	}

	return putOff, inLine, nil
}

// readCandidates settles which runs must wait for a pump or a place, and reads the best of the others.
func (b *batch) readCandidates(ctx context.Context) error {
	if err := b.pace(ctx); err != nil {
		return err
	}

	if err := b.joinLines(ctx); err != nil {
		return err
	}

	withQueue := list.Filter(b.devices, func(d *device) bool { return d.free() && d.hasQueue })
	if len(withQueue) == 0 {
		return nil
	}

	best, err := b.queues().Best(ctx, idsOf(withQueue), b.now)
	if err != nil {
		return err
	}

	// A start that has its turn holds back the unsafe runs behind it, and a safe one may be behind those.
	safe, err := b.queues().Safe(ctx, idsOf(list.Filter(withQueue, func(d *device) bool { return slices.ContainsFunc(d.Runs, (*run.Run).Admitted) })))
	b.add(append(best, safe...))

	return err
}

func (d *device) free() bool {
	return !d.Busy() && !d.unfinished
}

// next returns the best run of each free device, among those that need no place.
func (b *batch) next() []*run.Run {
	next := list.Map(list.Filter(b.devices, (*device).free), func(d *device) *run.Run { return d.Next(b.now) })

	return list.Filter(next, func(r *run.Run) bool { return r != nil })
}

// awaitingStop returns the ids of the workflows' starts whose executions an emergency stop has yet to cancel.
func (b *batch) awaitingStop(ctx context.Context) ([]int64, error) {
	var manualStarts []int64

	for id, r := range b.stored {
		if r.Waiting() && !r.Safe && r.Origin == run.Manual && b.byID[r.DeviceID].free() {
			manualStarts = append(manualStarts, id)
		}
	}

	return store.StepsAwaitingStop(ctx, b.tx, manualStarts)
}

// onlySafe takes the unsafe runs out of those that are next, and puts in their place any safe run that waits behind them.
func (b *batch) onlySafe(ctx context.Context, next []*run.Run) (safe, unsafe []*run.Run, err error) {
	unsafe = list.Filter(next, func(r *run.Run) bool { return !r.Safe })

	behind, err := b.queues().Safe(ctx, devicesOfRuns(unsafe))
	b.add(behind)

	safe = list.Map(next, func(r *run.Run) *run.Run { return b.byID[r.DeviceID].NextSafe(b.now) })

	return list.Filter(safe, func(r *run.Run) bool { return r != nil }), unsafe, err
}

// pace has valves wait for their pump on the devices that are under an emergency stop.
func (b *batch) pace(ctx context.Context) error {
	stopped := list.Filter(b.devices, func(d *device) bool { return d.UnderStop(b.rules.Holds, b.now) })

	waiting, err := b.queues().Safe(ctx, idsOf(list.Filter(stopped, func(d *device) bool { return d.hasQueue })))
	if err != nil {
		return err
	}

	b.add(waiting)

	for _, device := range b.devices {
		device.Pace(b.rules, b.now)
	}

	return nil
}
