package notification

import (
	"context"
	"maps"
	"slices"

	"github.com/dakik-dev/dakik/ent"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/notification/store"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// findBlocksToCarry returns an entry for each new address of somebody who is blocked under an old one. Otherwise a
// marriage, or the office's move to another domain, would undo an opt-out.
func findBlocksToCarry(ctx context.Context, client *ent.Client, oldByNew map[string][]string) (carried []*notificationv1.BlocklistEntry, err error) {
	if len(oldByNew) == 0 {
		return nil, nil
	}

	rows, err := client.BlocklistEntry.Query().All(ctx)

	blocked := make(map[string]*ent.BlocklistEntry, len(rows))
	for _, row := range rows {
		blocked[row.Email] = row
	}

	for _, address := range slices.Sorted(maps.Keys(oldByNew)) {
		if at := slices.IndexFunc(oldByNew[address], func(old string) bool { return blocked[old] != nil }); at >= 0 && blocked[address] == nil {
			old := blocked[oldByNew[address][at]]
			carried = append(carried, &notificationv1.BlocklistEntry{Email: address, Note: old.Note, OptedOut: old.OptedOut})
		}
	}

	return carried, err
}

func (s *Service) carryBlocks(ctx context.Context, tx *postgres.Tx, carried []*notificationv1.BlocklistEntry) error {
	if len(carried) == 0 {
		return nil
	}

	if err := tx.Lock(ctx, store.BlocklistLock); err != nil {
		return err
	}

	added, err := store.InsertBlocklistEntries(ctx, tx, carried, s.now())
	if err != nil {
		return err
	}

	return audit.Record(ctx, tx, s.now(), "ImportRoster",
		audit.Change{Resource: "notification-blocklist", After: &notificationv1.ImportBlocklistResponse{AddedCount: added}})
}
