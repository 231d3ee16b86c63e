package main

import (
	"context"
	"fmt"
	"time"
)

// All that the measures know of Dakik's tables and River's is in this file. None of it runs while a clock does.

const (
	jobsTable  = "automation_jobs"
	runsTable  = "automation_job_runs"
	riverTable = "river_job"
)

// moveJobs gives the jobs with ids from first to last a daily cron expression that fires at the instant, and wakes
// the server as UpdateJob would.
func (d *database) moveJobs(ctx context.Context, first, last int, instant time.Time) error {
	_, err := d.Exec(ctx, `
		WITH moved AS (
			UPDATE automation_jobs SET schedule_expr = $3, next_run_at = $4 WHERE id BETWEEN $1 AND $2 RETURNING shard)
		SELECT pg_notify('dakik', 'dispatch/' || shard) FROM moved GROUP BY shard`,
		first, last, instant.UTC().Format("5 4 15 * * *"), instant)

	return err
}

// verifyRuns fails unless that many runs are acked, and that many others are not.
func (d *database) verifyRuns(ctx context.Context, acked, others int) error {
	var foundAcked, found int

	err := d.QueryRow(ctx, `SELECT count(*) FILTER (WHERE status = 'acked'), count(*) FROM automation_job_runs`).
		Scan(&foundAcked, &found)

	if err == nil && (foundAcked != acked || found != acked+others) {
		return fmt.Errorf("%d of %d runs are acked, and it should be %d of %d", foundAcked, found, acked, acked+others)
	}

	return err
}

// moveRiverJobs points the scheduled jobs at the instant, and does what River's scheduler would do before it.
//
// That scheduler runs every 5 s, and makes available what is due within the next 5 s. A job is then fetched once its
// scheduled_at has come. With a large burst the scheduler may still be at work by then, depending on where its tick
// falls. Doing its work beforehand gives River its best case every time.
func (d *database) moveRiverJobs(ctx context.Context, instant time.Time) error {
	_, err := d.Exec(ctx, `UPDATE river_job SET state = 'available', scheduled_at = $1 WHERE state = 'scheduled'`, instant)

	return err
}

// verifyRiverJobs fails unless there are that many jobs, each completed at its first attempt.
func (d *database) verifyRiverJobs(ctx context.Context, count int) error {
	var completed, found int

	err := d.QueryRow(ctx, `SELECT count(*) FILTER (WHERE state = 'completed' AND attempt = 1), count(*) FROM river_job`).
		Scan(&completed, &found)

	if err == nil && (completed != count || found != count) {
		return fmt.Errorf("River has completed %d of %d jobs, and it should be all of %d", completed, found, count)
	}

	return err
}
