package notification

import (
	"context"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/internal/notification/privacy"
)

// loadErased returns a test of whether a normalised address has been erased. The answer holds for as long as the
// caller has store.RosterLock, BlocklistLock, PreparationLock or DecisionLock, since an erasure takes them all.
func loadErased(ctx context.Context, client *ent.Client, current settings) (func(address string) bool, error) {
	rows, err := client.Erasure.Query().All(ctx)

	hashes := make(map[string]bool, len(rows))
	for _, row := range rows {
		hashes[string(row.AddressHash)] = true
	}

	return func(address string) bool {
		return len(hashes) > 0 && hashes[string(privacy.Secret(current.Secret).Hash(address))]
	}, err
}
