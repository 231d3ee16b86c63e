package store

import (
	"context"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/list"
)

// LoadAdjustments returns them all. One that is over still applies to an occurrence that the leader comes to late.
func LoadAdjustments(ctx context.Context, client *ent.Client) (run.Adjustments, error) {
	rows, err := client.Adjustment.Query().All(ctx)

	return run.IndexAdjustments(list.Map(rows, AdjustmentOf)...), err
}

// AdjustmentOf returns what the rules need of an adjustment.
func AdjustmentOf(row *ent.Adjustment) *run.Adjustment {
	return &run.Adjustment{DeviceIDs: row.DeviceIds, Labels: row.Labels, Percent: row.Percent, StartsAt: row.StartsAt, Until: row.Until}
}
