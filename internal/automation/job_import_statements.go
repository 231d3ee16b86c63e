package automation

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// An import's transaction begins with a postgres.IndexedBatch, as these statements need.

const selectJobNamesOfDevices = `
	SELECT j.id, j.device_id, j.name FROM unnest($1::text[]) device (id), LATERAL (
		SELECT * FROM automation_jobs WHERE device_id = device.id AND deleted_at IS NULL AND NOT one_off OFFSET 0) j`

func jobNameFields(j *ent.Job) []any {
	return []any{&j.ID, &j.DeviceID, &j.Name}
}

const selectJobsDueBy = `SELECT id FROM automation_jobs WHERE shard = ANY ($1::smallint[]) AND next_run_at <= $2`

// jobColumns are those that setJob sets.
const jobColumns = `name, schedule_type, schedule_expr, timezone, command_type, command_payload, enabled, priority, labels,
	retry, ack_timeout_ns, max_lateness_ns, backlog, valid_from, valid_to, next_run_at, updated_at, version`

const selectLiveJobs = `
	SELECT ` + jobColumns + `, id, device_id, shard, last_run_at, created_at
	FROM automation_jobs WHERE id = ANY ($1) AND deleted_at IS NULL`

func jobFields(j *ent.Job) []any {
	return []any{
		&j.Name, (*string)(&j.ScheduleType), &j.ScheduleExpr, &j.Timezone, &j.CommandType, (*[]byte)(&j.CommandPayload),
		&j.Enabled, &j.Priority, &j.Labels, &j.Retry, (*int64)(&j.AckTimeout), &j.MaxLateness, (*string)(&j.Backlog),
		&j.ValidFrom, &j.ValidTo, &j.NextRunAt, &j.UpdatedAt, &j.Version, &j.ID, &j.DeviceID, &j.Shard, &j.LastRunAt, &j.CreatedAt,
	}
}

// loadJobs returns the jobs by id. If one has been deleted since it was matched, the import has been overtaken.
func loadJobs(ctx context.Context, tx *postgres.Tx, ids []int64) (map[int64]*ent.Job, error) {
	var rows []*ent.Job

	batch := &pgx.Batch{}
	postgres.Collect(batch.Queue(selectLiveJobs, ids), &rows, jobFields)

	err := tx.Send(ctx, batch)
	if err == nil && len(rows) < len(ids) {
		err = errOvertaken
	}

	return jobsByID(rows), err
}

const updateJobsAtVersion = `
	UPDATE automation_jobs j SET (` + jobColumns + `) = (
		new.name, new.schedule_type, new.schedule_expr, new.timezone, new.command_type, new.command_payload::jsonb, new.enabled,
		new.priority, new.labels::jsonb, new.retry::jsonb, new.ack_timeout_ns, new.max_lateness_ns, new.backlog, new.valid_from,
		new.valid_to, new.next_run_at, new.updated_at, new.version)
	FROM (
		SELECT unnest($1::text[]), unnest($2::text[]), unnest($3::text[]), unnest($4::text[]), unnest($5::text[]),
			unnest($6::text[]), unnest($7::boolean[]), unnest($8::int[]), unnest($9::text[]), unnest($10::text[]),
			unnest($11::bigint[]), unnest($12::bigint[]), unnest($13::text[]), unnest($14::timestamptz[]),
			unnest($15::timestamptz[]), unnest($16::timestamptz[]), unnest($17::timestamptz[]), unnest($18::bigint[]),
			unnest($19::bigint[])
	) new (` + jobColumns + `, id)
	WHERE j.id BETWEEN new.id AND new.id AND j.version + 1 = new.version AND j.deleted_at IS NULL`

// updateJobs writes the jobs' next versions, unless somebody else has changed one of them first.
func updateJobs(ctx context.Context, tx *postgres.Tx, rows []*ent.Job) error {
	batch := &pgx.Batch{}
	batch.Queue(updateJobsAtVersion,
		list.Map(rows, func(j *ent.Job) string { return j.Name }),
		list.Map(rows, func(j *ent.Job) string { return string(j.ScheduleType) }),
		list.Map(rows, func(j *ent.Job) string { return j.ScheduleExpr }),
		list.Map(rows, func(j *ent.Job) string { return j.Timezone }),
		list.Map(rows, func(j *ent.Job) string { return j.CommandType }),
		list.Map(rows, func(j *ent.Job) string { return string(j.CommandPayload) }),
		list.Map(rows, func(j *ent.Job) bool { return j.Enabled }),
		list.Map(rows, func(j *ent.Job) int32 { return j.Priority }),
		list.Map(rows, func(j *ent.Job) string { return convert.JSONText(j.Labels) }),
		list.Map(rows, func(j *ent.Job) string { return convert.JSONText(j.Retry) }),
		list.Map(rows, func(j *ent.Job) int64 { return int64(j.AckTimeout) }),
		list.Map(rows, func(j *ent.Job) *int64 { return (*int64)(j.MaxLateness) }),
		list.Map(rows, func(j *ent.Job) string { return string(j.Backlog) }),
		list.Map(rows, func(j *ent.Job) *time.Time { return j.ValidFrom }),
		list.Map(rows, func(j *ent.Job) *time.Time { return j.ValidTo }),
		list.Map(rows, func(j *ent.Job) *time.Time { return j.NextRunAt }),
		list.Map(rows, func(j *ent.Job) time.Time { return j.UpdatedAt }),
		list.Map(rows, func(j *ent.Job) int64 { return j.Version }),
		idsOf(rows),
	).Exec(func(updated pgconn.CommandTag) error {
		if updated.RowsAffected() < int64(len(rows)) {
			return errOvertaken
		}

		return nil
	})

	return tx.Send(ctx, batch)
}

func idsOf(rows []*ent.Job) []int64 {
	return list.Map(rows, func(j *ent.Job) int64 { return j.ID })
}
