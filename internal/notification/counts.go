package notification

import (
	"context"
	"maps"
	"slices"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/recipient"
	"github.com/dakik-dev/dakik/internal/notification/exclusion"
)

// counts are how many of a day's people have each status.
type counts map[string]int32

func (c counts) of(status recipient.Status) int32 {
	return c[string(status)]
}

// countRecipients counts the rows themselves for as long as a day has them, so that no count can drift.
func countRecipients(ctx context.Context, client *ent.Client, days ...*ent.Day) (map[int64]counts, error) {
	counted := make(map[int64]counts, len(days))

	for _, row := range days {
		counted[row.ID] = counts{}
		maps.Copy(counted[row.ID], row.FinalCounts)
	}

	var groups []struct {
		RunID  int64  `json:"run_id"`
		Status string `json:"status"`
		Count  int32  `json:"count"`
	}

	err := client.Recipient.Query().Where(recipient.RunIDIn(slices.Collect(maps.Keys(counted))...)).
		GroupBy(recipient.FieldRunID, recipient.FieldStatus).Aggregate(ent.Count()).Scan(ctx, &groups)

	for _, group := range groups {
		counted[group.RunID][group.Status] = group.Count
	}

	return counted, err
}

// countByStatus counts a list that has not been stored yet.
func countByStatus(entries []exclusion.Entry) counts {
	counted := counts{}

	for _, entry := range entries {
		if entry.Reason == exclusion.None {
			counted[string(recipient.StatusPending)]++
		} else {
			counted[string(recipient.StatusExcluded)]++
		}
	}

	return counted
}
