package notification

import (
	"context"
	"slices"

	entsql "entgo.io/ent/dialect/sql"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/approver"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/idempotency"
	"github.com/dakik-dev/dakik/internal/api/page"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/auth"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// maxApprovers bounds the transaction that mails them all.
const maxApprovers = 100

// AddApprover adds an approver.
func (s *Service) AddApprover(ctx context.Context, request *notificationv1.AddApproverRequest) (*notificationv1.AddApproverResponse, error) {
	address, err := parseEmailField(request.GetEmail())
	if err != nil {
		return nil, err
	}

	return idempotency.Tx(ctx, s.db, request, "", func(tx *postgres.Tx) (*notificationv1.AddApproverResponse, idempotency.Made, error) {
		row, err := s.addApprover(ctx, tx, address, request.GetValidateOnly())
		if err != nil {
			return nil, idempotency.Made{}, err
		}

		return &notificationv1.AddApproverResponse{Approver: encodeApprover(row)}, idempotency.MadeRows(approver.Table, row.ID), nil
	})
}

func (s *Service) addApprover(ctx context.Context, tx *postgres.Tx, address string, validateOnly bool) (*ent.Approver, error) {
	current, err := s.lockSettings(ctx, tx)
	if err != nil {
		return nil, err
	}

	others, err := tx.Approver.Query().Select(approver.FieldEmail).Strings(ctx)

	switch {
	case err != nil:
		return nil, err
	case slices.Contains(others, address):
		return nil, apierror.Field(apiv1.ErrorReason_ERROR_REASON_ALREADY_EXISTS, "email", "%s is already an approver", address).
			Because(apiv1.ErrorCause_ERROR_CAUSE_ALREADY_APPROVER)
	case len(others) >= maxApprovers:
		return nil, apierror.Invalid("email", "there can be at most %d approvers", maxApprovers).
			Because(apiv1.ErrorCause_ERROR_CAUSE_TOO_MANY_APPROVERS, "limit", maxApprovers)
	case validateOnly:
		return &ent.Approver{Email: address, CreatedAt: current.now}, nil
	}

	row, err := tx.Approver.Create().SetEmail(address).SetCreatedAt(current.now).Save(ctx)
	if err != nil {
		return nil, err
	}

	return row, audit.Record(ctx, tx, current.now, "AddApprover",
		audit.Change{Resource: approverResource(row), After: encodeApprover(row)})
}

// RemoveApprover removes an approver, with their sign-ins, their links and the notices that are queued for them.
func (s *Service) RemoveApprover(
	ctx context.Context, request *notificationv1.RemoveApproverRequest,
) (*notificationv1.RemoveApproverResponse, error) {
	address, err := parseEmailField(request.GetEmail())
	if err != nil {
		return nil, err
	}

	return &notificationv1.RemoveApproverResponse{}, s.withSettingsLocked(ctx, func(tx *postgres.Tx, current settings) error {
		all, err := tx.Approver.Query().All(ctx)
		if err != nil {
			return err
		}

		at := slices.IndexFunc(all, func(row *ent.Approver) bool { return row.Email == address })

		switch {
		case at < 0:
			return apierror.New(apiv1.ErrorReason_ERROR_REASON_NOT_FOUND, "%s is not an approver", address)
		case len(all) == 1 && current.Enabled:
			return apierror.New(apiv1.ErrorReason_ERROR_REASON_PREREQUISITE_MISSING,
				"%s is the last approver; add another, or switch the daily mail off", address).Because(apiv1.ErrorCause_ERROR_CAUSE_LAST_APPROVER)
		}

		if err := tx.Approver.DeleteOne(all[at]).Exec(ctx); err != nil {
			return err
		}

		tx.Notify(auth.RevocationTopic)

		if err := idempotency.Forget(ctx, tx, &notificationv1.AddApproverRequest{}, approver.Table); err != nil {
			return err
		}

		return audit.Record(ctx, tx, current.now, "RemoveApprover",
			audit.Change{Resource: approverResource(all[at]), Before: encodeApprover(all[at])})
	})
}

// ListApprovers lists approvers, oldest first.
func (s *Service) ListApprovers(
	ctx context.Context, request *notificationv1.ListApproversRequest,
) (*notificationv1.ListApproversResponse, error) {
	wanted, err := page.Parse[int64](request)
	if err != nil {
		return nil, err
	}

	rows, err := s.db.Approver.Query().Where(approver.IDGT(wanted.AfterOr(0))).Order(approver.ByID()).Limit(wanted.Limit()).All(ctx)
	approvers, next := page.Fill(wanted, rows, func(row *ent.Approver) int64 { return row.ID }, encodeApprover)

	return &notificationv1.ListApproversResponse{Approvers: approvers, NextPageToken: next}, err
}

// lockApprover is an auth.LockApproverFunc.
func lockApprover(ctx context.Context, tx *postgres.Tx, id int64) (audit.Actor, error) {
	row, err := tx.Approver.Query().Where(approver.ID(id), func(selector *entsql.Selector) { selector.ForUpdate() }).Only(ctx)
	if ent.IsNotFound(err) {
		return audit.Actor{}, auth.ErrNoApprover
	} else if err != nil {
		return audit.Actor{}, err
	}

	return audit.Actor{ID: approverResource(row), Name: row.Email}, nil
}

func approverResource(row *ent.Approver) string {
	return audit.Resource("notification-approvers", row.ID)
}

func encodeApprover(row *ent.Approver) *notificationv1.Approver {
	return &notificationv1.Approver{Id: row.ID, Email: row.Email, CreatedAt: timestamppb.New(row.CreatedAt)}
}
