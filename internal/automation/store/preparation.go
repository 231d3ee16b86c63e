package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// These are the statements of package prepare.

// visible leaves out the runs that are prepared and not yet published. Those are stored as sent, so every statement that can reach
// a sent run needs it, unless it was given the id by one that has it.
const visible = `(preparation_id IS NULL OR preparation_id NOT IN (SELECT id FROM automation_preparations))`

// Burst is how many jobs fall due at one instant.
type Burst struct {
	Instant time.Time
	Size    int
}

const selectBursts = `
	SELECT instant, size FROM unnest($1::timestamptz[]) instant, LATERAL (
		SELECT count(*) FROM automation_jobs WHERE shard = ANY ($2::smallint[]) AND next_run_at = instant) due (size)
	WHERE size >= $3`

// FindBursts returns those of the instants at which at least so many jobs fall due.
func FindBursts(ctx context.Context, from Sender, instants []time.Time, minSize int) (bursts []*Burst, err error) {
	batch := postgres.IndexedBatch()
	postgres.Collect(batch.Queue(selectBursts, instants, AllShards(), minSize), &bursts, func(b *Burst) []any { return []any{&b.Instant, &b.Size} })

	err = from.Send(ctx, batch)

	return bursts, err
}

// JobRow is one version of a job's row.
type JobRow struct {
	ID int64
	// Writer is the transaction that wrote it, so it changes with any column, whoever writes that.
	Writer int64
}

// DeviceJob is a job's row, with its device.
type DeviceJob struct {
	JobRow

	DeviceID string
}

const (
	writerOfRow = `xmin::text::bigint`

	selectJobsDueAt = `
		SELECT id, ` + writerOfRow + `, device_id FROM automation_jobs
		WHERE shard = $1 AND next_run_at = $2 AND id > $3 ORDER BY shard, next_run_at, id LIMIT $4`
	selectDueRows = `SELECT array_agg(id), array_agg(` + writerOfRow + `) FROM automation_jobs WHERE shard = $1 AND next_run_at <= $2`
)

// JobsDueAt returns the first of a shard's jobs that fall due at an instant, and whose id is above after.
func JobsDueAt(ctx context.Context, tx *postgres.Tx, shard int16, instant time.Time, after int64, limit int) (jobs []*DeviceJob, err error) {
	batch := &pgx.Batch{}
	postgres.Collect(batch.Queue(selectJobsDueAt, shard, instant, after, limit), &jobs,
		func(j *DeviceJob) []any { return []any{&j.ID, &j.Writer, &j.DeviceID} })

	err = tx.Send(ctx, batch)

	return jobs, err
}

// DueRows returns the Writer of each of a shard's due jobs, by id.
func DueRows(ctx context.Context, tx *postgres.Tx, shard int16, now time.Time) (map[int64]int64, error) {
	var ids, writers []int64

	batch := &pgx.Batch{}
	postgres.CollectRow(batch.Queue(selectDueRows, shard, now), &ids, &writers)

	err := tx.Send(ctx, batch)

	rows := make(map[int64]int64, len(ids))
	for i, id := range ids {
		rows[id] = writers[i]
	}

	return rows, err
}

// DevicesWithWork returns the devices of some jobs, and those that have a woken run in the shard. No Period narrows it, since a
// prepared run must not pass any of those.
func DevicesWithWork(ctx context.Context, tx *postgres.Tx, shard int16, jobIDs []int64, now time.Time) (ofJobs, woken []string, err error) {
	batch := &pgx.Batch{}
	postgres.CollectColumn(batch.Queue(`SELECT device_id FROM automation_jobs WHERE id = ANY ($1) ORDER BY id`, jobIDs), &ofJobs)
	postgres.CollectColumn(batch.Queue(`SELECT device_id FROM automation_job_runs WHERE shard = $1 AND wake_at BETWEEN 'epoch' AND $2`, shard, now), &woken)

	err = tx.Send(ctx, batch)

	return ofJobs, woken, err
}

// InsertPreparation stores new runs, hidden, and gives them their ids. Their shard must be locked.
func InsertPreparation(ctx context.Context, tx *postgres.Tx, shard int16, runs []*run.Run) (id int64, err error) {
	batch := &pgx.Batch{}
	postgres.CollectRow(batch.Queue(`INSERT INTO automation_preparations (shard) VALUES ($1) RETURNING id`, shard), &id)

	if err := tx.Send(ctx, batch); err != nil {
		return 0, err
	}

	if err := insert(ctx, tx, runs, &id); err != nil {
		return 0, err
	}

	tx.Queue(`UPDATE automation_preparations SET (first_run_id, last_run_id) = (SELECT min(run), max(run) FROM unnest($2::bigint[]) run) WHERE id = $1`,
		id, list.Map(runs, func(r *run.Run) int64 { return r.ID }))

	return id, nil
}

// While nothing is prepared, no device is looked up.
const takeBack = `
	WITH taken AS (
		DELETE FROM automation_job_runs WHERE id = ANY (ARRAY(
			SELECT hidden.id FROM unnest($1::text[]) device (id), LATERAL (
				SELECT id FROM automation_job_runs WHERE device_id = device.id AND status = 'sent' AND NOT ` + visible + ` OFFSET 0) hidden
			WHERE EXISTS (SELECT FROM automation_preparations)))
		RETURNING preparation_id
	)
	UPDATE automation_preparations SET incomplete = true WHERE id = ANY (ARRAY(SELECT preparation_id FROM taken)) AND NOT incomplete`

// TakeBack deletes the devices' prepared runs. Their jobs are still due, so they go the ordinary way. Their shards must be locked.
func TakeBack(tx *postgres.Tx, deviceIDs []string) {
	if len(deviceIDs) > 0 {
		tx.Queue(takeBack, deviceIDs)
	}
}

// ListPreparations needs no lock.
func ListPreparations(ctx context.Context, from Sender) (all []*ShardRow, err error) {
	batch := postgres.IndexedBatch()
	postgres.Collect(batch.Queue(`SELECT shard, id FROM automation_preparations`), &all, func(row *ShardRow) []any { return []any{&row.Shard, &row.ID} })

	err = from.Send(ctx, batch)

	return all, err
}

const (
	runsOfPreparation = `SELECT id FROM automation_job_runs WHERE id BETWEEN p.first_run_id AND p.last_run_id AND preparation_id = p.id`
	endPreparations   = `WITH p AS (DELETE FROM automation_preparations WHERE id = ANY ($1) RETURNING *) `

	revealPreparations = endPreparations + `SELECT id, incomplete, CASE WHEN incomplete THEN ARRAY(` + runsOfPreparation + ` ORDER BY id) END FROM p`
	deletePreparations = endPreparations + `
		DELETE FROM automation_job_runs WHERE id = ANY (ARRAY(SELECT r.id FROM p, LATERAL (` + runsOfPreparation + ` OFFSET 0) r))`
)

// Revealed is what was left of a preparation.
type Revealed struct {
	ID int64
	// Incomplete says that runs were taken back. Only then is RunIDs set: the others, sorted.
	Incomplete bool
	RunIDs     []int64
}

// RevealPreparations makes their runs visible, and returns those that existed, by id. Their shard must be locked.
func RevealPreparations(ctx context.Context, tx *postgres.Tx, ids []int64) (map[int64]*Revealed, error) {
	revealed := map[int64]*Revealed{}

	batch := &pgx.Batch{}
	batch.Queue(revealPreparations, ids).Query(func(rows pgx.Rows) error {
		return postgres.ScanEach(rows, func(r *Revealed) []any { return []any{&r.ID, &r.Incomplete, &r.RunIDs} }, func(r *Revealed) { revealed[r.ID] = r })
	})

	return revealed, tx.Send(ctx, batch)
}

// DeletePreparation deletes one with its runs, unless it has been revealed. Its shard must be locked.
func DeletePreparation(tx *postgres.Tx, id int64) {
	tx.Queue(deletePreparations, []int64{id})
}

// FiredJob is a job whose occurrence has its run, and whose row has yet to say so.
type FiredJob struct {
	JobRow

	// NextRunAt is nil if it fires no more.
	NextRunAt *time.Time
}

const advanceFiredJobs = `
	UPDATE automation_jobs j SET next_run_at = new.next_run_at, last_run_at = greatest(j.last_run_at, $4)
	FROM (SELECT unnest($1::bigint[]), unnest($2::bigint[]), unnest($3::timestamptz[])) new (id, writer, next_run_at)
	WHERE j.id BETWEEN new.id AND new.id AND j.` + writerOfRow + ` = new.writer`

// AdvanceFiredJobs moves jobs on from an instant, unless somebody has written them since. Their shard must be locked.
func AdvanceFiredJobs(tx *postgres.Tx, jobs []FiredJob, instant time.Time) {
	tx.Queue(advanceFiredJobs,
		list.Map(jobs, func(j FiredJob) int64 { return j.ID }),
		list.Map(jobs, func(j FiredJob) int64 { return j.Writer }),
		postgres.Array(jobs, func(j FiredJob) pgtype.Timestamptz { return postgres.Instant(j.NextRunAt) }),
		instant)
}
