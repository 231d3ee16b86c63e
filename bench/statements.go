package main

import (
	"context"
	"fmt"
	"time"
)

// All that the measures know of Dakik's tables and River's is in this file.
// Only awaitNoneInFlight and awaitEnd run while a clock does.

const (
	jobsTable  = "automation_jobs"
	riverTable = "river_job"
)

// growingTables are those that a dispatch reads or writes, and that grow with the fleet.
var growingTables = []string{jobsTable, "automation_job_runs", "events"}

// adopt records a copy's own identity in it. A server would otherwise take it for a restored backup, and stop everything.
// An old baseline has no such record.
func (d *database) adopt(ctx context.Context) error {
	return d.run(ctx, `DO $$ BEGIN
		IF to_regclass('database_state') IS NOT NULL THEN UPDATE database_state SET identity = database_identity(); END IF;
	END $$`)
}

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

// labelWells puts the devices from the number first on a farm, and deals them out to that many wells.
func (d *database) labelWells(ctx context.Context, farm string, first, wells int) error {
	_, err := d.Exec(ctx, `UPDATE automation_devices SET labels = jsonb_build_object('farm', $1::text, 'well', (right(id, 7)::int % $3)::text)
		WHERE id >= $2`, farm, deviceName(first), wells)

	return err
}

// shortenWaterings gives a duration to the jobs in the wells from the number first.
func (d *database) shortenWaterings(ctx context.Context, first int, duration time.Duration) error {
	_, err := d.Exec(ctx, `UPDATE automation_jobs SET command_payload = jsonb_build_object('duration_sec', $2::int)
		WHERE device_id IN (SELECT id FROM automation_devices WHERE (labels ->> 'well')::int >= $1)`, first, int(duration.Seconds()))

	return err
}

// awaitWaiters returns once that many runs stand in lines.
func (d *database) awaitWaiters(ctx context.Context, count int) error {
	return d.await(ctx, 200*time.Millisecond, fmt.Sprint("SELECT count(DISTINCT run_id) = ", count, " FROM automation_limit_waiters"))
}

// copyJobs gives each device that many more jobs like its first. Copy n of a job has the id n*devices higher.
func (d *database) copyJobs(ctx context.Context, devices, copies int) error {
	return d.copyRows(ctx, jobsTable, copies, map[string]string{"id": fmt.Sprint("id + copy * ", devices)})
}

// copyRuns repeats every run on each of that many earlier days.
func (d *database) copyRuns(ctx context.Context, days int) error {
	const earlier = "(scheduled_at - copy * interval '24 hours')"

	return d.copyRows(ctx, "automation_job_runs", days, map[string]string{
		"scheduled_at": earlier,
		"idempotency_key": `job_id || ':' ||
			replace(to_char(` + earlier + ` AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"'), '.000000', '')`,
	})
}

// awaitRuns returns once there are that many runs.
func (d *database) awaitRuns(ctx context.Context, count int) error {
	return d.await(ctx, time.Second, fmt.Sprint("SELECT count(*) >= ", count, " FROM automation_job_runs"))
}

// awaitNoneInFlight returns once every command has its result on record. It asks the index of the device locks
// for its first entry, which costs little however often it is done.
func (d *database) awaitNoneInFlight(ctx context.Context) error {
	return d.await(ctx, 20*time.Millisecond,
		`SELECT (SELECT device_id FROM automation_job_runs WHERE status = 'sent' ORDER BY device_id LIMIT 1) IS NULL`,
		`SELECT set_config('enable_seqscan', 'off', true), set_config('enable_sort', 'off', true)`)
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

// awaitEnd returns once an execution is no longer running.
func (d *database) awaitEnd(ctx context.Context, id int64) error {
	return d.await(ctx, 20*time.Millisecond, fmt.Sprint("SELECT status <> 'running' FROM workflow_executions WHERE id = ", id))
}

// moveExecutions makes every execution that much older.
func (d *database) moveExecutions(ctx context.Context, back time.Duration) error {
	_, err := d.Exec(ctx, `UPDATE workflow_executions SET created_at = created_at - $1::interval, ended_at = ended_at - $1::interval`, back)

	return err
}

// copyBillings repeats that many billings, with their transitions. Each copy has the next ids, keys and start, and its
// children are of version 2.
func (d *database) copyBillings(ctx context.Context, billings, copies int) error {
	ids := fmt.Sprint(" + copy * ", billings*billingSize)
	later := fmt.Sprintf(" + copy * interval '%.0f seconds'", float64(billings)*billingEvery.Seconds())

	err := d.copyRows(ctx, "workflow_executions", copies, map[string]string{
		"id": "id" + ids, "parent_id": "parent_id" + ids, "created_at": "created_at" + later, "ended_at": "ended_at" + later,
		"version": "CASE WHEN parent_id IS NULL THEN 1 ELSE 2 END",
		"key":     fmt.Sprintf("split_part(key, '/', 1) || '/' || split_part(key, '/', 2)::int + copy * %d", billings),
	})
	if err != nil {
		return err
	}

	return d.copyRows(ctx, "workflow_transitions", copies, map[string]string{"execution_id": "execution_id" + ids})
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

// copyRiverJobs repeats every job on each of that many earlier days. They keep the time at which they were
// completed, or River would begin to delete them during a burst.
func (d *database) copyRiverJobs(ctx context.Context, days int) error {
	return d.copyRows(ctx, riverTable, days, map[string]string{
		"scheduled_at": "scheduled_at - copy * interval '24 hours'",
		"unique_key":   "sha256(unique_key || int4send(copy))",
	})
}

// verifyRiverJobs fails unless there are that many jobs, each completed at its first attempt.
func (d *database) verifyRiverJobs(ctx context.Context, count int) error {
	var completed, found int

	err := d.QueryRow(ctx, `SELECT count(*) FILTER (WHERE state = 'completed' AND attempt = 1), count(*) FROM river_job`).
		Scan(&completed, &found)

	if err == nil && (completed != count || found != count) {
		return fmt.Errorf("%d of River's %d jobs are completed, and it should be all of %d", completed, found, count)
	}

	return err
}
