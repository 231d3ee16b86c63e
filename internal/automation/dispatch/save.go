package dispatch

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/internal/alert"
	"github.com/dakik-dev/dakik/internal/alert/cause"
	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/eventlog"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// ManualEndTopic is notified when a manual run has ended, and at an emergency stop. A burst of scheduled runs leaves it quiet.
const ManualEndTopic = "manual-runs"

// changes is what a transaction has read, and may have changed.
type changes struct {
	devices []*run.Device
	jobs    []*run.DueJob
	runs    []*run.Run
}

// save writes what has changed, logs the runs' events, and reports their failures. What was prepared for any of the devices may no
// longer be right, so it is taken back.
func (d *Dispatcher) save(ctx context.Context, tx *postgres.Tx, all changes, now time.Time) error {
	jobs := list.Filter(all.jobs, func(j *run.DueJob) bool { return j.Advanced })
	runs := list.Filter(all.runs, func(r *run.Run) bool { return r.Changed })
	created := list.Filter(runs, func(r *run.Run) bool { return r.ID == 0 })

	store.TakeBack(tx, list.Distinct(append(devicesOfRuns(runs), list.Map(all.devices, func(d *run.Device) string { return d.ID })...)))

	if err := store.SaveRuns(ctx, tx, runs); err != nil {
		return err
	}

	store.SaveStates(tx, all.devices)

	if err := d.saveLimits(ctx, tx, all, now); err != nil {
		return err
	}

	store.AdvanceJobs(tx, list.Map(jobs, func(j *run.DueJob) *jobdef.Job { return &j.Job }))
	tx.AfterCommit(func() { d.metrics.RecordChanges(jobs, created, runs) })

	report(tx, cause.DeviceFailing, runs, (*run.Run).Failing)
	report(tx, cause.RunLost, runs, (*run.Run).Lost)

	if slices.ContainsFunc(runs, func(r *run.Run) bool { return r.NeedsEvent && !r.Open() && r.Origin == run.Manual }) {
		tx.Notify(ManualEndTopic)
	}

	return eventlog.Append(d.events, tx, now, run.Events(runs, now))
}

func report(tx *postgres.Tx, c cause.Cause, runs []*run.Run, itemOf func(*run.Run) (cause.Item, bool)) {
	var items []cause.Item

	for _, r := range runs {
		if item, has := itemOf(r); has {
			items = append(items, item)
		}
	}

	alert.Report(tx, c, items)
}

// saveStates is save for devices whose runs have not been read.
func (d *Dispatcher) saveStates(ctx context.Context, tx *postgres.Tx, devices store.Devices, now time.Time) error {
	return d.save(ctx, tx, changes{devices: slices.Collect(maps.Values(devices))}, now)
}

// saveAndWake is save for a caller's transaction, which sends nothing: it hands the devices that it changed to the leader.
func (d *Dispatcher) saveAndWake(ctx context.Context, tx *postgres.Tx, all changes, now time.Time) error {
	// A new run wakes its device as it is inserted, which leaves the rows of the older ones alone.
	woken := map[string]bool{}

	for _, r := range all.runs {
		if r.ID == 0 && r.Waiting() && !woken[r.DeviceID] {
			r.WakeAt, woken[r.DeviceID] = &run.WakeNow, true
		}
	}

	if err := d.save(ctx, tx, all, now); err != nil {
		return err
	}

	store.NotifyShards(tx, slices.Collect(maps.Keys(woken)))

	others := list.Filter(all.runs, func(r *run.Run) bool { return r.Changed && !woken[r.DeviceID] })
	store.WakeDevices(tx, devicesOfRuns(others), now)

	return nil
}

func devicesOfRuns(runs []*run.Run) []string {
	return list.Distinct(list.Map(runs, func(r *run.Run) string { return r.DeviceID }))
}
