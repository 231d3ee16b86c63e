package main

import (
	"context"
	"fmt"
	"time"
)

// All that the measures know of Dakik's tables and River's is in this file.
// Only awaitNoneInFlight, awaitAllEnded and awaitEnd run while a clock does.

const (
	jobsTable  = "automation_jobs"
	runsTable  = "automation_job_runs"
	riverTable = "river_job"
)

// growingTables are those that a dispatch reads or writes, and that grow with the fleet.
var growingTables = []string{jobsTable, runsTable, "events"}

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
	return d.copyRows(ctx, runsTable, days, scheduledEarlier(24))
}

// copyUsage is copyRuns for what the runs have used. The copies' ids are negative, so that no later run has one of them.
func (d *database) copyUsage(ctx context.Context, days int) error {
	const earlier = " - copy * interval '24 hours'"

	return d.copyRows(ctx, "automation_usage", days, map[string]string{
		"id": "id - copy * (SELECT max(id) + 1 FROM automation_usage)", "started_at": "started_at" + earlier, "ends_at": "ends_at" + earlier,
	})
}

// copyRunsWithoutFaults repeats the runs of that many hours in the hours before. Holds have ended every other copy, and the rest are acked.
func (d *database) copyRunsWithoutFaults(ctx context.Context, hours, copies int) error {
	changes := scheduledEarlier(hours)
	changes["status"] = "CASE WHEN copy % 2 = 0 THEN 'acked' ELSE 'failed' END"
	changes["error_code"] = "CASE WHEN copy % 2 = 1 THEN 'ON_HOLD' END"

	return d.copyRows(ctx, runsTable, copies, changes)
}

// scheduledEarlier are the changes that put each copy of a run that many hours before the last.
func scheduledEarlier(hours int) map[string]string {
	earlier := fmt.Sprintf("(scheduled_at - copy * interval '%d hours')", hours)

	return map[string]string{
		"scheduled_at": earlier,
		"idempotency_key": `job_id || ':' ||
			replace(to_char(` + earlier + ` AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"'), '.000000', '')`,
	}
}

// awaitJobsAdvanced returns once no job is due. After a prepared burst, that is later than the last command.
func (d *database) awaitJobsAdvanced(ctx context.Context) error {
	return d.await(ctx, 200*time.Millisecond, "SELECT NOT EXISTS (SELECT FROM automation_jobs WHERE next_run_at <= now())")
}

// countRuns counts those that are only prepared too.
func (d *database) countRuns(ctx context.Context) (count int, err error) {
	err = d.QueryRow(ctx, "SELECT count(*) FROM automation_job_runs").Scan(&count)

	return count, err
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
		byIndex)
}

const byIndex = `SELECT set_config('enable_seqscan', 'off', true), set_config('enable_sort', 'off', true)`

// retryOnce gives every job that timeout and one retry.
func (d *database) retryOnce(ctx context.Context, timeout, delay time.Duration) error {
	_, err := d.Exec(ctx, `UPDATE automation_jobs SET ack_timeout_ns = $1, retry = jsonb_build_object('delays_ns', ARRAY[$2::bigint])`,
		timeout.Nanoseconds(), delay.Nanoseconds())
	if err != nil {
		return err
	}

	return d.run(ctx, "VACUUM "+jobsTable)
}

// awaitAllEnded returns once no run is open and no job is due. It reads on only if the cheaper index is empty.
func (d *database) awaitAllEnded(ctx context.Context) error {
	return d.await(ctx, 500*time.Millisecond, `SELECT
		(SELECT device_id FROM automation_job_runs WHERE status = 'sent' ORDER BY device_id LIMIT 1) IS NULL AND
		(SELECT device_id FROM automation_job_runs WHERE status = 'queued' ORDER BY device_id LIMIT 1) IS NULL AND
		NOT EXISTS (SELECT FROM automation_jobs WHERE next_run_at <= now())`, byIndex)
}

// readStorm fails unless that many runs have timed out twice and failed.
func (d *database) readStorm(ctx context.Context, runs int) (marks stormMarks, err error) {
	var lost int

	err = d.QueryRow(ctx, `
		SELECT count(*), min(timed_out_at), max(timed_out_at), max(sent_at), max(updated_at)
		FROM automation_job_runs, CAST(attempts -> 0 -> 'answer' ->> 'at' AS timestamptz) timed_out_at
		WHERE status = 'failed' AND error_code = 'ACK_TIMEOUT' AND attempt = 2`).
		Scan(&lost, &marks.firstTimeout, &marks.lastTimeout, &marks.lastRetry, &marks.lastEnding)

	if err == nil && lost != runs {
		err = fmt.Errorf("%d runs have timed out twice, and it should be %d", lost, runs)
	}

	return marks, err
}

// awaitReportsTaken returns once the alerts have all that was reported.
func (d *database) awaitReportsTaken(ctx context.Context) error {
	return d.await(ctx, 200*time.Millisecond, "SELECT NOT EXISTS (SELECT FROM alert_reports)")
}

// addAlertItems gives half of the items to the open alert of lost runs, which it returns, and the rest to resolved ones of 100 each.
func (d *database) addAlertItems(ctx context.Context, count int) (open int64, err error) {
	err = d.QueryRow(ctx, `
		WITH grown AS (
			UPDATE alerts SET open_count = open_count + $1, total_count = total_count + $1 WHERE cause = 'run_lost' RETURNING *
		), resolved AS (
			INSERT INTO alerts (cause, arguments, revision, total_count, example_ids, opened_at, resolved_at)
			SELECT cause, arguments, revision + 1, 100, example_ids, opened_at, now() FROM grown, generate_series(1, $1 / 100) RETURNING *
		), added AS (
			INSERT INTO alert_items (alert_id, key, name, device_id, record_id, error_code, detail, opened_at, opened_revision, resolved_at, resolved_revision)
			SELECT id, 'copy-' || n, '', $2, n, 'DRY', 'PUMP_START', opened_at, 1, resolved_at, CASE WHEN resolved_at IS NOT NULL THEN revision END
			FROM (SELECT *, $1 AS items FROM grown UNION ALL SELECT *, 100 FROM resolved) alert, generate_series(1, items) n
		)
		SELECT id FROM grown`, count/2, deviceName(0)).Scan(&open)

	return open, err
}

// addAuditEntries repeats the first entry.
func (d *database) addAuditEntries(ctx context.Context, count int) error {
	_, err := d.Exec(ctx, `INSERT INTO audit_entries (actor_id, actor, action, resource, created_at)
		SELECT actor_id, actor, action, resource, created_at FROM (SELECT * FROM audit_entries ORDER BY id LIMIT 1) first, generate_series(1, $1)`, count)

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
