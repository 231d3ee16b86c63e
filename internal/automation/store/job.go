package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/job"
	"github.com/dakik-dev/dakik/ent/predicate"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/scope"
	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// ErrJobChanged says that somebody else has changed or deleted a job since the transaction read it.
var ErrJobChanged = errors.New("a job has changed since it was read")

var selectJobsByID = `SELECT ` + allColumns.selectList() + ` FROM automation_jobs WHERE id = ANY ($1) AND deleted_at IS NULL`

// GetJob returns a job, unless it has been deleted.
func GetJob(ctx context.Context, from Sender, id int64) (*jobdef.Job, error) {
	jobs, err := LoadJobs(ctx, from, []int64{id})
	if errors.Is(err, ErrJobChanged) {
		return nil, apierror.NotFound("job", id)
	}

	return jobs[id], err
}

// LoadJobs returns the jobs by id, or ErrJobChanged if one of them is gone.
func LoadJobs(ctx context.Context, from Sender, ids []int64) (map[int64]*jobdef.Job, error) {
	var jobs []*jobdef.Job

	batch := &pgx.Batch{}
	postgres.Collect(batch.Queue(selectJobsByID, ids), &jobs, allColumns.fields)

	err := from.Send(ctx, batch)
	if err == nil && len(jobs) < len(ids) {
		err = ErrJobChanged
	}

	return jobdef.ByID(jobs), err
}

// ListJobs returns the oldest jobs that pass the filters and have not been deleted.
func ListJobs(ctx context.Context, from Sender, limit int, filters ...predicate.Job) (jobs []*jobdef.Job, err error) {
	options := append([]predicate.Job{job.DeletedAtIsNil(), ent.Asc(job.FieldID)}, filters...)

	batch := &pgx.Batch{}
	postgres.Collect(queueFiltered(batch, job.Table, allColumns.selectList(), limit, options), &jobs, allColumns.fields)

	err = from.Send(ctx, batch)

	return jobs, err
}

var insertJobs = `
	INSERT INTO automation_jobs (shard, ` + insertedColumns.names("") + `)
	SELECT unnest($1::smallint[]), ` + insertedColumns.unnest() + `
	RETURNING id`

// InsertJobs gives the jobs their ids. It needs no lock, since a new job has no runs. Their devices must be registered
// by the time that the transaction commits.
func InsertJobs(ctx context.Context, tx *postgres.Tx, jobs ...*jobdef.Job) error {
	var ids []int64

	shards := list.Map(jobs, func(j *jobdef.Job) int16 { return ShardOf(j.DeviceID) })

	batch := &pgx.Batch{}
	postgres.CollectColumn(batch.Queue(insertJobs, insertedColumns.arrays(shards, jobs)...), &ids)

	err := tx.Send(ctx, batch)

	for i, id := range ids {
		jobs[i].ID = id
	}

	return err
}

var updateJobs = `
	UPDATE automation_jobs j SET (` + updatedColumns.names("") + `) = (` + updatedColumns.names("new.") + `)
	FROM (SELECT unnest($1::bigint[]), ` + updatedColumns.unnest() + `) new (id, ` + updatedColumns.names("") + `)
	WHERE j.id BETWEEN new.id AND new.id AND j.version + 1 = new.version AND j.deleted_at IS NULL`

// UpdateJobs writes the jobs' next versions. It returns ErrJobChanged if somebody else has written one first.
func UpdateJobs(ctx context.Context, tx *postgres.Tx, jobs ...*jobdef.Job) error {
	batch := &pgx.Batch{}
	requireRows(batch.Queue(updateJobs, updatedColumns.arrays(jobdef.IDs(jobs), jobs)...), len(jobs), ErrJobChanged)

	return tx.Send(ctx, batch)
}

const advanceJobs = `
	UPDATE automation_jobs j
	SET next_run_at = new.next_run_at, last_run_at = greatest(j.last_run_at, new.last_run_at), unreadable_since = new.unreadable_since
	FROM (SELECT unnest($1::bigint[]), unnest($2::timestamptz[]), unnest($3::timestamptz[]), unnest($4::timestamptz[]))
		new (id, next_run_at, last_run_at, unreadable_since)
	WHERE j.id BETWEEN new.id AND new.id`

// AdvanceJobs writes the jobs' NextRunAt and UnreadableSince, and their LastRunAt if that is later than the stored one.
func AdvanceJobs(tx *postgres.Tx, jobs []*jobdef.Job) {
	if len(jobs) > 0 {
		tx.Queue(advanceJobs, jobdef.IDs(jobs),
			postgres.Array(jobs, func(j *jobdef.Job) pgtype.Timestamptz { return postgres.Instant(j.NextRunAt) }),
			postgres.Array(jobs, func(j *jobdef.Job) pgtype.Timestamptz { return postgres.Instant(j.LastRunAt) }),
			postgres.Array(jobs, func(j *jobdef.Job) pgtype.Timestamptz { return postgres.Instant(j.UnreadableSince) }))
	}
}

const selectJobsDueBy = `
	SELECT array_agg(id) FILTER (WHERE next_run_at <= $2), min(next_run_at) FILTER (WHERE next_run_at > $2)
	FROM automation_jobs WHERE id = ANY ($1)`

// JobsDueBy returns those of the jobs that fall due by an instant, and when the first of the others does, if ever.
func JobsDueBy(ctx context.Context, tx *postgres.Tx, ids []int64, by time.Time) (dueIDs []int64, firstOfRest *time.Time, err error) {
	batch := &pgx.Batch{}
	postgres.CollectRow(batch.Queue(selectJobsDueBy, ids, by), &dueIDs, &firstOfRest)

	err = tx.Send(ctx, batch)

	return dueIDs, firstOfRest, err
}

// AllJobsDueBy reads no job that is not due, so it is cheap enough to repeat while a burst goes out.
func AllJobsDueBy(ctx context.Context, tx *postgres.Tx, by time.Time) (ids []int64, err error) {
	batch := &pgx.Batch{}
	postgres.CollectColumn(batch.Queue(`SELECT id FROM automation_jobs WHERE shard = ANY ($1::smallint[]) AND next_run_at <= $2`, AllShards(), by), &ids)

	err = tx.Send(ctx, batch)

	return ids, err
}

const selectJobLabels = `
	SELECT label.key, label.value, count(*) FROM automation_jobs, jsonb_each_text(labels) AS label
	WHERE deleted_at IS NULL AND NOT one_off %s
	GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2 LIMIT 1000`

// CountJobLabels returns the commonest labels within a scope, each with its number of jobs.
func CountJobLabels(ctx context.Context, db *postgres.DB, limit scope.Scope) (labels []*automationv1.JobLabel, err error) {
	inScope, args := "", []any(nil)
	if limit.Limited() {
		inScope, args = `AND device_id IN (SELECT id FROM automation_devices WHERE labels @> $1::jsonb)`, []any{limit}
	}

	batch := &pgx.Batch{}
	postgres.Collect(batch.Queue(fmt.Sprintf(selectJobLabels, inScope), args...), &labels, func(label *automationv1.JobLabel) []any {
		return []any{&label.Key, &label.Value, &label.JobCount}
	})

	err = db.Send(ctx, batch)

	return labels, err
}
