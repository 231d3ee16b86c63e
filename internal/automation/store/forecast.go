package store

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// SnapshotTx runs a transaction whose reads all see the same moment. It takes no lock.
func SnapshotTx(ctx context.Context, db *postgres.DB, work func(*postgres.Tx) error) error {
	batch := &pgx.Batch{}
	batch.Queue(`SET TRANSACTION ISOLATION LEVEL REPEATABLE READ`)

	return db.TxStarting(ctx, batch, work)
}

// DeviceIDsWith returns up to limit devices that have the labels and, unless key is empty, one of some values for it.
func DeviceIDsWith(ctx context.Context, from Sender, labels map[string]string, key string, values []string, limit int) (ids []string, err error) {
	batch := &pgx.Batch{}
	postgres.CollectColumn(batch.Queue(`
		SELECT id FROM automation_devices WHERE labels @> $1::jsonb AND ($2 = '' OR labels ->> $2 IN (SELECT unnest($3::text[]))) LIMIT $4`,
		labelsJSON(labels), key, values, limit), &ids)

	err = from.Send(ctx, batch)

	return ids, err
}

// LoadWithGroups returns some devices, and all that share a group with them or with those. It returns ErrTooManyRows if
// those are more than most.
func LoadWithGroups(ctx context.Context, from Sender, ids []string, limits run.Limits, most int) (Devices, error) {
	all, seen := Devices{}, map[column.Group]bool{}

	for len(ids) > 0 {
		if len(all)+len(ids) > most {
			return nil, ErrTooManyRows
		}

		added, err := LoadDevices(ctx, from, ids)
		if err != nil {
			return nil, err
		}

		added.SetLimits(limits)
		maps.Copy(all, added)

		keys := map[*run.Limit][]string{}

		for _, group := range GroupsOf(slices.Collect(maps.Values(added))) {
			if l := limits.Get(group.LimitID); !l.PerDevice && !seen[group] {
				seen[group], keys[l] = true, append(keys[l], group.Key)
			}
		}

		ids = nil

		for l, values := range keys {
			members, err := DeviceIDsWith(ctx, from, l.Labels, l.GroupBy, values, most+1)
			if err != nil {
				return nil, err
			}

			ids = append(ids, list.Filter(members, func(id string) bool { return all[id] == nil })...)
		}

		ids = list.Distinct(ids)
	}

	return all, nil
}

const selectOpenRunsWhole = selectRuns + `(ARRAY(
	SELECT open.id FROM unnest($1::text[]) device (id), LATERAL (SELECT id ` + inFlightToDevice + ` UNION ALL SELECT id ` + queueOfDevice + `) open
	LIMIT $2)) ORDER BY scheduled_at, id`

var selectJobsToFire = `
	SELECT ` + allColumns.selectList() + ` FROM automation_jobs
	WHERE device_id = ANY ($1) AND next_run_at IS NOT NULL OR id = ANY ($2) LIMIT $3`

// LoadWork gives the devices all their open runs, and returns the jobs of those and the jobs that will fire. It returns
// ErrTooManyRows if either are more than most.
func LoadWork(ctx context.Context, from Sender, devices Devices, most int) (jobs []*jobdef.Job, err error) {
	var runs []*run.Run

	ids := slices.Collect(maps.Keys(devices))

	batch := &pgx.Batch{}
	postgres.Collect(batch.Queue(selectOpenRunsWhole, ids, most+1), &runs, runFields)

	if err := from.Send(ctx, batch); err != nil {
		return nil, err
	}

	for _, r := range runs {
		devices[r.DeviceID].Runs = append(devices[r.DeviceID].Runs, r)
	}

	batch = &pgx.Batch{}
	postgres.Collect(batch.Queue(selectJobsToFire, ids, list.Map(runs, func(r *run.Run) int64 { return r.JobID }), most+1), &jobs, allColumns.fields)

	if err = from.Send(ctx, batch); max(len(runs), len(jobs)) > most {
		return nil, ErrTooManyRows
	}

	return jobs, err
}

// NextHaveRuns returns run.DueJob's NextHasRun for those of the jobs that are due.
func NextHaveRuns(ctx context.Context, from Sender, jobs []*jobdef.Job, now time.Time) (map[int64]bool, error) {
	due := list.Filter(jobs, func(j *jobdef.Job) bool { return j.NextRunAt != nil && !j.NextRunAt.After(now) })
	have := map[int64]bool{}

	batch := &pgx.Batch{}
	postgres.CollectPairs(batch.Queue(`SELECT id, `+nextHasRun+` FROM automation_jobs job WHERE id = ANY ($1)`, jobdef.IDs(due)), have)

	return have, from.Send(ctx, batch)
}

// LatestWaits is PreviousWaits for the next runs of some jobs.
func LatestWaits(ctx context.Context, from Sender, jobs []*jobdef.Job, now time.Time) (map[int64]*run.Run, error) {
	return PreviousWaits(ctx, from, list.Map(jobs, func(j *jobdef.Job) *run.Run { return &run.Run{JobID: j.ID, ScheduledAt: now.Add(time.Microsecond)} }))
}
