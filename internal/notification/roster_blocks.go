package notification

import (
	"context"

	"github.com/dakik-dev/dakik/ent"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/notification/rosterfile"
	"github.com/dakik-dev/dakik/internal/notification/store"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// findBlocksToCarry returns an entry for each new address of somebody who is blocked under an old one. Otherwise a
// marriage, or the office's move to another domain, would undo an opt-out.
func findBlocksToCarry(
	ctx context.Context, client *ent.Client, old, next []*notificationv1.RosterEntry,
) (carried []*notificationv1.BlocklistEntry, summary *notificationv1.RosterBlocks, err error) {
	rows, err := client.BlocklistEntry.Query().All(ctx)
	if err != nil {
		return nil, nil, err
	}

	byAddress := make(map[string]*ent.BlocklistEntry, len(rows))
	for _, row := range rows {
		byAddress[row.Email] = row
	}

	found := rosterfile.FollowBlocks(old, next, func(address string) bool { return byAddress[address] != nil })

	for _, move := range found.Moves {
		from := byAddress[move.From]
		carried = append(carried, &notificationv1.BlocklistEntry{Email: move.To.GetEmail(), Note: from.Note, OptedOut: from.OptedOut})
	}

	return carried, found.Summary(), nil
}

func (s *Service) carryBlocks(ctx context.Context, tx *postgres.Tx, carried []*notificationv1.BlocklistEntry) error {
	if len(carried) == 0 {
		return nil
	}

	added, err := store.InsertBlocklistEntries(ctx, tx, carried, s.now())
	if err != nil {
		return err
	}

	return audit.Record(ctx, tx, s.now(), "ImportRoster",
		audit.Change{Resource: "notification-blocklist", After: &notificationv1.ImportBlocklistResponse{AddedCount: added}})
}
