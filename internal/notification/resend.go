package notification

import (
	"context"
	"strconv"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/recipient"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/idempotency"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// ResendRecipient makes a rejected or unknown mail pending again, for the leader to send under a new claim.
func (s *Service) ResendRecipient(
	ctx context.Context, request *notificationv1.ResendRecipientRequest,
) (*notificationv1.ResendRecipientResponse, error) {
	target := strconv.FormatInt(request.GetId(), 10)

	return idempotency.Tx(ctx, s.db, request, target, func(tx *postgres.Tx) (*notificationv1.ResendRecipientResponse, idempotency.Made, error) {
		row, err := s.requeue(ctx, tx, request.GetId())
		if err != nil {
			return nil, idempotency.Made{}, err
		}

		return &notificationv1.ResendRecipientResponse{Recipient: s.encodeRecipient(row)}, idempotency.MadeRows(recipient.Table, row.ID), nil
	})
}

func (s *Service) requeue(ctx context.Context, tx *postgres.Tx, id int64) (*ent.Recipient, error) {
	current, err := s.lockSettings(ctx, tx)
	if err != nil {
		return nil, err
	}

	old, err := findRecipient(ctx, tx.Client, id)
	if err != nil {
		return nil, err
	}

	// The status is tested by the update, since a late answer may be changing it at this moment.
	requeued, err := tx.Recipient.Update().
		Where(recipient.ID(id), recipient.Erased(false), recipient.StatusEQ(old.Status),
			recipient.StatusIn(recipient.StatusRejected, recipient.StatusUnknown)).
		SetStatus(recipient.StatusPending).AddResends(1).ClearFailure().
		SetEarlierOutcomeUnknown(old.Status == recipient.StatusUnknown).Save(ctx)
	if err != nil {
		return nil, err
	}

	row, err := findRecipient(ctx, tx.Client, id)
	if err != nil {
		return nil, err
	}

	offRoster, err := s.isOffRoster(ctx, tx, row)
	if err != nil {
		return nil, err
	}

	switch blocked, err := isBlocked(ctx, tx.Client, row.Email); {
	case err != nil:
		return nil, err
	case row.Erased:
		return nil, erasedRecipientError(id)
	case requeued == 0:
		return nil, apierror.New(apiv1.ErrorReason_ERROR_REASON_RECIPIENT_STATE,
			"recipient %d is %s, and only a rejected or unknown mail can be sent again", id, row.Status).
			Because(apiv1.ErrorCause_ERROR_CAUSE_RECIPIENT_NOT_FAILED)
	case old.Status == recipient.StatusRejected && row.Edges.Day.LostWrites:
		return nil, apierror.New(apiv1.ErrorReason_ERROR_REASON_RECIPIENT_STATE, "recipient %d was not resent: %s", id, whyLostWrites).
			Because(apiv1.ErrorCause_ERROR_CAUSE_DAY_LOST_WRITES)
	case blocked:
		return nil, apierror.New(apiv1.ErrorReason_ERROR_REASON_RECIPIENT_STATE, "recipient %d is on the blocklist", id).
			Because(apiv1.ErrorCause_ERROR_CAUSE_RECIPIENT_BLOCKED)
	case offRoster:
		return nil, apierror.New(apiv1.ErrorReason_ERROR_REASON_RECIPIENT_STATE, "the roster no longer has the address of recipient %d on that day", id).
			Because(apiv1.ErrorCause_ERROR_CAUSE_NOT_ON_ROSTER)
	case !current.Enabled:
		return nil, current.requireEnabled()
	}

	tx.Notify(tickTopic)

	return row, audit.Record(ctx, tx, current.now, "ResendRecipient", recipientChange(id, old.Status, row.Status))
}
