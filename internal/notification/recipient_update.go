package notification

import (
	"context"

	"github.com/dakik-dev/dakik/ent/day"
	"github.com/dakik-dev/dakik/ent/recipient"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/mail"
	"github.com/dakik-dev/dakik/internal/notification/person"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// UpdateRecipient corrects the name or the title of somebody who has not been mailed yet.
func (s *Service) UpdateRecipient(
	ctx context.Context, request *notificationv1.UpdateRecipientRequest,
) (*notificationv1.UpdateRecipientResponse, error) {
	name, title := mail.OneLine(request.GetName(), person.MaxFieldLength), mail.OneLine(request.GetTitle(), person.MaxFieldLength)

	if name == "" && (request.Name != nil || request.Title == nil) {
		return nil, apierror.Invalid("name", "must not be empty").Because(apiv1.ErrorCause_ERROR_CAUSE_EMPTY_NAME)
	}

	response := &notificationv1.UpdateRecipientResponse{}

	return response, s.withSettingsLocked(ctx, func(tx *postgres.Tx, current settings) error {
		// The status is tested by the update, since the person may be claimed at this moment.
		update := tx.Recipient.Update().Where(recipient.ID(request.GetId()), recipient.Erased(false), onOpenDay(),
			recipient.StatusIn(recipient.StatusPending, recipient.StatusRejected, recipient.StatusUnknown))

		if request.Name != nil {
			update.SetName(name)
		}

		if request.Title != nil {
			update.SetTitle(title)
		}

		updated, err := update.Save(ctx)
		if err != nil {
			return err
		}

		row, err := findRecipient(ctx, tx.Client, request.GetId())

		switch {
		case err != nil:
			return err
		case row.Erased:
			return erasedRecipientError(row.ID)
		case row.Edges.Day.Status == day.StatusCancelled:
			return requirePending(row.Edges.Day)
		case updated == 0:
			return apierror.New(apiv1.ErrorReason_ERROR_REASON_RECIPIENT_STATE,
				"recipient %d is %s, and a name can be corrected only while a mail may still go", row.ID, row.Status).
				Because(apiv1.ErrorCause_ERROR_CAUSE_TOO_LATE_TO_CORRECT)
		}

		response.Recipient = s.encodeRecipient(row)

		return audit.Record(ctx, tx, current.now, "UpdateRecipient", recipientChange(row.ID, row.Status, row.Status))
	})
}
