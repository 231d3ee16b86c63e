package notification

import (
	"cmp"
	"context"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/predicate"
	"github.com/dakik-dev/dakik/ent/recipient"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/api/page"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/mail"
	"github.com/dakik-dev/dakik/internal/notification/person"
	"github.com/dakik-dev/dakik/internal/notification/store"
	"github.com/dakik-dev/dakik/internal/postgres"
)

var (
	recipientStatuses = convert.NewEnum[recipient.Status, notificationv1.RecipientStatus]()
	exclusionReasons  = convert.NewEnum[recipient.ExclusionReason, notificationv1.ExclusionReason]()
)

// ListRecipients lists the people of a day, or the days of a person.
func (s *Service) ListRecipients(
	ctx context.Context, request *notificationv1.ListRecipientsRequest,
) (*notificationv1.ListRecipientsResponse, error) {
	if request.GetDate() == "" && request.GetEmail() == "" {
		return nil, apierror.Invalid("date", "is required without an email")
	}

	wanted, err := page.Parse[int64](request)
	if err != nil {
		return nil, err
	}

	current, err := s.loadSettings(ctx, s.db.Client)
	if err != nil {
		return nil, err
	}

	query := s.db.Recipient.Query().Where(recipient.IDGT(wanted.AfterOr(0))).WithDay().Order(recipient.ByID()).Limit(wanted.Limit())

	if request.GetDate() != "" {
		row, err := findDay(ctx, s.db.Client, request.GetDate())
		if err != nil {
			return nil, err
		}

		query.Where(recipient.RunID(row.ID))
	}

	if request.GetEmail() != "" {
		address, _ := mail.NormalizeAddress(request.GetEmail()) // An invalid one is stored as it came.
		query.Where(recipient.Email(cmp.Or(address, mail.OneLine(request.GetEmail(), person.MaxEmailLength))))
	}

	rows, err := query.Where(recipientFilters(request.GetStatus(), request.GetSearch())...).All(ctx)
	recipients, next := page.Fill(wanted, rows, func(row *ent.Recipient) int64 { return row.ID }, func(row *ent.Recipient) *notificationv1.Recipient {
		encoded := s.encodeRecipient(row)
		encoded.Includable = standingOf(current, row).Includable()

		return encoded
	})

	return &notificationv1.ListRecipientsResponse{Recipients: recipients, NextPageToken: next}, err
}

func recipientFilters(status notificationv1.RecipientStatus, search string) []predicate.Recipient {
	filters := []predicate.Recipient{store.HasWords(search, recipient.FieldName, recipient.FieldEmail, recipient.FieldTitle, recipient.FieldUnit)}

	if stored := recipientStatuses.Decode(status); stored != "" {
		filters = append(filters, recipient.StatusEQ(stored))
	}

	return filters
}

func findDayWithPeople(ctx context.Context, client *ent.Client, date string) (*ent.Day, error) {
	row, err := findDay(ctx, client, date)
	if err == nil && row.PurgedAt != nil {
		return nil, apierror.New(apiv1.ErrorReason_ERROR_REASON_DAY_PASSED, "the people of %s have been deleted", formatDate(row.Date)).
			Because(apiv1.ErrorCause_ERROR_CAUSE_PEOPLE_DELETED)
	}

	return row, err
}

// findRecipient returns a recipient with their day.
func findRecipient(ctx context.Context, client *ent.Client, id int64) (*ent.Recipient, error) {
	row, err := client.Recipient.Query().Where(recipient.ID(id)).WithDay().Only(ctx)

	return row, postgres.IfNotFound(err, "recipient", id)
}

func erasedRecipientError(id int64) error {
	return apierror.New(apiv1.ErrorReason_ERROR_REASON_RECIPIENT_STATE, "recipient %d has been erased", id).
		Because(apiv1.ErrorCause_ERROR_CAUSE_RECIPIENT_ERASED)
}

func personOf(row *ent.Recipient) person.Person {
	return person.Person{Name: row.Name, Email: row.Email, Title: row.Title, Unit: row.Unit}
}

// encodeRecipient needs the row's day.
func (s *Service) encodeRecipient(row *ent.Recipient) *notificationv1.Recipient {
	return &notificationv1.Recipient{
		Id:              row.ID,
		Date:            formatDate(row.Edges.Day.Date),
		Name:            row.Name,
		Email:           row.Email,
		Title:           row.Title,
		Unit:            row.Unit,
		Status:          recipientStatuses.Encode(row.Status),
		ExclusionReason: exclusionReasons.Encode(row.ExclusionReason),
		Attempts:        row.Attempts,
		Resends:         row.Resends,
		MessageId:       row.MessageID,
		Reply:           row.Reply,
		AttemptedAt:     convert.Timestamp(row.AttemptedAt),
		SentAt:          convert.Timestamp(row.SentAt),
		RetryAt:         convert.Timestamp(s.retryAt(row)),
		DryRun:          row.DryRun,
		Erased:          row.Erased,

		EarlierOutcomeUnknown: row.EarlierOutcomeUnknown,
		DayOutcomeUnknown:     row.Status == recipient.StatusPending && mayHaveBeenMailed(row.Edges.Day),
	}
}

// recipientChange is all that the audit trail may keep of a recipient, since it outlives them.
func recipientChange(id int64, before, after recipient.Status) audit.Change {
	return audit.Change{
		Resource: audit.Resource("notification-recipients", id),
		Before:   &notificationv1.Recipient{Id: id, Status: recipientStatuses.Encode(before)},
		After:    &notificationv1.Recipient{Id: id, Status: recipientStatuses.Encode(after)},
	}
}
