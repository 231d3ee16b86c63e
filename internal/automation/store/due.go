package store

import (
	"cmp"
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/schedule"
)

// wokenInShard selects the runs that callers have handed over, and then those whose wake_at is after $5 and has come by $2. $3 are
// the devices to skip. Runs that wait for a broker have a wake_at before 1970.
func wokenInShard(shard string) string {
	runs := `SELECT device_id, id, wake_at, updated_at FROM automation_job_runs WHERE shard = ` + shard + ` AND device_id <> ALL ($3::text[])`

	return `(` + runs + ` AND wake_at = 'epoch')
		UNION ALL (` + runs + ` AND wake_at > greatest($5::timestamptz, 'epoch') AND wake_at <= $2 ORDER BY wake_at)`
}

var selectWokenRuns = `SELECT device_id, id FROM (` + wokenInShard("$1") + ` LIMIT $4) woken`

// The other statements that find a shard's work. $3 are the devices to skip.
const (
	selectUrgentRuns = `
		SELECT device_id, id FROM automation_job_runs
		WHERE shard = $1 AND wake_at = $2 AND safe AND device_id <> ALL ($3::text[]) ORDER BY wake_at LIMIT $4`
	selectDueDevices = `
		SELECT device_id FROM automation_jobs
		WHERE shard = $1 AND next_run_at <= $2 AND next_run_at > greatest($5::timestamptz, $6) AND device_id <> ALL ($3::text[])
		ORDER BY next_run_at, id LIMIT $4`
)

// Not min(), which stale statistics turn into a scan of every row to come.
const selectNextDue = `
	WITH hold AS (SELECT starts_at FROM automation_holds WHERE awaits_start ORDER BY starts_at LIMIT 1)
	SELECT EXISTS (SELECT FROM hold WHERE starts_at <= $2), least($3::timestamptz,
		(SELECT starts_at FROM hold),
		(SELECT wake_at FROM automation_job_runs WHERE shard = $1 AND wake_at > $2 AND wake_at <= coalesce($3, 'infinity') ORDER BY wake_at LIMIT 1),
		(SELECT next_run_at FROM automation_jobs WHERE shard = $1 AND next_run_at > $2 ORDER BY next_run_at LIMIT 1))`

// WokenRun is a run whose wake_at has come.
type WokenRun struct {
	DeviceID string
	ID       int64
}

// Work is what a shard has to do now, up to BatchSize of each kind.
type Work struct {
	// HoldStarts says that the starts_at of a hold has come, and that it has yet to be started.
	HoldStarts bool
	// HoldBatch is nil unless a hold has devices to reach.
	HoldBatch *HoldBatch
	Woken     []*WokenRun
	// DueDevices names a device once for each of its due jobs.
	DueDevices []string
	// Next is when more falls due, if anything does, or when the period ends.
	Next *time.Time

	// Wakeup is when the line of a group needs its next look, which may have passed.
	Wakeup *time.Time

	Lines LinesInUse
}

// FindWork needs no lock. It leaves out the devices in skip, and the jobs that fell due no later than after.
func FindWork(ctx context.Context, from Sender, shard int16, skip []string, within Period, after, now time.Time) (work Work, err error) {
	skip = notNil(skip)

	var holdBatches []*HoldBatch

	batch := postgres.IndexedBatch()
	postgres.Collect(batch.Queue(selectNextHoldBatch, shard, skip), &holdBatches,
		func(b *HoldBatch) []any { return []any{&b.ID, &b.HoldID, &b.DeviceIDs} })
	postgres.Collect(batch.Queue(selectWokenRuns, shard, now, skip, BatchSize, within.After), &work.Woken, wokenFields)
	postgres.CollectColumn(batch.Queue(selectDueDevices, shard, now, skip, BatchSize, after, within.After), &work.DueDevices)
	postgres.CollectRow(batch.Queue(selectNextDue, shard, now, zeronull.Timestamptz(within.Through)), &work.HoldStarts, &work.Next)
	postgres.CollectRow(batch.Queue(selectFirstWakeup), &work.Wakeup)
	work.Lines.queue(batch)

	if err = from.Send(ctx, batch); len(holdBatches) > 0 {
		work.HoldBatch = holdBatches[0]
	}

	return work, err
}

// FindUrgentRuns is FindWork for the safe runs alone that callers have handed to the leader.
func FindUrgentRuns(ctx context.Context, from Sender, shard int16, skip []string) (woken []*WokenRun, err error) {
	batch := postgres.IndexedBatch()
	postgres.Collect(batch.Queue(selectUrgentRuns, shard, run.WakeNow, notNil(skip), BatchSize), &woken, wokenFields)

	err = from.Send(ctx, batch)

	return woken, err
}

func wokenFields(r *WokenRun) []any {
	return []any{&r.DeviceID, &r.ID}
}

const ofDueOccurrences = `FROM automation_job_runs WHERE job_id = job.id AND scheduled_at BETWEEN job.next_run_at AND $3 AND ` + hasOccurrenceKey

// nextHasRun says of a job that its due occurrence was prepared and published, and that it has yet to be moved on.
const nextHasRun = `(
	SELECT preparation_id IS NOT NULL FROM automation_job_runs WHERE job_id = job.id AND scheduled_at = job.next_run_at AND ` + visible + `) IS TRUE`

// No Period narrows it: a device's older job must not be passed by a newer one.
// The last columns are run.DueJob's NextHasRun, FirstFiredAt and LastFiredAt.
var selectDueJobs = `
	SELECT j.* FROM unnest($2::text[]) device (id), LATERAL (
		SELECT ` + dueColumns.selectList() + `, ` + nextHasRun + `,
			CASE WHEN last_run_at >= next_run_at THEN (SELECT min(scheduled_at) ` + ofDueOccurrences + `) END,
			CASE WHEN last_run_at >= next_run_at THEN (SELECT max(scheduled_at) ` + ofDueOccurrences + `) END
		FROM automation_jobs job WHERE device_id = device.id AND next_run_at <= $3 OFFSET 0) j
	LIMIT $1`

// The runs in flight to the devices, and the woken runs $2 unless they have come to rest.
const selectActiveRuns = selectRuns + `($2::bigint[] || ARRAY(
		SELECT sent.id FROM unnest($1::text[]) device (id), LATERAL (SELECT id ` + inFlightToDevice + ` OFFSET 0) sent))
	AND (status NOT IN ('acked', 'failed') OR wake_at IS NOT NULL)`

// The devices that have waiting runs besides the woken $2, and whether any of the first has waited for a place or a window.
const selectDevicesWithQueues = `
	SELECT device.id, (
		SELECT bool_or(delayed) FROM (
			SELECT limit_wait IS NOT NULL OR attempt = 0 AND NOT safe AND next_attempt_at IS NOT NULL ` + queueOfDevice + ` LIMIT 32) first (delayed))
	FROM unnest($1::text[]) device (id), LATERAL (
		SELECT ` + queueOfDevice + ` AND id NOT IN (SELECT unnest($2::bigint[])) LIMIT 1) queued`

// BatchState is what a pass must know of its devices before it applies any rule.
type BatchState struct {
	Devices Devices
	DueJobs []*run.DueJob
	// Runs are those in flight, and the woken ones that have not come to rest.
	Runs []*run.Run
	// WithQueue has the devices that have other waiting runs too. It is true for one that has delayed starts among those.
	WithQueue map[string]bool
	// Rules has every hold that could cover one of the due occurrences, or has followed one of the runs that have ended.
	Rules   run.Rules
	Catalog *Catalog
}

// ReadBatch reads devices whose shards are locked. It returns ErrTooManyRows if they have limit due jobs or more.
func ReadBatch(
	ctx context.Context, tx *postgres.Tx, catalogs *CatalogCache, deviceIDs []string, woken []int64, limit int, now time.Time, doubt schedule.Doubt,
) (state BatchState, err error) {
	woken, state.WithQueue = notNil(woken), map[string]bool{}

	batch := &pgx.Batch{}
	state.Devices = queueDevices(batch, deviceIDs)
	postgres.Collect(batch.Queue(selectDueJobs, limit, deviceIDs, now), &state.DueJobs,
		func(j *run.DueJob) []any {
			return append(dueColumns.fields(&j.Job), &j.NextHasRun, &j.FirstFiredAt, &j.LastFiredAt)
		})
	postgres.Collect(batch.Queue(selectActiveRuns, deviceIDs, woken), &state.Runs, runFields)
	postgres.CollectPairs(batch.Queue(selectDevicesWithQueues, deviceIDs, woken), state.WithQueue)

	catalog, err := catalogs.sendWith(ctx, tx, tx.Client, batch)
	if err != nil {
		return state, err
	}

	if len(state.DueJobs) == limit {
		return state, ErrTooManyRows
	}

	oldest, labels := now, JobLabels{}

	for _, j := range state.DueJobs {
		if labels.Add(j.DeviceID, j.Labels); cmp.Or(j.UnreadableSince, j.NextRunAt).Before(oldest) {
			oldest = *cmp.Or(j.UnreadableSince, j.NextRunAt)
		}
	}

	for _, r := range state.Runs {
		if !r.Open() && r.SentAt.Before(oldest) {
			oldest = *r.SentAt
		}
	}

	state.Devices.SetDoubt(doubt)
	state.Devices.SetLimits(catalog.Limits)
	state.Catalog, state.Rules.Types, state.Rules.Adjustments = catalog, catalog.Types, catalog.Adjustments
	state.Rules.Holds, err = LoadHolds(ctx, tx, state.Devices, labels, oldest, doubt)

	return state, err
}

// For each job, the latest instant that its new manual run must come after: that of any open run of its device, and
// that of any run of its own in the second that follows.
const selectLatestInstants = `
	SELECT greatest(open.latest, (
		SELECT max(scheduled_at) FROM automation_job_runs WHERE job_id = device.job_id AND ` + visible + `
			AND scheduled_at BETWEEN greatest(open.latest, $3) AND greatest(open.latest, $3) + interval '1 second'))
	FROM unnest($1::text[], $2::bigint[]) WITH ORDINALITY device (id, job_id, place), LATERAL (
		SELECT greatest(
			(SELECT scheduled_at ` + inFlightToDevice + `),
			(SELECT max(scheduled_at) FROM (SELECT scheduled_at ` + queueOfDevice + ` AND scheduled_at >= $3 OFFSET 0) queued))
		OFFSET 0) open (latest)
	ORDER BY device.place`

// ManualState is what run.Device's NewManual needs for some jobs.
type ManualState struct {
	Devices Devices
	// Latest has an instant, or nil, for each of the jobs.
	Latest []*time.Time
	Rules  run.Rules
}

// ReadForManualRuns reads for jobs whose shards are locked.
func ReadForManualRuns(
	ctx context.Context, tx *postgres.Tx, catalogs *CatalogCache, jobs []*jobdef.Job, now time.Time, doubt schedule.Doubt,
) (state ManualState, err error) {
	deviceIDs := list.Map(jobs, func(j *jobdef.Job) string { return j.DeviceID })

	batch := &pgx.Batch{}
	state.Devices = queueDevices(batch, jobdef.DeviceIDs(jobs...))
	postgres.CollectColumn(batch.Queue(selectLatestInstants, deviceIDs, jobdef.IDs(jobs), now), &state.Latest)

	catalog, err := catalogs.sendWith(ctx, tx, tx.Client, batch)
	if err != nil {
		return state, err
	}

	state.Rules.Types, state.Rules.Adjustments = catalog.Types, catalog.Adjustments
	state.Rules.Holds, err = LoadHolds(ctx, tx, state.Devices, LabelsOf(jobs...), now, doubt)

	return state, err
}

// notNil keeps SQL from reading an empty list as NULL, which no comparison passes.
func notNil[Item any](items []Item) []Item {
	if items == nil {
		return []Item{}
	}

	return items
}
