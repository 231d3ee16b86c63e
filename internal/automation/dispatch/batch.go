package dispatch

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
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
	tx    *postgres.Tx
	now   time.Time
	rules run.Rules

	devices []*device
	byID    map[string]*device
	// stored are the runs that have been read. What has become of them is known here, and not yet in the table.
	stored map[int64]*run.Run
}

type device struct {
	run.Device

	due []*run.DueJob
	// hasQueue says that the table has waiting runs of the device besides those that were woken.
	hasQueue bool
	// unfinished says that some of the due jobs are left for the next batch.
	unfinished bool
}

// readBatch reads the devices' due jobs, their runs in flight, and those of the woken runs that are theirs.
func (d *Dispatcher) readBatch(
	ctx context.Context, tx *postgres.Tx, deviceIDs []string, woken []*store.WokenRun, now time.Time,
) (*batch, error) {
	b := &batch{tx: tx, now: now, byID: make(map[string]*device, len(deviceIDs)), stored: map[int64]*run.Run{}}

	for _, id := range deviceIDs {
		b.byID[id] = &device{Device: run.Device{ID: id}}
		b.devices = append(b.devices, b.byID[id])
	}

	woken = list.Filter(woken, func(r *store.WokenRun) bool { return b.byID[r.DeviceID] != nil })
	wokenIDs := list.Map(woken, func(r *store.WokenRun) int64 { return r.ID })

	state, err := store.ReadDevices(ctx, tx, d.catalogs, deviceIDs, wokenIDs, b.rowLimit(), now)
	if err != nil {
		return nil, err
	}

	for _, job := range state.DueJobs {
		b.byID[job.DeviceID].due = append(b.byID[job.DeviceID].due, job)
	}

	for _, id := range state.WithQueue {
		b.byID[id].hasQueue = true
	}

	b.rules = state.Rules
	b.add(state.Runs)

	return b, nil
}

// createDueRuns creates the due jobs' runs, and ends the older ones that they displace. If they are many, it leaves
// the last jobs due, and drops the devices that it did not reach.
func (b *batch) createDueRuns(ctx context.Context) error {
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

			if room := device.CreateRuns(job, b.rules, cache, b.now); device.hasStoredWaitingRun() {
				rooms = append(rooms, room)
			}

			rows += (len(device.Runs) - before) * (1 + len(job.CommandPayload)/bytesPerRow)
		}

		if rows >= batchRows {
			b.devices = b.devices[:i+1]

			break
		}
	}

	if len(rooms) == 0 {
		return nil
	}

	displaced, err := b.queues().Displaced(ctx, rooms)

	for _, r := range b.add(displaced) {
		r.Displace(b.now)
	}

	return err
}

// send sends each free device its next run, and ends the runs which that supersedes. An unfinished device gets
// nothing, since a run that it still lacks may rank first.
func (b *batch) send(ctx context.Context) error {
	free := list.Filter(b.devices, func(d *device) bool { return !d.Busy() && !d.unfinished })

	if withQueue := list.Filter(free, func(d *device) bool { return d.hasQueue }); len(withQueue) > 0 {
		best, err := b.queues().Best(ctx, list.Map(withQueue, func(d *device) string { return d.ID }), b.now)
		if err != nil {
			return err
		}

		b.add(best)
	}

	var sent, sentPastQueue []*run.Run

	for _, device := range free {
		if r := device.SendNext(b.now); r != nil {
			if sent = append(sent, r); device.hasQueue {
				sentPastQueue = append(sentPastQueue, r)
			}
		}
	}

	older, err := b.queues().Supersedable(ctx, sentPastQueue, b.rules.Types)
	b.add(older)

	for _, r := range sent {
		b.byID[r.DeviceID].Supersede(r, b.rules.Types, b.now)
	}

	return err
}

// contents returns what the batch has read or created, for saving.
func (b *batch) contents() (jobs []*run.DueJob, runs []*run.Run) {
	for _, device := range b.devices {
		jobs, runs = append(jobs, device.due...), append(runs, device.Runs...)
	}

	return jobs, runs
}

func (b *batch) queues() store.Queues {
	queues := store.Queues{Tx: b.tx, Limit: b.rowLimit()}

	for id, r := range b.stored {
		if !r.Open() {
			queues.Ended = append(queues.Ended, id)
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
