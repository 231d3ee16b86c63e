package store

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/ent/hold"
	"github.com/dakik-dev/dakik/ent/predicate"
	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/schedule"
)

const (
	selectHolds = `
		SELECT id, device_ids, labels, scope, reason, until, released_at, stop, command_type, command_payload, ack_timeout_ns, created_at, starts_at
		FROM automation_holds WHERE id = ANY `
	selectHoldByID = selectHolds + `(ARRAY[$1::bigint])`

	// The holds $2, those that have enough of the selectors $1, and those that have no selectors yet but start by $4.
	selectHoldsBySelectors = selectHolds + `($2::bigint[] || ARRAY(
			SELECT hold_id FROM (SELECT hold_id, needed FROM automation_hold_selectors WHERE selector = ANY ($1) OFFSET 0) matched
			GROUP BY hold_id HAVING count(*) >= min(needed))
			|| ARRAY(SELECT id FROM automation_holds WHERE awaits_start AND starts_at <= $4))
		AND coalesce(least(until, released_at), 'infinity') > $3`
)

func holdFields(h *run.Hold) []any {
	return []any{
		&h.ID, &h.DeviceIDs, &h.Labels, &h.Scope, &h.Reason, &h.Until, &h.ReleasedAt,
		&h.Stop, &h.CommandType, (*[]byte)(&h.CommandPayload), (*int64)(&h.AckTimeout), &h.CreatedAt, &h.StartsAt,
	}
}

// JobLabels are the labels of some jobs, by device.
type JobLabels map[string][]map[string]string

// LabelsOf returns those of the jobs.
func LabelsOf(jobs ...*jobdef.Job) JobLabels {
	all := JobLabels{}
	for _, j := range jobs {
		all.Add(j.DeviceID, j.Labels)
	}

	return all
}

// Add notes the labels of one of a device's jobs.
func (all JobLabels) Add(deviceID string, labels map[string]string) {
	if len(labels) > 0 {
		all[deviceID] = append(all[deviceID], labels)
	}
}

// LoadHolds returns the holds that could cover those jobs or the devices' direct commands, and had not ended by since.
// That must be no later than the oldest occurrence whose run is about to be created.
// They are as they last while the clock is in doubt. It leaves out those that start after since and have yet to be
// started, so that a season's worth of them costs a pass nothing.
func LoadHolds(ctx context.Context, from Sender, devices Devices, jobs JobLabels, since time.Time, doubt schedule.Doubt) (run.Holds, error) {
	return LoadHoldsBetween(ctx, from, devices, jobs, since, since, doubt)
}

// Forever is later than the start of any hold.
var Forever = time.Date(10000, time.January, 1, 0, 0, 0, 0, time.UTC)

// LoadHoldsBetween is LoadHolds with the upcoming holds that start by until.
func LoadHoldsBetween(
	ctx context.Context, from Sender, devices Devices, jobs JobLabels, since, until time.Time, doubt schedule.Doubt,
) (run.Holds, error) {
	var (
		selectors []string
		ids       []int64
		holds     []*run.Hold
		nextStart *time.Time
	)

	for _, d := range devices {
		selectors, ids = d.AppendSelectors(selectors, jobs[d.ID]...), append(ids, d.HoldIDs...)
	}

	batch := postgres.IndexedBatch()
	postgres.Collect(batch.Queue(selectHoldsBySelectors, list.Distinct(selectors), notNil(list.Distinct(ids)), doubt.Earliest(since), until),
		&holds, holdFields)
	postgres.CollectRow(batch.Queue(selectNextStart), &nextStart)

	err := from.Send(ctx, batch)

	for i, h := range holds {
		slices.Sort(h.DeviceIDs)
		holds[i] = h.Despite(doubt)
	}

	index := run.IndexHolds(slices.DeleteFunc(holds, func(h *run.Hold) bool { return h.EndedBy(since) })...)
	index.NextStart = nextStart

	return index, err
}

// LoadHold returns nil if the hold has been purged.
func LoadHold(ctx context.Context, from Sender, id int64) (*run.Hold, error) {
	return readHold(ctx, from, selectHoldByID, id)
}

// IndexHold lets LoadHolds find a hold that has just started.
func IndexHold(tx *postgres.Tx, h *run.Hold) {
	selectors, needed := h.Selectors()

	tx.Queue(`INSERT INTO automation_hold_selectors (hold_id, needed, selector) SELECT $1, $2, unnest($3::text[])`, h.ID, needed, selectors)
}

// HoldNotEnded is a filter for Ent: the holds that are in force or upcoming, despite the doubt.
func HoldNotEnded(now time.Time, doubt schedule.Doubt) predicate.Hold {
	byOldTime := hold.And(hold.UntilGT(doubt.Earliest(now)), hold.Or(hold.CreatedAtLT(doubt.JumpedAt), hold.UntilLT(doubt.JumpedAt)),
		hold.Or(hold.StartsAtIsNil(), hold.StartsAtLT(doubt.Earliest(doubt.Ends))))

	return hold.And(hold.ReleasedAtIsNil(), hold.Or(hold.UntilIsNil(), hold.UntilGT(now), byOldTime))
}

// AnyHoldToExtend reports whether a hold is in force that selects by labels or sends anything.
func AnyHoldToExtend(ctx context.Context, from Sender, now time.Time) (found bool, err error) {
	batch := &pgx.Batch{}
	postgres.CollectRow(batch.Queue(`
		SELECT EXISTS (SELECT FROM automation_holds
			WHERE NOT awaits_start AND (labels NOT IN ('{}', 'null') OR scope NOT IN ('{}', 'null') OR stop OR command_type <> '')
				AND coalesce(least(until, released_at), 'infinity') > $1)`, now), &found)

	err = from.Send(ctx, batch)

	return found, err
}

// AnyHoldBeyond reports whether a hold that had not ended by since may cover devices both inside a scope and outside it.
func AnyHoldBeyond(ctx context.Context, from Sender, scope map[string]string, since time.Time) (found bool, err error) {
	batch := &pgx.Batch{}
	postgres.CollectRow(batch.Queue(`
		SELECT EXISTS (SELECT FROM automation_holds, coalesce(nullif(scope, 'null'), '{}') own
			WHERE NOT own @> $1 AND own || $1 @> own AND coalesce(least(until, released_at), 'infinity') > $2)`, labelsJSON(scope), since), &found)

	err = from.Send(ctx, batch)

	return found, err
}
