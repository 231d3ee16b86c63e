package automation

import (
	"context"
	"encoding/json"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// save writes the runs that have changed and the jobs that have moved on, in one round trip, and logs their events.
func (s *Service) save(ctx context.Context, tx *postgres.Tx, jobs []*dueJob, runs []*run, now time.Time) error {
	jobs = list.Filter(jobs, func(j *dueJob) bool { return j.advanced })
	runs = list.Filter(runs, func(r *run) bool { return r.changed })
	opened := list.Filter(runs, func(r *run) bool { return r.ID == 0 })

	batch := &pgx.Batch{}

	// The device lock is checked row by row, so it must be given up before it is taken.
	queueUpdate(batch, list.Filter(runs, func(r *run) bool { return r.ID != 0 && !r.inFlight() }))
	queueUpdate(batch, list.Filter(runs, func(r *run) bool { return r.ID != 0 && r.inFlight() }))
	ids := queueInsert(batch, opened)
	queueAdvance(batch, jobs)

	if batch.Len() == 0 {
		return nil
	}

	if err := tx.Send(ctx, batch); err != nil {
		return err
	}

	for _, r := range opened {
		r.ID = ids[r.IdempotencyKey]
	}

	tx.AfterCommit(func() { s.meter.recordChanges(jobs, opened, runs, s.now()) })

	return announce(ctx, tx, runs, now)
}

// saveForLeader is save for a caller's transaction, which sends nothing: it hands the devices that it changed, and
// that have a run waiting, to the leader.
func (s *Service) saveForLeader(ctx context.Context, tx *postgres.Tx, jobs []*dueJob, runs []*run, now time.Time) error {
	devices := list.Map(list.Filter(runs, func(r *run) bool { return r.changed }), func(r *run) string { return r.DeviceID })

	if err := s.save(ctx, tx, jobs, runs, now); err != nil || len(devices) == 0 {
		return err
	}

	var shards []int16

	batch := &pgx.Batch{}
	postgres.CollectColumn(batch.Queue(handOverDevices, list.Distinct(devices), atOnce, now), &shards)

	if err := tx.Send(ctx, batch); err != nil {
		return err
	}

	for _, shard := range shards {
		tx.Notify(Topic(shard))
	}

	return nil
}

func queueUpdate(batch *pgx.Batch, runs []*run) {
	if len(runs) > 0 {
		batch.Queue(updateRuns, append(stateOf(runs), list.Map(runs, func(r *run) int64 { return r.ID }))...)
	}
}

// queueInsert returns the map in which the new runs' ids will be, by key.
func queueInsert(batch *pgx.Batch, runs []*run) map[string]int64 {
	if len(runs) == 0 {
		return nil
	}

	ids := make(map[string]int64, len(runs))

	collectPairs(batch.Queue(insertRuns, append(stateOf(runs),
		list.Map(runs, func(r *run) int64 { return r.JobID }),
		list.Map(runs, func(r *run) time.Time { return r.ScheduledAt }),
		list.Map(runs, func(r *run) string { return r.IdempotencyKey }),
		list.Map(runs, func(r *run) string { return r.TraceID }),
		list.Map(runs, func(r *run) string { return string(r.Origin) }),
		list.Map(runs, func(r *run) *time.Time { return r.SendBy }),
	)...), ids)

	return ids
}

func queueAdvance(batch *pgx.Batch, jobs []*dueJob) {
	if len(jobs) > 0 {
		batch.Queue(advanceJobs,
			list.Map(jobs, func(j *dueJob) int64 { return j.ID }),
			list.Map(jobs, func(j *dueJob) *time.Time { return j.NextRunAt }),
			list.Map(jobs, func(j *dueJob) *time.Time { return j.LastRunAt }))
	}
}

// stateOf returns the arguments for stateColumns.
func stateOf(runs []*run) []any {
	return []any{
		list.Map(runs, func(r *run) string { return string(r.TriggerType) }),
		list.Map(runs, func(r *run) string { return string(r.Status) }),
		list.Map(runs, func(r *run) int32 { return r.Attempt }),
		list.Map(runs, attemptsJSON),
		list.Map(runs, func(r *run) *time.Time { return r.SentAt }),
		list.Map(runs, func(r *run) *time.Time { return r.NextAttemptAt }),
		list.Map(runs, func(r *run) *time.Time { return r.WakeAt }),
		list.Map(runs, func(r *run) string { return r.ErrorCode }),
		list.Map(runs, func(r *run) string { return r.ErrorMessage }),
		list.Map(runs, func(r *run) bool { return r.OutcomeUnknown }),
		list.Map(runs, func(r *run) int64 { return r.MissedCount }),
		list.Map(runs, func(r *run) time.Time { return r.UpdatedAt }),
	}
}

func attemptsJSON(r *run) string {
	if len(r.Attempts) == 0 {
		return ""
	}

	text, _ := json.Marshal(r.Attempts) // Strings and readings of the clock always encode.

	return string(text)
}
