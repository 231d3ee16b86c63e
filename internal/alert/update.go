package alert

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/ent"
	entalert "github.com/dakik-dev/dakik/ent/alert"
	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/alert/cause"
	"github.com/dakik-dev/dakik/internal/eventlog"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// maxAlertsOfCause bounds the open alerts, even if each failure has an error code of its own. Further items share one with no arguments.
const maxAlertsOfCause = 25

const (
	// An item that is open already keeps its place and its revision.
	upsertItems = `
		WITH written AS (
			INSERT INTO alert_items (alert_id, opened_revision, opened_at, key, name, device_id, record_id, error_code, detail)
			SELECT $1, $2, $3, unnest($4::text[]), unnest($5::text[]), unnest($6::text[]), unnest($7::bigint[]), unnest($8::text[]), unnest($9::text[])
			ON CONFLICT (alert_id, key) WHERE resolved_at IS NULL
			DO UPDATE SET record_id = excluded.record_id, error_code = excluded.error_code, detail = excluded.detail
			RETURNING id, opened_revision
		)
		SELECT count(*), (array_agg(id ORDER BY id DESC))[:$10] FROM written WHERE opened_revision = $2`
	// The revision stands in for resolved_at, or the planner could walk the index of open items.
	resolveItems = `
		WITH resolved AS (
			UPDATE alert_items i SET resolved_at = $2, acknowledged_by = $3,
				resolved_revision = (SELECT revision + 1 FROM alerts WHERE id = i.alert_id)
			WHERE id = ANY ($1) AND resolved_revision IS NULL RETURNING id, alert_id
		)
		SELECT alert_id, count(*), (array_agg(id ORDER BY id DESC))[:$4] FROM resolved GROUP BY alert_id`
	selectExamples = `
		SELECT id FROM alert_items WHERE alert_id = $1 AND ($2 OR resolved_revision IS NULL) ORDER BY alert_id DESC, id DESC LIMIT $3`
)

// update is one transaction's change to the alerts of a cause. It may add once, or resolve once.
type update struct {
	tx    *postgres.Tx
	cause cause.Cause
	now   time.Time
	open  []*ent.Alert
	// deltas has one for each alert whose items have changed.
	deltas map[int64]delta
	// acknowledgedBy is empty unless that is why items have resolved.
	acknowledgedBy string
}

// delta is how an alert's items differ between two revisions.
type delta struct{ added, resolved sample }

// sample is a number of items, and the newest of them.
type sample struct {
	count int32
	ids   []int64
}

// change lets work add or resolve items, under the cause's lock, and then stores and logs what became of their alerts.
func (s *Service) change(ctx context.Context, c cause.Cause, work func(*update) error) error {
	return s.db.Tx(ctx, func(tx *postgres.Tx) error {
		if err := tx.Lock(ctx, "alerts/"+string(c)); err != nil {
			return err
		}

		open, err := tx.Alert.Query().Where(entalert.Cause(string(c)), entalert.ResolvedAtIsNil()).Order(entalert.ByID()).All(ctx)
		if err != nil {
			return err
		}

		u := &update{tx: tx, cause: c, now: s.now(), open: open, deltas: map[int64]delta{}}
		if err := work(u); err != nil {
			return err
		}

		events, err := u.save(ctx)
		if err != nil {
			return err
		}

		tx.AfterCommit(func() { s.log(ctx, events) })

		return eventlog.Append(s.events, tx, u.now, events)
	})
}

func (u *update) add(ctx context.Context, items []cause.Item) error {
	byAlert := map[*ent.Alert][]cause.Item{}

	for _, item := range lastOfEachKey(items) {
		row, err := u.alertFor(ctx, item)
		if err != nil {
			return err
		}

		byAlert[row] = append(byAlert[row], item)
	}

	for row, items := range byAlert {
		var added sample

		text := func(field func(cause.Item) string) []string { return list.Map(items, field) }

		batch := postgres.IndexedBatch()
		postgres.CollectRow(batch.Queue(upsertItems, row.ID, row.Revision+1, u.now,
			text(func(item cause.Item) string { return item.Key }),
			text(func(item cause.Item) string { return item.Name }),
			text(func(item cause.Item) string { return item.DeviceID }),
			list.Map(items, func(item cause.Item) int64 { return item.RecordID }),
			text(func(item cause.Item) string { return item.ErrorCode }),
			text(func(item cause.Item) string { return item.Detail }),
			maxExamples), &added.count, &added.ids)

		if err := u.tx.Send(ctx, batch); err != nil {
			return err
		}

		if added.count > 0 {
			u.deltas[row.ID] = delta{added: added}
		}
	}

	return nil
}

// lastOfEachKey is for a statement that cannot write one row twice.
func lastOfEachKey(items []cause.Item) (distinct []cause.Item) {
	places := make(map[string]int, len(items))

	for _, item := range items {
		if place, seen := places[item.Key]; seen {
			distinct[place] = item
		} else {
			places[item.Key], distinct = len(distinct), append(distinct, item)
		}
	}

	return distinct
}

// alertFor opens the item's alert if it must.
func (u *update) alertFor(ctx context.Context, item cause.Item) (*ent.Alert, error) {
	find := func(arguments map[string]string) int {
		return slices.IndexFunc(u.open, func(row *ent.Alert) bool { return maps.Equal(row.Arguments, arguments) })
	}

	arguments := item.Arguments
	if arguments == nil || len(u.open) >= maxAlertsOfCause && find(arguments) < 0 {
		arguments = map[string]string{}
	}

	if found := find(arguments); found >= 0 {
		return u.open[found], nil
	}

	row, err := u.tx.Alert.Create().SetCause(string(u.cause)).SetArguments(arguments).SetOpenedAt(u.now).Save(ctx)
	u.open = append(u.open, row)

	return row, err
}

// resolve names whoever has acknowledged the items, unless their cause has ended.
func (u *update) resolve(ctx context.Context, ids []int64, acknowledgedBy string) error {
	type resolution struct {
		alertID int64
		sample
	}

	var resolutions []*resolution

	batch := postgres.IndexedBatch()
	postgres.Collect(batch.Queue(resolveItems, ids, u.now, acknowledgedBy, maxExamples), &resolutions,
		func(r *resolution) []any { return []any{&r.alertID, &r.count, &r.ids} })

	err := u.tx.Send(ctx, batch)

	for _, r := range resolutions {
		u.deltas[r.alertID] = delta{resolved: r.sample}
	}

	u.acknowledgedBy = acknowledgedBy

	return err
}

// save stores the alerts that have changed, and returns an event for each.
func (u *update) save(ctx context.Context) (events []*adminv1.AlertEvent, err error) {
	for _, row := range u.open {
		change, changed := u.deltas[row.ID]
		if !changed {
			continue
		}

		v := view{openBefore: row.OpenCount, previousRevision: row.Revision, delta: change}

		if v.Alert, err = u.advance(ctx, row, change); err != nil {
			return nil, err
		}

		event, err := v.event(ctx, u.tx, u.now)
		if err != nil {
			return nil, err
		}

		events = append(events, event)
	}

	return events, nil
}

// advance stores an alert's next revision.
func (u *update) advance(ctx context.Context, row *ent.Alert, change delta) (*ent.Alert, error) {
	open := row.OpenCount + change.added.count - change.resolved.count

	var examples []int64

	batch := postgres.IndexedBatch()
	postgres.CollectColumn(batch.Queue(selectExamples, row.ID, open == 0, maxExamples), &examples)

	if err := u.tx.Send(ctx, batch); err != nil {
		return nil, err
	}

	next := u.tx.Alert.UpdateOneID(row.ID).AddRevision(1).SetOpenCount(open).AddTotalCount(change.added.count).SetExampleIds(examples)
	if open == 0 {
		next.SetResolvedAt(u.now).SetAcknowledgedBy(u.acknowledgedBy)
	}

	return next.Save(ctx)
}

// log writes a line when an alert opens and when it resolves.
func (s *Service) log(ctx context.Context, events []*adminv1.AlertEvent) {
	for _, event := range events {
		told := describeEvent(event, notificationv1.Language_LANGUAGE_ENGLISH).GetAlert()
		about := []any{"alert", told.GetId(), "cause", cause.Enum.Decode(told.GetCause()), "summary", told.GetSummary()}

		switch event.GetType() {
		case cause.EventOpened:
			s.logger.WarnContext(ctx, "an alert has opened", about...)
		case cause.EventResolved:
			s.logger.InfoContext(ctx, "an alert has resolved", about...)
		}
	}
}
