package store

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

const selectRunsInFlight = `SELECT device_id, id FROM automation_job_runs WHERE status = 'sent' AND device_id = ANY ($1) AND ` + visible

// RunsInFlight maps each of the devices that is busy to the id of its run.
func RunsInFlight(ctx context.Context, from Sender, deviceIDs []string) (map[string]int64, error) {
	inFlight := map[string]int64{}

	batch := postgres.IndexedBatch()
	postgres.CollectPairs(batch.Queue(selectRunsInFlight, deviceIDs), inFlight)

	return inFlight, from.Send(ctx, batch)
}

// One statement, so that the attempts are exactly those in flight at that position of the log.
const selectAttemptsInFlight = `
	SELECT (SELECT head FROM event_log), array_agg(id), array_agg(attempt)
	FROM automation_job_runs WHERE status = 'sent' AND ` + visible

// Snapshot is the attempts that were in flight at one position of the event log.
type Snapshot struct {
	Cursor int64
	// Attempts has the attempt of each of RunIDs.
	RunIDs   []int64
	Attempts []int32
}

// SnapshotAttempts covers the devices, or all if none is named.
func SnapshotAttempts(ctx context.Context, from Sender, deviceIDs []string) (snapshot Snapshot, err error) {
	statement, args := selectAttemptsInFlight, []any{}
	if len(deviceIDs) > 0 {
		statement, args = statement+" AND device_id = ANY ($1)", []any{deviceIDs}
	}

	batch := postgres.IndexedBatch()
	postgres.CollectRow(batch.Queue(statement, args...), &snapshot.Cursor, &snapshot.RunIDs, &snapshot.Attempts)

	err = from.Send(ctx, batch)

	return snapshot, err
}

// OFFSET 0 keeps the planner from the index of all such runs. A hold's command to a retired device is left out, and so are
// the unsafe runs that a hold is sure to stop once it has reached their devices. That is free while no hold has devices to reach.
const selectSentRuns = `
	SELECT id, attempt, attempts, sent_at, ack_timeout_ns, send_by, coalesce(error_code, '')
	FROM (
		SELECT id, device_id, safe, hold_id, status, attempt, attempts, sent_at, ack_timeout_ns, send_by, error_code
		FROM automation_job_runs WHERE id = ANY ($1) OFFSET 0) named
	WHERE status = 'sent' AND (hold_id IS NULL OR (SELECT retired FROM automation_devices WHERE id = named.device_id) IS NOT TRUE)
		AND (safe OR NOT EXISTS (SELECT FROM automation_hold_batches) OR device_id NOT IN (
		SELECT jsonb_array_elements_text(device_ids) FROM automation_hold_batches batch
		WHERE (SELECT stop OR command_type <> '' OR coalesce(labels, '{}') IN ('{}', 'null') FROM automation_holds WHERE id = batch.hold_id)))`

// EachSentRun lends take those of the runs that are in flight and not about to be held, with only the fields that
// StillWanted needs.
func EachSentRun(ctx context.Context, from Sender, ids []int64, take func(*run.Run)) error {
	r := &run.Run{Status: run.Sent}
	fields := []any{&r.ID, &r.Attempt, &r.Attempts, &r.SentAt, (*int64)(&r.AckTimeout), &r.SendBy, &r.ErrorCode}

	batch := postgres.IndexedBatch()
	lendEach(batch.Queue(selectSentRuns, ids), r, fields, func() { take(r) })

	return from.Send(ctx, batch)
}

// Both find the runs of some replies, each with its reply's place, which counts from 1.
const (
	selectRepliedRuns = `
		SELECT reply.place, r.id, coalesce((SELECT address FROM automation_devices WHERE id = r.device_id), r.device_id),
			r.scheduled_at, r.attempt, r.attempts, r.sent_at
		FROM `
	repliedRun = `LATERAL (SELECT id, device_id, scheduled_at, attempt, attempts, sent_at FROM automation_job_runs WHERE ` + visible + ` AND `

	selectRepliedRunsByKey = selectRepliedRuns + `
		unnest($1::bigint[], $2::timestamptz[]) WITH ORDINALITY reply (job_id, scheduled_at, place),
		` + repliedRun + `job_id = reply.job_id AND scheduled_at = reply.scheduled_at AND reply.job_id > 0 OFFSET 0) r`
	selectRepliedRunsByID = selectRepliedRuns + `
		unnest($1::bigint[]) WITH ORDINALITY reply (id, place),
		` + repliedRun + `id = reply.id AND reply.id > 0 OFFSET 0) r`
)

// RunRef names a run by its ID, or else by its job and instant.
type RunRef struct {
	ID, JobID   int64
	ScheduledAt time.Time
}

// EachRepliedRun lends take each of the runs that exists, with the index of its reference. The run has only its id,
// its device's address, its instant and its attempts.
func EachRepliedRun(ctx context.Context, from Sender, refs []RunRef, take func(index int, r *run.Run)) error {
	var place int

	r := &run.Run{}
	fields, lend := []any{&place, &r.ID, &r.Address, &r.ScheduledAt, &r.Attempt, &r.Attempts, &r.SentAt}, func() { take(place-1, r) }

	batch := postgres.IndexedBatch()

	if slices.ContainsFunc(refs, func(ref RunRef) bool { return ref.ID == 0 }) {
		lendEach(batch.Queue(selectRepliedRunsByKey,
			list.Map(refs, func(ref RunRef) int64 { return ref.JobID }),
			list.Map(refs, func(ref RunRef) time.Time { return ref.ScheduledAt })), r, fields, lend)
	}

	if slices.ContainsFunc(refs, func(ref RunRef) bool { return ref.ID != 0 }) {
		lendEach(batch.Queue(selectRepliedRunsByID, list.Map(refs, func(ref RunRef) int64 { return ref.ID })), r, fields, lend)
	}

	return from.Send(ctx, batch)
}

// lendEach scans every row into the same run, and calls lend in between.
func lendEach(query *pgx.QueuedQuery, r *run.Run, fields []any, lend func()) {
	query.Query(func(rows pgx.Rows) error {
		_, err := pgx.ForEachRow(rows, fields, func() error {
			lend()

			r.Attempts = nil // Or the next row's JSON would be decoded over this one's.

			return nil
		})

		return err
	})
}
