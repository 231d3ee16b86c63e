package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/schedule"
)

// These find what may be dated after $1. They read the jobs and the device states once, and no run that has come to rest.
const (
	rewindable = `enabled AND deleted_at IS NULL AND NOT one_off AND unreadable_since IS NULL`

	// Of an occurrence between now, $2, and $1, only its run's date tells a long way back from a small step.
	selectPostdatedJobs = `
		SELECT shard, id FROM automation_jobs job
		WHERE (updated_at > $1 OR last_run_at > $1 OR last_run_at > $2 AND EXISTS (
			SELECT FROM automation_job_runs WHERE job_id = job.id AND scheduled_at > $2 AND created_at > $1 OFFSET 0)) AND ` + rewindable

	// Putting a close off, or waiting out a doubt, leaves no date but the one that is waited for.
	selectPostdatedRuns = `
		SELECT shard, id FROM automation_job_runs WHERE wake_at > $1 AND ` + visible + `
			AND (greatest(sent_at, updated_at) > $1 OR safe AND next_attempt_at > $1 OR status = 'queued' AND wake_at > send_by
				OR status = 'sent' AND wake_at > sent_at + ack_timeout_ns / 1000 * interval '1 microsecond')
		UNION SELECT shard, id FROM automation_job_runs WHERE status = 'queued' AND created_at > $1`

	selectPostdatedStates = `
		SELECT id FROM automation_device_states WHERE last_seen_at > $1 OR active_until > $1 AND EXISTS (
			SELECT FROM jsonb_array_elements(activities) activity WHERE (activity->>'started_at')::timestamptz > $1)`
)

// ShardRow names a job or a run.
type ShardRow struct {
	Shard int16
	ID    int64
}

// Postdated is what may have been written by a clock that has since been put back.
type Postdated struct {
	Jobs, Runs []*ShardRow
	DeviceIDs  []string
}

// FindPostdated needs no lock.
func FindPostdated(ctx context.Context, from Sender, now time.Time) (found Postdated, err error) {
	after, fields := now.Add(schedule.Slack), func(row *ShardRow) []any { return []any{&row.Shard, &row.ID} }

	batch := postgres.IndexedBatch()
	postgres.Collect(batch.Queue(selectPostdatedRuns, after), &found.Runs, fields)
	batch.Queue(allowScans)
	postgres.Collect(batch.Queue(selectPostdatedJobs, after, now), &found.Jobs, fields)
	postgres.CollectColumn(batch.Queue(selectPostdatedStates, after), &found.DeviceIDs)

	err = from.Send(ctx, batch)

	return found, err
}

// A row that an import has written is left to it.
var lockRewindableJobs = `
	SELECT ` + allColumns.selectList() + ` FROM automation_jobs WHERE id = ANY ($1) AND ` + rewindable + ` FOR NO KEY UPDATE SKIP LOCKED`

// LockJobsToRewind returns those of the jobs that still fire. Their shards must be locked.
func LockJobsToRewind(ctx context.Context, tx *postgres.Tx, ids []int64) (jobs []*jobdef.Job, err error) {
	batch := &pgx.Batch{}
	postgres.Collect(batch.Queue(lockRewindableJobs, ids), &jobs, allColumns.fields)

	err = tx.Send(ctx, batch)

	return jobs, err
}

const (
	// hasOccurrenceKey leaves out the scheduled runs that have been moved off their occurrence.
	hasOccurrenceKey = `origin = 'scheduled' AND scheduled_at = date_trunc('second', scheduled_at) AND ` + visible
	// What was written off may have been sent.
	neverSent = `status = 'failed' AND attempt = 0 AND NOT outcome_unknown AND error_code = ANY ($3::text[])`

	selectUnsentCodes = `
		SELECT job.id, latest.error_code FROM unnest($1::bigint[], $2::timestamptz[]) job (id, upcoming), LATERAL (
			SELECT * FROM automation_job_runs WHERE job_id = job.id AND scheduled_at <= job.upcoming AND ` + hasOccurrenceKey + `
			ORDER BY scheduled_at DESC LIMIT 1) latest
		WHERE ` + neverSent + ` AND created_at > $4`

	// The runs stay on record, a microsecond earlier.
	freeOccurrenceKeys = `
		UPDATE automation_job_runs
		SET scheduled_at = scheduled_at - interval '1 microsecond', idempotency_key = job_id || ':' ||
				to_char((scheduled_at - interval '1 microsecond') AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"'),
			error_message = concat(error_message, '; the clock has since been put back, and the job with it')
		WHERE id = ANY (ARRAY(
			SELECT unsent.id FROM unnest($1::bigint[], $2::timestamptz[]) job (id, upcoming), LATERAL (
				SELECT id FROM automation_job_runs r WHERE job_id = job.id AND scheduled_at >= job.upcoming AND ` + hasOccurrenceKey + `
					AND ` + neverSent + ` OFFSET 0) unsent))`
	// An occurrence may be given back more than once, and its earlier record then has the place.
	dropEarlierRecords = `
		DELETE FROM automation_job_runs WHERE id = ANY (ARRAY(
			SELECT moved.id FROM unnest($1::bigint[], $2::timestamptz[]) job (id, upcoming), LATERAL (
				SELECT scheduled_at FROM automation_job_runs WHERE job_id = job.id AND scheduled_at >= job.upcoming AND ` + hasOccurrenceKey + `
					AND ` + neverSent + ` OFFSET 0) unsent, LATERAL (
				SELECT id FROM automation_job_runs WHERE job_id = job.id AND scheduled_at = unsent.scheduled_at - interval '1 microsecond'
					AND origin = 'scheduled' OFFSET 0) moved))`

	rewindJobs = `
		UPDATE automation_jobs j SET next_run_at = new.upcoming, created_at = new.created_at
		FROM (SELECT unnest($1::bigint[]), unnest($2::timestamptz[]), unnest($3::timestamptz[])) new (id, upcoming, created_at)
		WHERE j.id BETWEEN new.id AND new.id`
)

func upcomingOf(jobs []*run.PostdatedJob) (ids []int64, upcoming []time.Time) {
	return list.Map(jobs, func(j *run.PostdatedJob) int64 { return j.ID }), list.Map(jobs, func(j *run.PostdatedJob) time.Time { return j.Upcoming })
}

// ReadUnsentCodes fills in each job's UnsentCode.
func ReadUnsentCodes(ctx context.Context, tx *postgres.Tx, jobs []*run.PostdatedJob, now time.Time) error {
	ids, upcoming := upcomingOf(jobs)
	codes := map[int64]string{}

	batch := &pgx.Batch{}
	postgres.CollectPairs(batch.Queue(selectUnsentCodes, ids, upcoming, run.UnsentCodes, now.Add(schedule.Slack)), codes)

	err := tx.Send(ctx, batch)

	for _, job := range jobs {
		job.UnsentCode = codes[job.ID]
	}

	return err
}

// RewindJobs points the jobs at their upcoming occurrences, and frees the keys of those to come that were never sent.
func RewindJobs(tx *postgres.Tx, jobs []*run.PostdatedJob) {
	ids, upcoming := upcomingOf(jobs)

	tx.Queue(dropEarlierRecords, ids, upcoming, run.UnsentCodes)
	tx.Queue(freeOccurrenceKeys, ids, upcoming, run.UnsentCodes)
	tx.Queue(rewindJobs, ids, upcoming, list.Map(jobs, func(j *run.PostdatedJob) time.Time { return j.CreatedAt }))
}

// RewindCreation writes what SaveRuns does not: that the runs were created no later than now.
func RewindCreation(tx *postgres.Tx, runIDs []int64, now time.Time) {
	tx.Queue(`UPDATE automation_job_runs SET created_at = $2 WHERE id = ANY ($1) AND created_at > $2`, runIDs, now)
}

// RewindLastSeen writes what SaveStates does not: that the devices were last seen no later than now.
func RewindLastSeen(tx *postgres.Tx, deviceIDs []string, now time.Time) {
	tx.Queue(`UPDATE automation_device_states SET last_seen_at = $2 WHERE id = ANY ($1) AND last_seen_at > $2`, deviceIDs, now)
}
