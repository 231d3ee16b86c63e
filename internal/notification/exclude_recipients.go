package notification

import (
	"context"
	"slices"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/day"
	"github.com/dakik-dev/dakik/ent/predicate"
	"github.com/dakik-dev/dakik/ent/recipient"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/notification/exclusion"
	"github.com/dakik-dev/dakik/internal/notification/store"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// ExcludeRecipients leaves out people who have not been mailed yet.
func (s *Service) ExcludeRecipients(
	ctx context.Context, request *notificationv1.ExcludeRecipientsRequest,
) (*notificationv1.ExcludeRecipientsResponse, error) {
	response := &notificationv1.ExcludeRecipientsResponse{}

	return response, s.withSettingsLocked(ctx, func(tx *postgres.Tx, current settings) error {
		row, err := findDayWithPeople(ctx, tx.Client, request.GetDate())

		switch {
		case err != nil:
			return err
		case row.Status == day.StatusCancelled:
			return requirePending(row)
		}

		before, err := s.encodeOneDay(ctx, tx.Client, current, row)
		if err != nil {
			return err
		}

		var (
			changes []audit.Change
			changed bool
		)

		if request.GetAllPending() {
			response.ExcludedCount, changed, err = store.ExcludeAllPending(ctx, tx, row.ID)
		} else {
			changes, err = excludeEach(ctx, tx, row, request.GetRecipientIds())
			response.ExcludedCount, changed = int32(len(changes)), len(changes) > 0
		}

		if err != nil {
			return err
		}

		if response.Run, err = s.encodeOneDay(ctx, tx.Client, current, row); err != nil || !changed {
			return err
		}

		tx.Notify(tickTopic)

		return audit.Record(ctx, tx, current.now, "ExcludeRecipients",
			append(changes, audit.Change{Resource: dayResource(row), Before: before, After: response.GetRun()})...)
	})
}

// excludeEach fails unless all of those people are then excluded. It looks at them again after the update, since a
// claim may have come first.
func excludeEach(ctx context.Context, tx *postgres.Tx, dayRow *ent.Day, ids []int64) ([]audit.Change, error) {
	chosen := recipient.And(recipient.RunID(dayRow.ID), recipient.IDIn(ids...))

	pending, err := tx.Recipient.Query().Where(chosen, recipient.StatusEQ(recipient.StatusPending)).Order(recipient.ByID()).IDs(ctx)
	if err != nil {
		return nil, err
	}

	if _, err := excludePending(ctx, tx, chosen, exclusion.Manual); err != nil {
		return nil, err
	}

	rows, err := tx.Recipient.Query().Where(chosen).Order(recipient.ByID()).All(ctx)
	if err != nil {
		return nil, err
	}

	for _, id := range ids {
		switch at := slices.IndexFunc(rows, func(row *ent.Recipient) bool { return row.ID == id }); {
		case at < 0:
			return nil, apierror.New(apiv1.ErrorReason_ERROR_REASON_NOT_FOUND, "%s has no recipient with id %d", formatDate(dayRow.Date), id)
		case rows[at].Status != recipient.StatusExcluded && (rows[at].Status != recipient.StatusUnknown || !rows[at].EarlierOutcomeUnknown):
			return nil, apierror.New(apiv1.ErrorReason_ERROR_REASON_RECIPIENT_STATE,
				"recipient %d is %s, and only a pending one can be excluded; nobody was", id, rows[at].Status).
				Because(apiv1.ErrorCause_ERROR_CAUSE_RECIPIENT_NOT_PENDING)
		}
	}

	var changes []audit.Change

	for _, row := range rows {
		if slices.Contains(pending, row.ID) {
			changes = append(changes, recipientChange(row.ID, recipient.StatusPending, row.Status))
		}
	}

	return changes, nil
}

// excludePending leaves out those of the chosen who are pending, and counts them.
func excludePending(ctx context.Context, tx *postgres.Tx, chosen predicate.Recipient, reason exclusion.Reason) (int, error) {
	return endPending(ctx, tx, chosen,
		tx.Recipient.Update().SetStatus(recipient.StatusExcluded).SetExclusionReason(recipient.ExclusionReason(reason)))
}

// endPending gives those of the chosen who are pending an ending which says that they have no mail, and counts them.
// Whoever may already have it goes back to unknown instead.
func endPending(ctx context.Context, tx *postgres.Tx, chosen predicate.Recipient, ending *ent.RecipientUpdate) (int, error) {
	pending := recipient.And(chosen, recipient.StatusEQ(recipient.StatusPending))

	unknown, err := tx.Recipient.Update().Where(pending, recipient.EarlierOutcomeUnknown(true)).
		SetStatus(recipient.StatusUnknown).ClearFailure().Save(ctx)
	if err != nil {
		return 0, err
	}

	ended, err := ending.Where(pending, recipient.EarlierOutcomeUnknown(false)).ClearFailure().Save(ctx)

	return unknown + ended, err
}

// onOpenDay are the people whose day may still be mailed.
func onOpenDay() predicate.Recipient {
	return recipient.HasDayWith(day.StatusNEQ(day.StatusCancelled))
}
