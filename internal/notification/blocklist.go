package notification

import (
	"context"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/blocklistentry"
	"github.com/dakik-dev/dakik/ent/recipient"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/idempotency"
	"github.com/dakik-dev/dakik/internal/api/page"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/notification/exclusion"
	"github.com/dakik-dev/dakik/internal/notification/roster"
	"github.com/dakik-dev/dakik/internal/notification/store"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// AddToBlocklist blocks an address. It is excluded at once from the days that are already prepared.
func (s *Service) AddToBlocklist(
	ctx context.Context, request *notificationv1.AddToBlocklistRequest,
) (*notificationv1.AddToBlocklistResponse, error) {
	address, err := parseEmailField(request.GetEmail())
	if err != nil {
		return nil, err
	}

	return idempotency.Tx(ctx, s.db, request, "", func(tx *postgres.Tx) (*notificationv1.AddToBlocklistResponse, idempotency.Made, error) {
		row, err := s.block(ctx, tx, address, request)
		if err != nil {
			return nil, idempotency.Made{}, err
		}

		response := &notificationv1.AddToBlocklistResponse{Entry: encodeBlocklistEntry(row)}

		if s.setup.Staff == nil {
			response.NotOnRoster, err = roster.Lacks(ctx, tx.Client, address)
		}

		return response, idempotency.MadeRows(blocklistentry.Table, row.ID), err
	})
}

func (s *Service) block(
	ctx context.Context, tx *postgres.Tx, address string, request *notificationv1.AddToBlocklistRequest,
) (*ent.BlocklistEntry, error) {
	// Left to the unique index, a repeat would put the address in PostgreSQL's log.
	if err := tx.Lock(ctx, store.BlocklistLock); err != nil {
		return nil, err
	}

	current, err := s.loadSettings(ctx, tx.Client)
	if err != nil {
		return nil, err
	}

	erasure, err := findErasure(ctx, tx.Client, current, address)
	if err != nil {
		return nil, err
	}

	now := current.now

	switch blocked, err := isBlocked(ctx, tx.Client, address); {
	case err != nil:
		return nil, err
	case blocked:
		return nil, apierror.Field(apiv1.ErrorReason_ERROR_REASON_ALREADY_EXISTS, "email", "%s is already on the blocklist", address).
			Because(apiv1.ErrorCause_ERROR_CAUSE_ALREADY_BLOCKED)
	case erasure != nil:
		return nil, apierror.Field(apiv1.ErrorReason_ERROR_REASON_ALREADY_EXISTS, "email",
			"%s has been erased, so it is never mailed and is not stored again", address).Because(apiv1.ErrorCause_ERROR_CAUSE_ADDRESS_ERASED)
	case request.GetValidateOnly():
		return &ent.BlocklistEntry{Email: address, Note: request.GetNote(), CreatedAt: now}, nil
	}

	row, err := tx.BlocklistEntry.Create().SetEmail(address).SetNote(request.GetNote()).SetCreatedAt(now).Save(ctx)
	if err != nil {
		return nil, err
	}

	if err := excludeBlocked(ctx, tx); err != nil {
		return nil, err
	}

	tx.Notify(tickTopic)

	return row, audit.Record(ctx, tx, now, "AddToBlocklist",
		audit.Change{Resource: audit.Resource("notification-blocklist", row.ID), After: &notificationv1.BlocklistEntry{Id: row.ID}})
}

// RemoveFromBlocklist unblocks an address.
func (s *Service) RemoveFromBlocklist(
	ctx context.Context, request *notificationv1.RemoveFromBlocklistRequest,
) (*notificationv1.RemoveFromBlocklistResponse, error) {
	address, err := parseEmailField(request.GetEmail())
	if err != nil {
		return nil, err
	}

	return &notificationv1.RemoveFromBlocklistResponse{}, s.db.Tx(ctx, func(tx *postgres.Tx) error {
		if err := tx.Lock(ctx, store.BlocklistLock); err != nil {
			return err
		}

		id, err := tx.BlocklistEntry.Query().Where(blocklistentry.Email(address)).OnlyID(ctx)
		if ent.IsNotFound(err) {
			return apierror.New(apiv1.ErrorReason_ERROR_REASON_NOT_FOUND, "%s is not on the blocklist", address)
		}

		if err != nil {
			return err
		}

		if err := tx.BlocklistEntry.DeleteOneID(id).Exec(ctx); err != nil {
			return err
		}

		if err := idempotency.Forget(ctx, tx, &notificationv1.AddToBlocklistRequest{}, blocklistentry.Table); err != nil {
			return err
		}

		return audit.Record(ctx, tx, s.now(), "RemoveFromBlocklist",
			audit.Change{Resource: audit.Resource("notification-blocklist", id), Before: &notificationv1.BlocklistEntry{Id: id}})
	})
}

// ListBlocklist lists the blocklist, oldest first.
func (s *Service) ListBlocklist(
	ctx context.Context, request *notificationv1.ListBlocklistRequest,
) (*notificationv1.ListBlocklistResponse, error) {
	wanted, err := page.Parse[int64](request)
	if err != nil {
		return nil, err
	}

	rows, err := s.db.BlocklistEntry.Query().Where(store.HasWords(request.GetSearch(), blocklistentry.FieldEmail, blocklistentry.FieldNote)).
		Where(blocklistentry.IDGT(wanted.AfterOr(0))).Order(blocklistentry.ByID()).Limit(wanted.Limit()).All(ctx)
	entries, next := page.Fill(wanted, rows, func(row *ent.BlocklistEntry) int64 { return row.ID }, encodeBlocklistEntry)

	return &notificationv1.ListBlocklistResponse{Entries: entries, NextPageToken: next}, err
}

// excludeBlocked excludes the pending people who are on the blocklist. It takes store.DecisionLock only if there are any.
func excludeBlocked(ctx context.Context, tx *postgres.Tx) error {
	blocked := recipient.And(onOpenDay(), recipient.StatusEQ(recipient.StatusPending), store.OnBlocklist)

	if exists, err := tx.Recipient.Query().Where(blocked).Exist(ctx); err != nil || !exists {
		return err
	}

	if err := tx.Lock(ctx, store.DecisionLock); err != nil {
		return err
	}

	_, err := excludePending(ctx, tx, blocked, exclusion.Blocklisted)

	return err
}

func isBlocked(ctx context.Context, client *ent.Client, address string) (bool, error) {
	return client.BlocklistEntry.Query().Where(blocklistentry.Email(address)).Exist(ctx)
}

func loadBlocklist(ctx context.Context, client *ent.Client) (map[string]bool, error) {
	addresses, err := client.BlocklistEntry.Query().Select(blocklistentry.FieldEmail).Strings(ctx)

	blocked := make(map[string]bool, len(addresses))
	for _, address := range addresses {
		blocked[address] = true
	}

	return blocked, err
}

func encodeBlocklistEntry(row *ent.BlocklistEntry) *notificationv1.BlocklistEntry {
	return &notificationv1.BlocklistEntry{Id: row.ID, Email: row.Email, Note: row.Note, OptedOut: row.OptedOut, CreatedAt: timestamppb.New(row.CreatedAt)}
}
