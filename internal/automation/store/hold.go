package store

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/ent/hold"
	"github.com/dakik-dev/dakik/ent/job"
	"github.com/dakik-dev/dakik/ent/predicate"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/postgres"
)

const selectHolds = `
	SELECT id, device_ids, labels, reason, until, released_at FROM automation_holds
	WHERE coalesce(least(until, released_at), 'infinity') > $1
	ORDER BY id`

// LoadRules returns the command types, and the holds that had not ended by since. That must be no later than the
// oldest occurrence whose run is about to be created.
func LoadRules(ctx context.Context, tx *postgres.Tx, catalogs *CatalogCache, since time.Time) (run.Rules, error) {
	return sendWithRules(ctx, tx, catalogs, &pgx.Batch{}, since)
}

// sendWithRules is LoadRules in the same round trip as a batch.
func sendWithRules(ctx context.Context, tx *postgres.Tx, catalogs *CatalogCache, batch *pgx.Batch, since time.Time) (run.Rules, error) {
	var holds []*run.Hold

	postgres.Collect(batch.Queue(selectHolds, since), &holds, func(h *run.Hold) []any {
		return []any{&h.ID, &h.DeviceIDs, &h.Labels, &h.Reason, &h.Until, &h.ReleasedAt}
	})

	catalog, err := catalogs.sendWith(ctx, tx, tx.Client, batch)
	if err != nil {
		return run.Rules{}, err
	}

	for _, h := range holds {
		slices.Sort(h.DeviceIDs)
	}

	return run.Rules{Holds: holds, Types: catalog.Types}, nil
}

// HoldInForce is run.Hold's InForce as a filter for Ent.
func HoldInForce(now time.Time) predicate.Hold {
	return hold.And(hold.ReleasedAtIsNil(), hold.Or(hold.UntilIsNil(), hold.UntilGT(now)))
}

// DevicesWithLabels returns the devices of the jobs that have all of the labels. Deleted and one-off jobs count too,
// since what they started may still be running.
func DevicesWithLabels(ctx context.Context, tx *postgres.Tx, labels map[string]string) ([]string, error) {
	query := tx.Job.Query()
	if len(labels) > 0 {
		query.Where(postgres.Contains(job.FieldLabels, labels))
	}

	return query.Unique(true).Select(job.FieldDeviceID).Strings(ctx)
}
