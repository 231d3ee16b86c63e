package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// The two statements that find a shard's work. $3 are the devices to skip.
const (
	selectWokenRuns = `
		SELECT device_id, id FROM automation_job_runs
		WHERE shard = $1 AND wake_at <= $2 AND device_id <> ALL ($3::text[]) ORDER BY wake_at LIMIT $4`
	selectDueDevices = `
		SELECT device_id FROM automation_jobs
		WHERE shard = $1 AND next_run_at <= $2 AND device_id <> ALL ($3::text[]) ORDER BY next_run_at, id LIMIT $4`
)

// Not min(), which stale statistics turn into a scan of every row to come.
const selectNextDue = `
	SELECT least(
		(SELECT wake_at FROM automation_job_runs WHERE shard = $1 AND wake_at > $2 ORDER BY wake_at LIMIT 1),
		(SELECT next_run_at FROM automation_jobs WHERE shard = $1 AND next_run_at > $2 ORDER BY next_run_at LIMIT 1))`

// WokenRun is a run whose wake_at has come.
type WokenRun struct {
	DeviceID string
	ID       int64
}

// Work is what a shard has to do now, up to BatchSize of each kind.
type Work struct {
	Woken []*WokenRun
	// DueDevices names a device once for each of its due jobs.
	DueDevices []string
	// Next is when more falls due, if anything does.
	Next *time.Time
}

// FindWork needs no lock. It leaves out the devices in skip.
func FindWork(ctx context.Context, from Sender, shard int16, skip []string, now time.Time) (work Work, err error) {
	skip = notNil(skip)

	batch := postgres.IndexedBatch()
	postgres.Collect(batch.Queue(selectWokenRuns, shard, now, skip, BatchSize), &work.Woken,
		func(r *WokenRun) []any { return []any{&r.DeviceID, &r.ID} })
	postgres.CollectColumn(batch.Queue(selectDueDevices, shard, now, skip, BatchSize), &work.DueDevices)
	postgres.CollectRow(batch.Queue(selectNextDue, shard, now), &work.Next)

	err = from.Send(ctx, batch)

	return work, err
}

// The last column is run.DueJob's LastFiredAt.
var selectDueJobs = `
	SELECT j.* FROM unnest($2::text[]) device (id), LATERAL (
		SELECT ` + dueColumns.selectList() + `,
			CASE WHEN last_run_at >= next_run_at THEN (
				SELECT max(scheduled_at) FROM automation_job_runs
				WHERE job_id = job.id AND scheduled_at BETWEEN job.next_run_at AND $3 AND origin = 'scheduled') END
		FROM automation_jobs job WHERE device_id = device.id AND next_run_at <= $3 OFFSET 0) j
	LIMIT $1`

// The runs in flight to the devices, and the woken runs $2 if they are still open.
const selectActiveRuns = selectRuns + `($2::bigint[] || ARRAY(
		SELECT sent.id FROM unnest($1::text[]) device (id), LATERAL (SELECT id ` + inFlightToDevice + ` OFFSET 0) sent))
	AND status NOT IN ('acked', 'failed')`

// The devices that have waiting runs besides the woken $2.
const selectDevicesWithQueues = `
	SELECT device.id FROM unnest($1::text[]) device (id), LATERAL (
		SELECT ` + queueOfDevice + ` AND id NOT IN (SELECT unnest($2::bigint[])) LIMIT 1) queued`

// usualLateness is how old due occurrences are taken to be, so that their holds can be read along with them.
const usualLateness = time.Minute

// DeviceState is what a pass must know of its devices before it applies any rule.
type DeviceState struct {
	DueJobs []*run.DueJob
	// Runs are those in flight, and the woken ones that are still open.
	Runs []*run.Run
	// WithQueue are the devices that have other waiting runs too.
	WithQueue []string
	// Rules has every hold that could cover one of the due occurrences.
	Rules run.Rules
}

// ReadDevices reads devices whose shards are locked, usually in one round trip. It returns ErrTooManyRows if they have
// limit due jobs or more.
func ReadDevices(
	ctx context.Context, tx *postgres.Tx, catalogs *CatalogCache, deviceIDs []string, woken []int64, limit int, now time.Time,
) (state DeviceState, err error) {
	woken = notNil(woken)

	batch := &pgx.Batch{}
	postgres.Collect(batch.Queue(selectDueJobs, limit, deviceIDs, now), &state.DueJobs,
		func(j *run.DueJob) []any { return append(dueColumns.fields(&j.Job), &j.LastFiredAt) })
	postgres.Collect(batch.Queue(selectActiveRuns, deviceIDs, woken), &state.Runs, runFields)
	postgres.CollectColumn(batch.Queue(selectDevicesWithQueues, deviceIDs, woken), &state.WithQueue)

	since := now.Add(-usualLateness)

	if state.Rules, err = sendWithRules(ctx, tx, catalogs, batch, since); err != nil {
		return state, err
	}

	if len(state.DueJobs) == limit {
		return state, ErrTooManyRows
	}

	oldest := since

	for _, j := range state.DueJobs {
		if j.NextRunAt.Before(oldest) {
			oldest = *j.NextRunAt
		}
	}

	if oldest.Before(since) {
		state.Rules, err = LoadRules(ctx, tx, catalogs, oldest)
	}

	return state, err
}

// For each job, the latest instant that its new manual run must come after: that of any open run of its device, and
// that of any run of its own in the second that follows.
const selectLatestInstants = `
	SELECT greatest(open.latest, (
		SELECT max(scheduled_at) FROM automation_job_runs WHERE job_id = device.job_id
			AND scheduled_at BETWEEN greatest(open.latest, $3) AND greatest(open.latest, $3) + interval '1 second'))
	FROM unnest($1::text[], $2::bigint[]) WITH ORDINALITY device (id, job_id, place), LATERAL (
		SELECT greatest(
			(SELECT scheduled_at ` + inFlightToDevice + `),
			(SELECT max(scheduled_at) FROM (SELECT scheduled_at ` + queueOfDevice + ` AND scheduled_at >= $3 OFFSET 0) queued))
		OFFSET 0) open (latest)
	ORDER BY device.place`

// ReadForManualRuns returns what run.NewManual needs for each of the jobs, whose shards must be locked.
func ReadForManualRuns(
	ctx context.Context, tx *postgres.Tx, catalogs *CatalogCache, jobs []*jobdef.Job, now time.Time,
) (latest []*time.Time, rules run.Rules, err error) {
	deviceIDs := list.Map(jobs, func(j *jobdef.Job) string { return j.DeviceID })

	batch := &pgx.Batch{}
	postgres.CollectColumn(batch.Queue(selectLatestInstants, deviceIDs, jobdef.IDs(jobs), now), &latest)

	rules, err = sendWithRules(ctx, tx, catalogs, batch, now)

	return latest, rules, err
}

// notNil keeps SQL from reading an empty list as NULL, which no comparison passes.
func notNil[Item any](items []Item) []Item {
	if items == nil {
		return []Item{}
	}

	return items
}
