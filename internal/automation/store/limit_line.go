package store

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/schedule"
)

// These name the groups $1 and $2, and select the rows of one of them in a subquery.
const (
	eachGroup = `unnest($1::bigint[], $2::text[]) g (limit_id, group_key)`
	ofGroup   = `limit_id = g.limit_id AND group_key = g.group_key`
)

func groupArrays(groups []column.Group) []any {
	return []any{list.Map(groups, func(g column.Group) int64 { return g.LimitID }), list.Map(groups, func(g column.Group) string { return g.Key })}
}

// KeysOf returns what identifies each group.
func KeysOf(groups []*run.Group) []column.Group {
	return list.Map(groups, func(g *run.Group) column.Group { return g.Group })
}

const (
	selectPlaces = `
		SELECT g.limit_id, g.group_key, device_id, command_type, started_at, ends_at FROM ` + eachGroup + `, LATERAL (
			SELECT * FROM automation_limit_places WHERE ` + ofGroup + ` AND ends_at > $3 OFFSET 0) place`
	selectLatestStarts = `
		SELECT g.limit_id, g.group_key, ` + runColumns + ` FROM ` + eachGroup + `, LATERAL (
			SELECT * FROM automation_job_runs WHERE id = (SELECT run_id FROM automation_limit_starts WHERE ` + ofGroup + `) OFFSET 0) r`
)

type latestStart struct {
	column.Group
	run.Run
}

// queueLatestStarts returns a map that is filled when the batch is sent.
func queueLatestStarts(batch *pgx.Batch, groups []column.Group, limits run.Limits) map[column.Group]*run.Run {
	latest := map[column.Group]*run.Run{}
	spaced := list.Filter(groups, func(g column.Group) bool { return limits.Get(g.LimitID).MinStartGap > 0 })

	batch.Queue(selectLatestStarts, groupArrays(spaced)...).Query(func(rows pgx.Rows) error {
		return postgres.ScanEach(rows,
			func(s *latestStart) []any { return append([]any{&s.LimitID, &s.Key}, runFields(&s.Run)...) },
			func(s *latestStart) { latest[s.Group] = &s.Run })
	})

	return latest
}

// LatestStarts returns the run of the latest start in each of the groups that has a gap.
func LatestStarts(ctx context.Context, from Sender, groups []column.Group, limits run.Limits) (map[column.Group]*run.Run, error) {
	batch := &pgx.Batch{}
	latest := queueLatestStarts(batch, groups, limits)

	return latest, from.Send(ctx, batch)
}

// ReadGroups reads the groups' places and latest starts, but not their lines. Every shard must be locked.
func ReadGroups(ctx context.Context, from Sender, wanted []column.Group, limits run.Limits, doubt schedule.Doubt, now time.Time) ([]*run.Group, error) {
	var places []*run.Place

	capped := list.Filter(wanted, func(g column.Group) bool { return limits.Get(g.LimitID).MaxActive > 0 })

	batch := &pgx.Batch{}
	latest := queueLatestStarts(batch, wanted, limits)
	postgres.Collect(batch.Queue(selectPlaces, append(groupArrays(capped), doubt.Earliest(now))...), &places,
		func(p *run.Place) []any {
			return []any{&p.LimitID, &p.Key, &p.DeviceID, &p.CommandType, &p.StartedAt, &p.EndsAt}
		})

	if err := from.Send(ctx, batch); err != nil {
		return nil, err
	}

	placesOf := map[column.Group][]run.Place{}
	for _, p := range places {
		placesOf[p.Group] = append(placesOf[p.Group], *p)
	}

	return list.Map(wanted, func(g column.Group) *run.Group {
		return run.NewGroup(g, limits.Get(g.LimitID), placesOf[g], latest[g], doubt, now)
	}), nil
}

const (
	waiterColumns = `run_id, job_id, device_id, origin, priority, turn, scheduled_at, has_place`
	selectLines   = `
		SELECT g.number, ` + waiterColumns + ` FROM unnest($1::bigint[], $2::text[], $3::int[]) WITH ORDINALITY g (limit_id, group_key, length, number),
		LATERAL (
			(SELECT ` + waiterColumns + ` FROM automation_limit_waiters WHERE ` + ofGroup + ` AND has_place AND device_id <> ALL ($4::text[]))
			UNION ALL
			(SELECT ` + waiterColumns + ` FROM automation_limit_waiters WHERE ` + ofGroup + ` AND NOT has_place AND device_id <> ALL ($4::text[])
				ORDER BY origin, priority, turn, scheduled_at, job_id LIMIT g.length + 1)) waiter`
)

type numberedWaiter struct {
	run.Waiter

	number int
}

// ReadLines gives each group as much of its line as a pass needs, but no more than most, and leaves out the devices in skip.
// It repeats run.LineOrder.
func ReadLines(ctx context.Context, from Sender, groups []*run.Group, limits run.Limits, most int, skip []string, now time.Time) error {
	var found []*numberedWaiter

	lengths := list.Map(groups, func(g *run.Group) int { return min(g.LineLength(limits, now), most) })

	batch := &pgx.Batch{}
	postgres.Collect(batch.Queue(selectLines, append(groupArrays(KeysOf(groups)), lengths, notNil(skip))...), &found, func(w *numberedWaiter) []any {
		return []any{&w.number, &w.RunID, &w.JobID, &w.DeviceID, (*string)(&w.Origin), &w.Priority, &w.Turn, &w.ScheduledAt, &w.HasPlace}
	})

	err := from.Send(ctx, batch)

	slices.SortFunc(found, func(a, b *numberedWaiter) int { return run.LineOrder(a.Waiter, b.Waiter) })

	for _, w := range found {
		groups[w.number-1].AddWaiter(w.Waiter, lengths[w.number-1])
	}

	return err
}

const insertWaiters = `
	INSERT INTO automation_limit_waiters (limit_id, group_key, ` + waiterColumns + `)
	SELECT unnest($1::bigint[]), unnest($2::text[]), unnest($3::bigint[]), unnest($4::bigint[]), unnest($5::text[]), unnest($6::text[]),
		unnest($7::int[]), unnest($8::timestamptz[]), unnest($9::timestamptz[]), unnest($10::boolean[])`

// SaveLines writes where some runs stand in lines, if anywhere. They must have their ids.
func SaveLines(tx *postgres.Tx, runs []*run.Run) {
	var (
		groups  []column.Group
		waiters []run.Waiter
	)

	for _, r := range runs {
		for _, group := range r.Lines() {
			groups, waiters = append(groups, group), append(waiters, r.WaiterIn(group))
		}
	}

	tx.Queue(`DELETE FROM automation_limit_waiters WHERE run_id = ANY ($1)`, list.Map(runs, func(r *run.Run) int64 { return r.ID }))

	if len(waiters) > 0 {
		tx.Queue(insertWaiters, append(groupArrays(groups),
			list.Map(waiters, func(w run.Waiter) int64 { return w.RunID }),
			list.Map(waiters, func(w run.Waiter) int64 { return w.JobID }),
			list.Map(waiters, func(w run.Waiter) string { return w.DeviceID }),
			list.Map(waiters, func(w run.Waiter) string { return string(w.Origin) }),
			list.Map(waiters, func(w run.Waiter) int32 { return w.Priority }),
			list.Map(waiters, func(w run.Waiter) time.Time { return w.Turn }),
			list.Map(waiters, func(w run.Waiter) time.Time { return w.ScheduledAt }),
			list.Map(waiters, func(w run.Waiter) bool { return w.HasPlace }))...)
	}
}

// Of those that stand in a line, only each type's first 64 and the ones that have had an attempt or their turn.
const selectWaitingStarts = selectRuns + `(ARRAY(
	SELECT start.id FROM unnest($3::text[]) device (id), LATERAL (
		SELECT id, plain, row_number() OVER (PARTITION BY command_type, plain ORDER BY origin, priority, scheduled_at, job_id) FROM (
			SELECT id, command_type, origin, priority, scheduled_at, job_id,
				attempt = 0 AND limit_wait ? 'since' AND NOT limit_wait ?| '{aside,admitted_at}' AS plain
			` + queueOfDevice + ` AND command_type = ANY ($4) AND id NOT IN (SELECT unnest($2::bigint[])) OFFSET 0) queued) start (id, plain, number)
	WHERE plain IS NOT TRUE OR number <= 64
	LIMIT $1))`

// Starts returns the waiting runs of those types that run.Device's JoinLines needs.
func (q Queues) Starts(ctx context.Context, deviceIDs, commandTypes []string) ([]*run.Run, error) {
	if len(deviceIDs) == 0 {
		return nil, nil
	}

	return q.read(ctx, selectWaitingStarts, deviceIDs, commandTypes)
}

const selectPreviousRuns = `
	SELECT job.id, previous.* FROM unnest($1::bigint[], $2::timestamptz[]) job (id, instant), LATERAL (
		SELECT id, scheduled_at, status, attempt, limit_wait FROM automation_job_runs
		WHERE job_id = job.id AND scheduled_at < job.instant AND origin = 'scheduled' AND ` + visible + `
		ORDER BY scheduled_at DESC LIMIT 1) previous
	WHERE limit_wait IS NOT NULL`

// PreviousWaits returns, by job, the scheduled run before each of some, if it has waited for a place. They have only the fields
// that InheritTurn needs.
func PreviousWaits(ctx context.Context, from Sender, runs []*run.Run) (map[int64]*run.Run, error) {
	previous, batch := map[int64]*run.Run{}, &pgx.Batch{}

	batch.Queue(selectPreviousRuns,
		list.Map(runs, func(r *run.Run) int64 { return r.JobID }), list.Map(runs, func(r *run.Run) time.Time { return r.ScheduledAt }),
	).Query(func(rows pgx.Rows) error {
		return postgres.ScanEach(rows,
			func(r *run.Run) []any {
				return []any{&r.JobID, &r.ID, &r.ScheduledAt, (*string)(&r.Status), &r.Attempt, &r.LimitWait}
			},
			func(r *run.Run) { previous[r.JobID] = r })
	})

	return previous, from.Send(ctx, batch)
}

// GroupsOf returns the groups of some devices, each once.
func GroupsOf(devices []*run.Device) []column.Group {
	groups := map[column.Group]bool{}

	for _, d := range devices {
		for _, group := range d.Groups() {
			groups[group] = true
		}
	}

	return slices.Collect(maps.Keys(groups))
}
