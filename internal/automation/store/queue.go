package store

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// These select a device's runs through the two partial indexes, in a subquery beside a table named device.
const (
	inFlightToDevice = `FROM automation_job_runs WHERE device_id = device.id AND status = 'sent' AND ` + visible
	queueOfDevice    = `FROM automation_job_runs WHERE device_id = device.id AND status = 'queued'`
)

// ErrTooManyRows says that a read reached its limit. Ask again for fewer devices.
var ErrTooManyRows = errors.New("these devices have too many rows for one batch")

// Queues reads the part of some devices' queues that one rule could touch. Their shards must be locked.
type Queues struct {
	Tx *postgres.Tx
	// Limit is $1 of each statement. A read that reaches it returns ErrTooManyRows.
	Limit int
	// Skip is $2: the runs that the table shows as queued, but that the transaction has ended or deals with itself.
	Skip []int64
}

const selectDisplacedRuns = selectRuns + `(ARRAY(
	SELECT displaced.id FROM unnest($3::text[], $4::bigint[], $5::int[]) device (id, job_id, room), LATERAL (
		SELECT id FROM (SELECT id, job_id, attempt, limit_wait, scheduled_at ` + queueOfDevice + ` AND origin = 'scheduled' OFFSET 0) queued
		WHERE job_id = device.job_id AND (attempt = 0 OR limit_wait IS NOT NULL) AND id NOT IN (SELECT unnest($2::bigint[]))
		ORDER BY scheduled_at DESC OFFSET device.room) displaced
	LIMIT $1))`

// Displaced returns the runs in each job's backlog, less the newest that it has room for. It repeats run/backlog.go.
func (q Queues) Displaced(ctx context.Context, rooms []run.Room) ([]*run.Run, error) {
	return q.read(ctx, selectDisplacedRuns,
		list.Map(rooms, func(room run.Room) string { return room.DeviceID }),
		list.Map(rooms, func(room run.Room) int64 { return room.JobID }),
		list.Map(rooms, func(room run.Room) int { return room.Size }))
}

const selectBestRuns = selectRuns + `(ARRAY(
	SELECT best.id FROM unnest($3::text[]) device (id), LATERAL (
		SELECT id ` + queueOfDevice + ` AND id NOT IN (SELECT unnest($2::bigint[]))
			AND coalesce(next_attempt_at <= $4, true) AND coalesce(send_by > $4, true) AND (limit_wait ? 'since') IS NOT TRUE
		ORDER BY origin, priority, safe DESC, scheduled_at, job_id LIMIT 1) best
	LIMIT $1))`

// Best returns each device's first run in rank that is free to go. It repeats run/order.go and run/expiry.go.
func (q Queues) Best(ctx context.Context, deviceIDs []string, now time.Time) ([]*run.Run, error) {
	return q.read(ctx, selectBestRuns, deviceIDs, now)
}

const selectOlderRuns = selectRuns + `(ARRAY(
	SELECT older.id FROM unnest($3::text[], $4::text[], $5::timestamptz[]) device (id, command_type, instant), LATERAL (
		SELECT id ` + queueOfDevice + ` AND id NOT IN (SELECT unnest($2::bigint[])) AND command_type = device.command_type
			AND scheduled_at <= device.instant AND (scheduled_at < device.instant OR attempt > 0)
		OFFSET 0) older
	LIMIT $1))`

// Supersedable returns the waiting runs that the given ones supersede or stop if their payloads match. It repeats
// run/supersede.go.
func (q Queues) Supersedable(ctx context.Context, sent []*run.Run, types jobdef.CommandTypes) ([]*run.Run, error) {
	var (
		deviceIDs, olderTypes []string
		instants              []time.Time
	)

	for _, r := range sent {
		for _, olderType := range types.Undone(r.CommandType) {
			deviceIDs, olderTypes, instants = append(deviceIDs, r.DeviceID), append(olderTypes, olderType), append(instants, r.ScheduledAt)
		}
	}

	if len(deviceIDs) == 0 {
		return nil, nil
	}

	return q.read(ctx, selectOlderRuns, deviceIDs, olderTypes, instants)
}

// OFFSET 0 keeps the planner from the index of all such runs.
const selectHoldCommands = selectRuns + `(ARRAY(
	SELECT queued.id FROM unnest($3::text[]) device (id), LATERAL (
		SELECT id, safe, hold_id ` + queueOfDevice + ` AND origin = 'manual' AND priority BETWEEN $4 AND $5 OFFSET 0) queued
	WHERE safe AND hold_id IS NOT NULL AND queued.id NOT IN (SELECT unnest($2::bigint[]))
	LIMIT $1))`

// HoldCommands returns the devices' waiting runs that are the commands of holds.
func (q Queues) HoldCommands(ctx context.Context, deviceIDs []string) ([]*run.Run, error) {
	if len(deviceIDs) == 0 {
		return nil, nil
	}

	return q.read(ctx, selectHoldCommands, deviceIDs, run.HoldPriority, run.LaterHoldPriority)
}

const selectSafeRuns = selectRuns + `(ARRAY(
	SELECT queued.id FROM unnest($3::text[]) device (id), LATERAL (
		SELECT id ` + queueOfDevice + ` AND safe AND id NOT IN (SELECT unnest($2::bigint[])) OFFSET 0) queued
	LIMIT $1))`

// Safe returns all of the devices' waiting safe runs.
func (q Queues) Safe(ctx context.Context, deviceIDs []string) ([]*run.Run, error) {
	if len(deviceIDs) == 0 {
		return nil, nil
	}

	return q.read(ctx, selectSafeRuns, deviceIDs)
}

func (q Queues) read(ctx context.Context, statement string, args ...any) ([]*run.Run, error) {
	var runs []*run.Run

	batch := &pgx.Batch{}
	postgres.Collect(batch.Queue(statement, append([]any{q.Limit, notNil(q.Skip)}, args...)...), &runs, runFields)

	if err := q.Tx.Send(ctx, batch); err != nil {
		return nil, err
	}

	if len(runs) == q.Limit {
		return nil, ErrTooManyRows
	}

	return runs, nil
}
