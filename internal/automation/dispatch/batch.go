package dispatch

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/clock"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/schedule"
)

const (
	// batchRows bounds the memory and the duration of a batch.
	batchRows = 10_000
	// bytesPerRow is how much payload costs as much as another row.
	bytesPerRow = 256
)

// batch is one transaction's work on some devices whose shards are locked. It never reads a whole queue: each step
// reads just the waiting runs that its rule could touch, and for devices with no queue, as in a burst, it reads nothing.
type batch struct {
	tx      *postgres.Tx
	now     time.Time
	doubt   schedule.Doubt
	rules   run.Rules
	catalog *store.Catalog

	devices []*device
	byID    map[string]*device
	// stored are the runs that have been read. What has become of them is known here, and not yet in the table.
	stored map[int64]*run.Run
}

type device struct {
	*run.Device

	due []*run.DueJob
	// hasQueue says that the table has waiting runs of the device besides those that were woken, and queueDelayed that some of
	// those have waited for a place or a window.
	hasQueue, queueDelayed bool
	// unfinished says that some of the due jobs are left for the next batch.
	unfinished bool
}

// readBatch reads the devices, their due jobs, their runs in flight, and those of the woken runs that are theirs.
func (d *Dispatcher) readBatch(
	ctx context.Context, tx *postgres.Tx, deviceIDs []string, woken []*store.WokenRun, now time.Time,
) (*batch, error) {
	b := &batch{tx: tx, now: now, doubt: clock.Doubt(d.clock, now), byID: make(map[string]*device, len(deviceIDs)), stored: map[int64]*run.Run{}}

	for _, id := range deviceIDs {
		b.byID[id] = &device{}
		b.devices = append(b.devices, b.byID[id])
	}

	woken = list.Filter(woken, func(r *store.WokenRun) bool { return b.byID[r.DeviceID] != nil })
	wokenIDs := list.Map(woken, func(r *store.WokenRun) int64 { return r.ID })

	state, err := store.ReadBatch(ctx, tx, d.catalogs, deviceIDs, wokenIDs, b.rowLimit(), now, b.doubt)
	if err != nil {
		return nil, err
	}

	for id, device := range b.byID {
		device.Device = state.Devices[id]
	}

	for _, job := range state.DueJobs {
		b.byID[job.DeviceID].due = append(b.byID[job.DeviceID].due, job)
	}

	for id, delayed := range state.WithQueue {
		b.byID[id].hasQueue, b.byID[id].queueDelayed = true, delayed
	}

	b.rules, b.catalog = state.Rules, state.Catalog
	b.add(state.Runs)

	return b, nil
}

// endOverdue first reads the waiting commands of holds, on which the deadline of an attempt in flight depends.
func (b *batch) endOverdue(ctx context.Context) error {
	commanded := list.Filter(b.devices, func(d *device) bool { return d.hasQueue && len(d.HoldIDs) > 0 })

	waiting, err := b.queues().HoldCommands(ctx, idsOf(commanded))
	if err != nil {
		return err
	}

	b.add(waiting)

	for _, device := range b.devices {
		device.EndOverdue(b.rules, b.now)
	}

	return nil
}

// createDueRuns creates the due jobs' runs, and ends the older ones that they displace. If they are many, it leaves
// the last jobs due, and drops the devices that it did not reach.
func (b *batch) createDueRuns(ctx context.Context, create func(*run.Device, *run.DueJob, run.Rules, run.CatchUpCache, time.Time) run.Room) error {
	var (
		rooms []run.Room
		rows  int
		cache = run.CatchUpCache{}
	)

	for i, device := range b.devices {
		for _, job := range device.due {
			if device.unfinished = rows >= batchRows; device.unfinished {
				break
			}

			before := len(device.Runs)

			if room := create(device.Device, job, b.rules, cache, b.now); device.hasStoredWaitingRun() {
				rooms = append(rooms, room)
			}

			rows += (len(device.Runs) - before) * (1 + len(job.CommandPayload)/bytesPerRow)
		}

		if rows >= batchRows {
			b.devices = b.devices[:i+1]

			break
		}
	}

	if len(rooms) > 0 {
		displaced, err := b.queues().Displaced(ctx, rooms)
		if err != nil {
			return err
		}

		for _, r := range b.add(displaced) {
			r.Displace(b.now)
		}
	}

	return b.expireStoppedStarts(ctx)
}

// expireStoppedStarts ends the starts whose scheduled stop has just fallen due.
func (b *batch) expireStoppedStarts(ctx context.Context) error {
	var stops []*run.Run

	for _, device := range b.devices {
		stops = append(stops, device.DueStops()...)
	}

	if err := b.readUndone(ctx, stops); err != nil {
		return err
	}

	for _, stop := range stops {
		b.byID[stop.DeviceID].ExpireStartsBefore(stop, b.rules.Types, b.now)
	}

	return nil
}

// readUndone reads the waiting runs that some runs may supersede or stop.
func (b *batch) readUndone(ctx context.Context, runs []*run.Run) error {
	older, err := b.queues().Supersedable(ctx, list.Filter(runs, func(r *run.Run) bool { return b.byID[r.DeviceID].hasQueue }), b.rules.Types)
	b.add(older)

	return err
}

// contents returns what the batch has read or created, for saving.
func (b *batch) contents() (all changes) {
	for _, device := range b.devices {
		all.devices, all.jobs, all.runs = append(all.devices, device.Device), append(all.jobs, device.due...), append(all.runs, device.Runs...)
	}

	return all
}

func (b *batch) queues() store.Queues {
	queues := store.Queues{Tx: b.tx, Limit: b.rowLimit()}

	for id, r := range b.stored {
		// A hold's waiting commands are all known, and would hide the best of the other runs. So would one that has just joined a line.
		if !r.Open() || r.HoldID != 0 || r.LinesChanged {
			queues.Skip = append(queues.Skip, id)
		}
	}

	return queues
}

// add gives stored runs to their devices. For one that was read before, it returns the copy that the batch has.
func (b *batch) add(runs []*run.Run) []*run.Run {
	return list.Map(runs, func(r *run.Run) *run.Run {
		if b.stored[r.ID] == nil {
			b.stored[r.ID] = r
			b.byID[r.DeviceID].Runs = append(b.byID[r.DeviceID].Runs, r)
		}

		return b.stored[r.ID]
	})
}

// rowLimit has no limit for a single device, since that batch cannot be halved.
func (b *batch) rowLimit() int {
	if len(b.byID) == 1 {
		return math.MaxInt
	}

	return batchRows
}

func (d *device) hasStoredWaitingRun() bool {
	return d.hasQueue || slices.ContainsFunc(d.Runs, func(r *run.Run) bool { return r.ID != 0 && r.Waiting() })
}

func idsOf(devices []*device) []string {
	return list.Map(devices, func(d *device) string { return d.ID })
}
