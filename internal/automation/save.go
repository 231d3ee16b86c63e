package automation

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// save writes the runs that have changed and the jobs that have moved on, and logs their events. Only new runs, which
// need their ids, cost a round trip.
func (s *Service) save(ctx context.Context, tx *postgres.Tx, jobs []*dueJob, runs []*run, now time.Time) error {
	jobs = list.Filter(jobs, func(j *dueJob) bool { return j.advanced })
	runs = list.Filter(runs, func(r *run) bool { return r.changed })
	opened := list.Filter(runs, func(r *run) bool { return r.ID == 0 })

	// The device lock is checked row by row, so it must be given up before it is taken.
	queueUpdate(tx, list.Filter(runs, func(r *run) bool { return r.ID != 0 && !r.inFlight() }))
	queueUpdate(tx, list.Filter(runs, func(r *run) bool { return r.ID != 0 && r.inFlight() }))

	if err := insert(ctx, tx, opened); err != nil {
		return err
	}

	queueAdvance(tx, jobs)
	tx.AfterCommit(func() { s.meter.recordChanges(jobs, opened, runs, s.now()) })

	return s.announce(tx, runs, now)
}

// saveForLeader is save for a caller's transaction, which sends nothing: it hands the devices that it changed, and
// that have a run waiting, to the leader.
func (s *Service) saveForLeader(ctx context.Context, tx *postgres.Tx, jobs []*dueJob, runs []*run, now time.Time) error {
	// A new run can be woken as it is inserted. The other devices take a statement.
	woken, shards := map[string]bool{}, map[int16]bool{}

	for _, r := range runs {
		if r.ID == 0 && r.waiting() && !woken[r.DeviceID] {
			r.WakeAt, woken[r.DeviceID], shards[shardOf(r.DeviceID)] = &atOnce, true, true
		}
	}

	others := list.Filter(runs, func(r *run) bool { return r.changed && !woken[r.DeviceID] })

	if err := s.save(ctx, tx, jobs, runs, now); err != nil {
		return err
	}

	for shard := range shards {
		tx.Notify(Topic(shard))
	}

	if len(others) > 0 {
		tx.Queue(handOverDevices, list.Distinct(list.Map(others, func(r *run) string { return r.DeviceID })), atOnce, now)
	}

	return nil
}

func queueUpdate(tx *postgres.Tx, runs []*run) {
	if len(runs) > 0 {
		tx.Queue(updateRuns, append(stateOf(runs), postgres.Array(runs, func(r *run) int64 { return r.ID }))...)
	}
}

// insert gives the runs their ids.
func insert(ctx context.Context, tx *postgres.Tx, runs []*run) error {
	if len(runs) == 0 {
		return nil
	}

	ids := make(map[string]int64, len(runs))

	batch := &pgx.Batch{}
	postgres.CollectPairs(batch.Queue(insertRuns, append(stateOf(runs),
		postgres.Array(runs, func(r *run) int64 { return r.JobID }),
		postgres.Array(runs, func(r *run) pgtype.Timestamptz { return postgres.Instant(&r.ScheduledAt) }),
		postgres.Array(runs, func(r *run) string { return r.IdempotencyKey }),
		postgres.Array(runs, func(r *run) string { return r.TraceID }),
		postgres.Array(runs, func(r *run) string { return string(r.Origin) }),
		postgres.Array(runs, func(r *run) pgtype.Timestamptz { return postgres.Instant(r.SendBy) }),
	)...), ids)

	err := tx.Send(ctx, batch)

	for _, r := range runs {
		r.ID = ids[r.IdempotencyKey]
	}

	return err
}

func queueAdvance(tx *postgres.Tx, jobs []*dueJob) {
	if len(jobs) > 0 {
		tx.Queue(advanceJobs,
			postgres.Array(jobs, func(j *dueJob) int64 { return j.ID }),
			postgres.Array(jobs, func(j *dueJob) pgtype.Timestamptz { return postgres.Instant(j.NextRunAt) }),
			postgres.Array(jobs, func(j *dueJob) pgtype.Timestamptz { return postgres.Instant(j.LastRunAt) }))
	}
}

// stateOf returns the arguments for stateColumns.
func stateOf(runs []*run) []any {
	return []any{
		postgres.Array(runs, func(r *run) string { return string(r.TriggerType) }),
		postgres.Array(runs, func(r *run) string { return string(r.Status) }),
		postgres.Array(runs, func(r *run) int32 { return r.Attempt }),
		postgres.Array(runs, attemptsJSON),
		postgres.Array(runs, func(r *run) pgtype.Timestamptz { return postgres.Instant(r.SentAt) }),
		postgres.Array(runs, func(r *run) pgtype.Timestamptz { return postgres.Instant(r.NextAttemptAt) }),
		postgres.Array(runs, func(r *run) pgtype.Timestamptz { return postgres.Instant(r.WakeAt) }),
		postgres.Array(runs, func(r *run) string { return r.ErrorCode }),
		postgres.Array(runs, func(r *run) string { return r.ErrorMessage }),
		postgres.Array(runs, func(r *run) bool { return r.OutcomeUnknown }),
		postgres.Array(runs, func(r *run) int64 { return r.MissedCount }),
		postgres.Array(runs, func(r *run) pgtype.Timestamptz { return postgres.Instant(&r.UpdatedAt) }),
	}
}

func attemptsJSON(r *run) string {
	if len(r.Attempts) == 0 {
		return ""
	}

	return convert.JSONText(r.Attempts)
}
