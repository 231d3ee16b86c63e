package alert

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/types/known/timestamppb"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	"github.com/dakik-dev/dakik/internal/alert/cause"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// maxExamples is how many items an alert or an event shows.
const maxExamples = 5

type sender interface {
	Send(ctx context.Context, batch *pgx.Batch) error
}

// storedItem has no Arguments, which are its alert's.
type storedItem struct {
	cause.Item

	id             int64
	openedAt       time.Time
	resolvedAt     *time.Time
	acknowledgedBy string
	// These are its device's and its run's at present. They are read only for an item that is shown.
	deviceName, timezone string
	safe                 bool
}

const (
	itemColumns = `i.id, i.key, i.name, i.device_id, i.record_id, i.error_code, i.detail, i.opened_at, i.resolved_at, i.acknowledged_by`

	// selectShownItems goes on with a WHERE.
	selectShownItems = `
		SELECT ` + itemColumns + `, coalesce(d.name, ''), coalesce(d.timezone, ''),
			i.device_id <> '' AND (SELECT safe FROM automation_job_runs WHERE id = i.record_id) IS TRUE
		FROM alert_items i LEFT JOIN LATERAL (SELECT name, timezone FROM automation_devices WHERE id = i.device_id OFFSET 0) d ON true `

	selectOpenItems = `
		SELECT ` + itemColumns + ` FROM alerts a, LATERAL (
			SELECT * FROM alert_items WHERE alert_id = a.id AND resolved_at IS NULL OFFSET 0) i
		WHERE a.cause = $1 AND a.resolved_at IS NULL`
	selectItemsByID        = selectShownItems + `WHERE i.id = ANY ($1)`
	selectAcknowledgedKeys = `
		SELECT key, true FROM alerts a, LATERAL (SELECT key FROM alert_items WHERE alert_id = a.id AND acknowledged_by <> '' OFFSET 0) i
		WHERE a.cause = $1`
)

func (i *storedItem) fields() []any {
	return []any{&i.id, &i.Key, &i.Name, &i.DeviceID, &i.RecordID, &i.ErrorCode, &i.Detail, &i.openedAt, &i.resolvedAt, &i.acknowledgedBy}
}

func (i *storedItem) shownFields() []any {
	return append(i.fields(), &i.deviceName, &i.timezone, &i.safe)
}

func (i *storedItem) encode(c cause.Cause) *adminv1.AlertItem {
	encoded := c.Encode(i.Item)
	encoded.Name, encoded.Timezone, encoded.Safe = cause.Titled(encoded.GetName(), i.deviceName), i.timezone, i.safe
	encoded.Id, encoded.OpenedAt = i.id, timestamppb.New(i.openedAt)
	encoded.ResolvedAt, encoded.AcknowledgedBy = convert.Timestamp(i.resolvedAt), i.acknowledgedBy

	return encoded
}

func loadOpenItems(ctx context.Context, from sender, c cause.Cause) (items []*storedItem, err error) {
	batch := postgres.IndexedBatch()
	postgres.Collect(batch.Queue(selectOpenItems, c), &items, (*storedItem).fields)

	err = from.Send(ctx, batch)

	return items, err
}

func acknowledgedKeys(ctx context.Context, from sender, c cause.Cause) (map[string]bool, error) {
	keys := map[string]bool{}

	batch := &pgx.Batch{}
	postgres.CollectPairs(batch.Queue(selectAcknowledgedKeys, c), keys)

	return keys, from.Send(ctx, batch)
}

// itemsByID are some items. Those that have been purged are missing.
type itemsByID map[int64]*storedItem

func loadItems(ctx context.Context, from sender, ids []int64) (itemsByID, error) {
	items := itemsByID{}
	if len(ids) == 0 {
		return items, nil
	}

	batch := postgres.IndexedBatch()
	batch.Queue(selectItemsByID, ids).Query(func(rows pgx.Rows) error {
		return postgres.ScanEach(rows, (*storedItem).shownFields, func(item *storedItem) { items[item.id] = item })
	})

	return items, from.Send(ctx, batch)
}

func (all itemsByID) encode(c cause.Cause, ids []int64) (encoded []*adminv1.AlertItem) {
	for _, id := range ids {
		if item := all[id]; item != nil {
			encoded = append(encoded, item.encode(c))
		}
	}

	return encoded
}
