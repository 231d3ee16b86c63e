package store

import (
	"context"
	"maps"
	"slices"

	entsql "entgo.io/ent/dialect/sql"
	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/internal/api/scope"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// fewDevices is the largest scope whose jobs and runs are all read for each page. Those of a larger one are common
// enough to be met while the table is read in order.
const fewDevices = 500

// JobsInScope returns the filter for ListJobs. Narrowed says that another filter names a device.
func JobsInScope(ctx context.Context, from Sender, limit scope.Scope, narrowed bool) (func(*entsql.Selector), error) {
	return inScope(ctx, from, limit, narrowed, "r.id")
}

// RunsInScope returns the filter for ListRuns. Narrowed says that another filter names a device or a job.
func RunsInScope(ctx context.Context, from Sender, limit scope.Scope, narrowed bool) (func(*entsql.Selector), error) {
	return inScope(ctx, from, limit, narrowed, "r.job_id")
}

// inScope finds a small scope's rows through its devices' jobs. Left to itself, the planner would read the table in order
// until the page was full, and so all of it for the last page. But it takes any ARRAY() to be short.
func inScope(ctx context.Context, from Sender, limit scope.Scope, narrowed bool, jobID string) (func(*entsql.Selector), error) {
	if !limit.Limited() {
		return func(*entsql.Selector) {}, nil
	}

	rowByRow := where(`EXISTS (SELECT FROM automation_devices WHERE id = r.device_id AND labels @> `, limit, `::jsonb)`)
	if narrowed {
		return rowByRow, nil
	}

	var ids []string

	batch := &pgx.Batch{}
	postgres.CollectColumn(batch.Queue(`SELECT id FROM automation_devices WHERE labels @> $1::jsonb LIMIT $2`, limit, fewDevices+1), &ids)

	if err := from.Send(ctx, batch); err != nil || len(ids) > fewDevices {
		return rowByRow, err
	}

	return where(jobID+` = ANY (ARRAY(SELECT j.id FROM unnest(`, ids, `::text[]) device (id), LATERAL (
		SELECT id FROM automation_jobs WHERE device_id = device.id OFFSET 0) j))`), nil
}

// fewJobs is fewDevices for the jobs that some labels select.
const fewJobs = 2000

const (
	// A job may have one value of a label and its device another, and either will do.
	hasEachLabel = `NOT EXISTS (SELECT FROM jsonb_each(wanted.labels) label WHERE
		j.labels -> label.key IS DISTINCT FROM label.value AND d.labels -> label.key IS DISTINCT FROM label.value)`

	// The first label is looked up in the indexes.
	selectJobsWithLabels = `
		SELECT j.id FROM (
			SELECT id, device_id, labels FROM automation_jobs WHERE labels @> $2::jsonb
			UNION ALL
			SELECT j.id, j.device_id, j.labels FROM automation_devices d JOIN automation_jobs j ON j.device_id = d.id
			WHERE d.labels @> $2::jsonb AND NOT j.labels @> $2::jsonb
		) j JOIN automation_devices d ON d.id = j.device_id, (SELECT $1::jsonb) wanted (labels)
		WHERE ` + hasEachLabel + ` LIMIT $3`
)

// RunsWithLabels returns the filter for the runs that have each of the labels on their job or their device. It finds few
// through their jobs, as inScope does.
func RunsWithLabels(ctx context.Context, from Sender, labels map[string]string, narrowed bool) (func(*entsql.Selector), error) {
	if len(labels) == 0 {
		return func(*entsql.Selector) {}, nil
	}

	rowByRow := where(`EXISTS (SELECT FROM automation_jobs j, automation_devices d, (SELECT `, labels, `::jsonb) wanted (labels)
		WHERE j.id = r.job_id AND d.id = r.device_id AND `+hasEachLabel+` OFFSET 0)`)
	if narrowed {
		return rowByRow, nil
	}

	var ids []int64

	first := slices.Min(slices.Collect(maps.Keys(labels)))

	batch := &pgx.Batch{}
	batch.Queue(allowScans)
	postgres.CollectColumn(batch.Queue(selectJobsWithLabels, labels, map[string]string{first: labels[first]}, fewJobs+1), &ids)

	if err := from.Send(ctx, batch); err != nil || len(ids) > fewJobs {
		return rowByRow, err
	}

	return where(`r.job_id = ANY (ARRAY(SELECT unnest(`, ids, `::bigint[])))`), nil
}

// where is a condition with one argument, for queueFiltered.
func where(before string, argument any, after string) func(*entsql.Selector) {
	return func(selector *entsql.Selector) {
		selector.Where(entsql.P(func(sql *entsql.Builder) { sql.WriteString(before).Arg(argument).WriteString(after) }))
	}
}
