package store

import (
	"context"
	"strings"
	"time"

	entsql "entgo.io/ent/dialect/sql"
	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// OnlyFaults is the filter of the runs that failed through a fault. It is written out, so that any plan can use their index.
func OnlyFaults(selector *entsql.Selector) {
	selector.Where(entsql.ExprP(`r.status = 'failed' AND r.error_code <> ALL ('{` + strings.Join(run.NonFaultCodes, ",") + `}'::text[])`))
}

// An attempt in flight that has an error_code is to be the last.
const (
	goesOnInFlight = `status = 'sent' AND error_code IS NULL AND ` + visible
	notFromHold    = `NOT (safe AND hold_id IS NOT NULL)`

	selectStillFailing = `
		SELECT device_id, run_id, CASE WHEN run_id <> id THEN (SELECT command_type FROM automation_job_runs WHERE id = run_id) ELSE '' END FROM (
			SELECT failed.*, CASE WHEN last.status = 'queued' OR last.status = 'sent' AND last.error_code IS NULL THEN last.id ELSE coalesce(
				(SELECT id FROM automation_job_runs WHERE device_id = failed.device_id AND ` + goesOnInFlight + ` AND ` + notFromHold + `
					AND (attempt > 1 OR last.error_code = '` + run.CodeSuperseded + `')),
				(SELECT id FROM automation_job_runs WHERE device_id = failed.device_id AND status = 'queued' AND ` + notFromHold + `
					AND attempt > 0 LIMIT 1)) END AS run_id
			FROM (SELECT unnest($1::text[]), unnest($2::bigint[])) failed (device_id, id)
			LEFT JOIN LATERAL (SELECT id, status, error_code FROM automation_job_runs WHERE id = failed.id OFFSET 0) last ON true
			OFFSET 0) device
		WHERE run_id IS NOT NULL`
)

// Retry is the run with which a failing device is being tried again.
type Retry struct {
	DeviceID string
	RunID    int64
	// CommandType is empty if it is the run that had failed.
	CommandType string
}

// StillFailing takes devices, each with a run that has failed an attempt, and returns the retries of those that have one, by device.
func StillFailing(ctx context.Context, from Sender, deviceIDs []string, runIDs []int64) (map[string]*Retry, error) {
	retries := make(map[string]*Retry, len(deviceIDs))

	batch := postgres.IndexedBatch()
	batch.Queue(selectStillFailing, deviceIDs, runIDs).Query(func(rows pgx.Rows) error {
		return postgres.ScanEach(rows, func(r *Retry) []any { return []any{&r.DeviceID, &r.RunID, &r.CommandType} }, func(r *Retry) { retries[r.DeviceID] = r })
	})

	return retries, from.Send(ctx, batch)
}

const selectUnconfirmedStops = `
	SELECT h.id, r.device_id, r.id, r.command_type, r.command_payload, r.status, r.updated_at, r.status = 'sent' AND r.attempts IS NULL,
		coalesce(r.attempts -> -1 -> 'answer' ->> 'code', ''), coalesce(r.attempts -> -1 -> 'answer' ->> 'message', '')
	FROM unnest($1::bigint[]) h (id), LATERAL (SELECT * FROM automation_job_runs r WHERE ` + unconfirmed + ` OFFSET 0) r
	WHERE (r.attempts IS NOT NULL OR r.status = 'failed'
			OR coalesce(r.next_attempt_at, r.created_at) + r.ack_timeout_ns / 1000 * interval '1 microsecond' <= $2)
		AND r.error_code IS DISTINCT FROM '` + run.CodeCancelled + `'
		AND NOT (SELECT retired FROM automation_devices WHERE id = r.device_id)`

// UnconfirmedStop is a hold's command that was refused, or has waited for longer than its timeout.
type UnconfirmedStop struct {
	run.Stop

	HoldID, RunID int64
	DeviceID      string
	// JustSent says that it had to wait for its first attempt, which is still in flight.
	JustSent bool
	// Code and Message are those of the last attempt that has ended, if one has.
	Code, Message string
}

// UnconfirmedStops returns those of some holds.
func UnconfirmedStops(ctx context.Context, from Sender, holdIDs []int64, now time.Time) (stops []*UnconfirmedStop, err error) {
	if len(holdIDs) == 0 {
		return nil, nil
	}

	batch := postgres.IndexedBatch()
	postgres.Collect(batch.Queue(selectUnconfirmedStops, holdIDs, now), &stops, func(s *UnconfirmedStop) []any {
		return []any{
			&s.HoldID, &s.DeviceID, &s.RunID, &s.CommandType, (*[]byte)(&s.CommandPayload), (*string)(&s.Status), &s.UpdatedAt, &s.JustSent, &s.Code, &s.Message,
		}
	})

	err = from.Send(ctx, batch)

	return stops, err
}

// One that has never been seen counts from when it was registered.
const selectSilentDevices = `
	SELECT id, max_silence_ns FROM automation_devices d
	WHERE max_silence_ns > 0 AND NOT retired
		AND coalesce((SELECT last_seen_at FROM automation_device_states WHERE id = d.id), created_at)
			+ max_silence_ns / 1000 * interval '1 microsecond' <= $1`

// SilentDevices returns the devices in service that have not been seen for their max_silence, each with that in nanoseconds.
func SilentDevices(ctx context.Context, from Sender, now time.Time) (map[string]int64, error) {
	silent := map[string]int64{}

	batch := postgres.IndexedBatch()
	postgres.CollectPairs(batch.Queue(selectSilentDevices, now), silent)

	return silent, from.Send(ctx, batch)
}

const selectAwaitedDevices = `
	SELECT d.id, nullif(d.labels, '{}')
	FROM (SELECT device_id FROM automation_job_runs WHERE status = 'sent' AND ` + visible + ` UNION SELECT unnest($1::text[])) awaited (id),
		LATERAL (SELECT * FROM automation_devices WHERE id = awaited.id OFFSET 0) d
	WHERE NOT d.retired`

// AwaitedDevices returns the labels of the devices in service that have an attempt in flight, or are among some others.
func AwaitedDevices(ctx context.Context, from Sender, others []string) (map[string]map[string]string, error) {
	devices := map[string]map[string]string{}

	batch := postgres.IndexedBatch()
	postgres.CollectPairs(batch.Queue(selectAwaitedDevices, others), devices)

	return devices, from.Send(ctx, batch)
}
