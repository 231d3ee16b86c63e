package automation

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/automation/jobfile"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

const (
	importAction = "ImportJobs"

	// Writing is taken to last this long at most. A job that falls due sooner is left for the last step.
	baseWriteTime   = 2 * time.Second
	writeTimePerJob = 200 * time.Microsecond

	// fewJobs can be written with the shards locked, in less time than a batch of commands takes.
	fewJobs = 500

	// maxQuietWait bounds the wait for a moment at which few of the jobs are about to fire.
	maxQuietWait = time.Minute
)

// errJobFellDue rolls an import back, so that it can begin again.
var errJobFellDue = errors.New("a job fell due while it was being imported")

// importWriter applies a plan. An import promises all rows or none, so it is one transaction, and a row that it has
// written stays locked until the end. It also promises that commands go out meanwhile, and for that the leader needs
// the shards, and the rows of the jobs that fall due. So it writes:
//
//  1. the new jobs, which nobody else can see;
//  2. the changed and the pruned jobs that are not about to fire, without locking their shards;
//  3. with the shards locked, the few that are, and whatever the changes do to open runs. If that takes long, it
//     gives way to a hold or a stop.
//
// Locking the shards first would be plainer, but would stop every command for as long as a large file takes to write.
type importWriter struct {
	*Service

	tx       *postgres.Tx
	plan     *jobfile.Plan
	progress progressFunc
	// attempt counts from 1. Each expects to be slower than the last.
	attempt int

	// stored are the changed and the pruned jobs, and pruned the latter by id.
	stored []*jobdef.Job
	pruned map[int64]*jobdef.Job

	written int
	// stopping are the jobs whose change may stop or put off their open runs.
	stopping   []*jobdef.Job
	relabelled []*jobdef.Job
}

func (w *importWriter) write(ctx context.Context) error {
	w.stored, w.pruned = slices.Concat(w.plan.Changes, w.plan.Deletes), jobdef.ByID(w.plan.Deletes)

	if err := w.waitForQuietPeriod(ctx); err != nil {
		return err
	}

	for some := range slices.Chunk(w.plan.Creates, importBatch) {
		if err := w.create(ctx, some); err != nil {
			return err
		}

		w.report(len(some))
	}

	store.NotifyShards(w.tx, jobdef.DeviceIDs(slices.Concat(w.plan.Creates, w.plan.Changes)...))

	dueSoon, err := w.changeThoseNotDueSoon(ctx)
	if err != nil {
		return err
	}

	now := w.now()

	err = store.InChunks(ctx, w.tx, dueSoon, func(some []*jobdef.Job) error {
		if err := w.dispatcher.CreateDueRuns(ctx, w.tx, some, now); err != nil {
			return err
		}

		return w.change(ctx, some, now)
	})
	if err != nil {
		return err
	}

	err = store.InChunks(ctx, w.tx, w.stopping, func(some []*jobdef.Job) error { return w.dispatcher.ApplyJobChanges(ctx, w.tx, some, now) })
	if err != nil {
		return err
	}

	err = store.InChunks(ctx, w.tx, w.plan.Deletes, func(some []*jobdef.Job) error { return w.dispatcher.ApplyJobDeletions(ctx, w.tx, some, now) })
	if err != nil {
		return err
	}

	return w.dispatcher.ExtendHolds(ctx, w.tx, labelledDevices(slices.Concat(w.plan.Creates, w.relabelled)...), now)
}

// waitForQuietPeriod lets a burst of the changed jobs go first. All of it would be left for the last step, and its
// commands would wait for that.
func (w *importWriter) waitForQuietPeriod(ctx context.Context) error {
	if len(w.stored) <= store.BatchSize {
		return nil
	}

	changed := jobdef.IDs(w.stored)
	slices.Sort(changed)

	isChanged := func(id int64) bool {
		_, found := slices.BinarySearch(changed, id)

		return found
	}

	for giveUp := w.now().Add(min(2*w.timeLeft(), maxQuietWait)); w.now().Before(giveUp); {
		dueSoon, err := store.AllJobsDueBy(ctx, w.tx, w.now().Add(w.timeLeft()))
		if err != nil || len(list.Filter(dueSoon, isChanged)) <= store.BatchSize {
			return err
		}

		if err := w.progress.wait(ctx); err != nil {
			return err
		}
	}

	return nil
}

func (w *importWriter) create(ctx context.Context, jobs []*jobdef.Job) error {
	now := w.now()

	for _, job := range jobs {
		job.CreatedAt = now

		if ranOut := restartSchedule(job, now); ranOut {
			return errJobFellDue
		}
	}

	_, err := addJobs(ctx, w.tx, importAction, jobs, now)

	return err
}

// changeThoseNotDueSoon returns the other jobs, with the shards locked. If one of those that it writes falls due
// before then, it gives up at once, even in the middle of a statement: the leader would be waiting for that row.
func (w *importWriter) changeThoseNotDueSoon(ctx context.Context) (dueSoon []*jobdef.Job, err error) {
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)

	deadline := w.now().AddDate(1, 0, 0)

	timer := w.clock.AfterFunc(w.clock.Until(deadline), func() { giveUp(errJobFellDue) })
	defer timer.Stop()

	bringForward := func(due time.Time) {
		if due.Before(deadline) {
			deadline = due
			timer.Reset(w.clock.Until(due))
		}
	}

	// With fewer jobs left the end is nearer, so another round may find that some are not due too soon after all.
	dueSoon = w.stored

	for again := true; again && err == nil; {
		before := len(dueSoon)
		dueSoon, err = w.changeRound(ctx, dueSoon, bringForward)
		again = len(dueSoon) > fewJobs && len(dueSoon) <= before*9/10
	}

	// Only now, since a command to one of the new devices waits from then until the commit.
	if err == nil {
		_, err = registerDevices(ctx, w.tx, w.plan.Creates, w.now())
	}

	if err == nil {
		err = store.LockShards(ctx, w.tx, store.ShardsOf(append(jobdef.DeviceIDs(w.stored...), labelledDevices(w.plan.Creates...)...))...)
	}

	if !w.now().Before(deadline) || errors.Is(context.Cause(ctx), errJobFellDue) {
		return nil, errJobFellDue
	}

	return dueSoon, err
}

// changeRound writes those of the jobs that fall due only after the time left, and returns the others. It first tells
// when the earliest of those that it writes is due.
func (w *importWriter) changeRound(ctx context.Context, jobs []*jobdef.Job, firstDue func(time.Time)) (dueSoon []*jobdef.Job, err error) {
	dueIDs, first, err := store.JobsDueBy(ctx, w.tx, jobdef.IDs(jobs), w.now().Add(w.timeLeft()))
	if err != nil {
		return nil, err
	}

	if first != nil {
		firstDue(*first)
	}

	slices.Sort(dueIDs)

	for some := range slices.Chunk(jobs, importBatch) {
		var later []*jobdef.Job

		for _, job := range some {
			if _, due := slices.BinarySearch(dueIDs, job.ID); due {
				dueSoon = append(dueSoon, job)
			} else {
				later = append(later, job)
			}
		}

		if err := w.change(ctx, later, w.now()); err != nil {
			return nil, err
		}

		w.report(len(later))
	}

	return dueSoon, nil
}

// change writes and audits stored jobs.
func (w *importWriter) change(ctx context.Context, jobs []*jobdef.Job, now time.Time) error {
	if err := w.update(ctx, list.Filter(jobs, func(job *jobdef.Job) bool { return w.pruned[job.ID] == nil }), now); err != nil {
		return err
	}

	pruned := list.Filter(jobs, func(job *jobdef.Job) bool { return w.pruned[job.ID] != nil })
	if len(pruned) == 0 {
		return nil
	}

	if err := store.DeleteJobs(ctx, w.tx, pruned, now); err != nil {
		return err
	}

	return audit.Record(ctx, w.tx, now, importAction, list.Map(pruned, func(job *jobdef.Job) audit.Change {
		return audit.Change{Resource: audit.Resource("jobs", job.ID), Before: jobdef.Encode(job)}
	})...)
}

// update writes the jobs' next versions, whose schedules go on from now.
func (w *importWriter) update(ctx context.Context, jobs []*jobdef.Job, now time.Time) error {
	olds, err := store.LoadJobs(ctx, w.tx, jobdef.IDs(jobs))
	if err != nil {
		return err
	}

	changes := make([]audit.Change, len(jobs))

	for i, job := range jobs {
		old := olds[job.ID]
		job.LastRunAt = old.LastRunAt

		if ranOut := restartSchedule(job, now); ranOut && job.Schedule() != old.Schedule() {
			return errJobFellDue
		}

		if affectsOpenRuns(old, job) {
			w.stopping = append(w.stopping, job)
		}

		if !maps.Equal(old.Labels, job.Labels) {
			w.relabelled = append(w.relabelled, job)
		}

		changes[i] = audit.Change{Resource: audit.Resource("jobs", job.ID), Before: jobdef.Encode(old), After: jobdef.Encode(job)}
	}

	if err := store.UpdateJobs(ctx, w.tx, jobs...); err != nil {
		return err
	}

	return audit.Record(ctx, w.tx, now, importAction, changes...)
}

// affectsOpenRuns reports whether a change may end a job's open runs, or move the time in which they can start.
func affectsOpenRuns(old, job *jobdef.Job) bool {
	return old.Enabled && !job.Enabled || old.Schedule().To != job.Schedule().To ||
		old.Window != job.Window || job.Window != "" && old.Timezone != job.Timezone
}

// restartSchedule moves a planned job on to the moment at which it is written, and reports whether its last occurrence
// has passed in between.
func restartSchedule(job *jobdef.Job, now time.Time) (ranOut bool) {
	planned := job.NextRunAt
	job.UpdatedAt = now

	return job.StartSchedule(now) != nil && planned != nil
}

// timeLeft is how long the jobs that are yet to be written may take.
func (w *importWriter) timeLeft() time.Duration {
	return time.Duration(w.attempt*w.attempt) * (baseWriteTime + time.Duration(w.plan.Len()-w.written)*writeTimePerJob)
}

func (w *importWriter) report(more int) {
	w.written += more
	w.progress(automationv1.ImportStage_IMPORT_STAGE_WRITING, w.written, w.plan.Len())
}
