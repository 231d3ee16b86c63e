package notification

import (
	"context"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/erasure"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/notification/privacy"
	"github.com/dakik-dev/dakik/internal/postgres"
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

// findErasure returns nil for an address that has not been erased.
func findErasure(ctx context.Context, client *ent.Client, current settings, address string) (*ent.Erasure, error) {
	row, err := client.Erasure.Query().Where(erasure.AddressHash(privacy.Secret(current.Secret).Hash(address))).Only(ctx)

	return row, ent.MaskNotFound(err)
}

// ReadmitPerson forgets that an address was erased. It brings none of their data back.
func (s *Service) ReadmitPerson(ctx context.Context, request *notificationv1.ReadmitPersonRequest) (*notificationv1.ReadmitPersonResponse, error) {
	address, err := parseEmailField(request.GetEmail())
	if err != nil {
		return nil, err
	}

	return &notificationv1.ReadmitPersonResponse{}, s.withSettingsLocked(ctx, func(tx *postgres.Tx, current settings) error {
		row, err := findErasure(ctx, tx.Client, current, address)

		switch {
		case err != nil:
			return err
		case row == nil:
			return apierror.New(apiv1.ErrorReason_ERROR_REASON_NOT_FOUND, "this address has not been erased; check its spelling")
		}

		if err := tx.Erasure.DeleteOne(row).Exec(ctx); err != nil {
			return err
		}

		return audit.Record(ctx, tx, current.now, "ReadmitPerson", audit.Change{Resource: erasureResource(row)})
	})
}

func erasureResource(row *ent.Erasure) string {
	return audit.Resource("notification-erasures", row.ID)
}
