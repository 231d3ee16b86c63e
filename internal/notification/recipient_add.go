package notification

import (
	"cmp"
	"context"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/day"
	"github.com/dakik-dev/dakik/ent/recipient"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/mail"
	"github.com/dakik-dev/dakik/internal/notification/exclusion"
	"github.com/dakik-dev/dakik/internal/notification/person"
	"github.com/dakik-dev/dakik/internal/notification/store"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// AddRecipient copies one more person from their source to a prepared day.
func (s *Service) AddRecipient(ctx context.Context, request *notificationv1.AddRecipientRequest) (*notificationv1.AddRecipientResponse, error) {
	address, err := parseEmailField(request.GetEmail())
	if err != nil {
		return nil, err
	}

	current, err := s.loadSettings(ctx, s.db.Client)
	if err != nil {
		return nil, err
	}

	// Checking first spares the staff service, and tells nobody who was born on a day that is not prepared.
	row, err := s.findDayToAddTo(ctx, s.db.Client, current, request.GetDate(), address)
	if err != nil {
		return nil, err
	}

	people, err := s.fetchPeople(ctx, row.Date)
	if err != nil {
		return nil, err
	}

	source := byAddress(people)

	who, found := source[address]
	if !found {
		return nil, s.notInSourceError()
	}

	response := &notificationv1.AddRecipientResponse{}

	return response, s.withSettingsLocked(ctx, func(tx *postgres.Tx, current settings) error {
		row, err := s.findDayToAddTo(ctx, tx.Client, current, request.GetDate(), address)
		if err != nil {
			return err
		}

		if err := settleOldAddresses(ctx, tx, row.ID, who.Name, source); err != nil {
			return err
		}

		added, err := tx.Recipient.Create().SetRunID(row.ID).SetStatus(recipient.StatusPending).
			SetName(who.Name).SetEmail(address).SetTitle(who.Title).SetUnit(who.Unit).Save(ctx)
		if err != nil {
			return err
		}

		added.Edges.Day = row
		response.Recipient = s.encodeRecipient(added)

		tx.Notify(tickTopic)

		change := recipientChange(added.ID, "", added.Status)
		change.Before = nil

		return audit.Record(ctx, tx, current.now, "AddRecipient", change)
	})
}

// findDayToAddTo refuses a day that takes nobody, and an address that it has or would exclude.
func (s *Service) findDayToAddTo(ctx context.Context, client *ent.Client, current settings, date, address string) (*ent.Day, error) {
	row, err := findDay(ctx, client, date)
	if err != nil {
		return nil, err
	}

	if err := s.requireTakesPeople(current, row); err != nil {
		return nil, err
	}

	listed, listedErr := client.Recipient.Query().Where(store.ListedOn(row.ID), recipient.Email(address)).Exist(ctx)
	erasure, erasureErr := findErasure(ctx, client, current, address)
	blocked, blockedErr := isBlocked(ctx, client, address)

	switch err := cmp.Or(listedErr, erasureErr, blockedErr); {
	case err != nil:
		return nil, err
	case listed:
		return nil, apierror.New(apiv1.ErrorReason_ERROR_REASON_ALREADY_EXISTS, "the address is already on the list of %s", formatDate(row.Date)).
			Because(apiv1.ErrorCause_ERROR_CAUSE_ALREADY_ON_DAY)
	case erasure != nil:
		return nil, additionRefusal(apiv1.ErrorCause_ERROR_CAUSE_RECIPIENT_ERASED, "the person has been erased")
	case blocked:
		return nil, additionRefusal(apiv1.ErrorCause_ERROR_CAUSE_RECIPIENT_BLOCKED, whyBlocked)
	case !mail.InDomains(address, current.AllowedDomains):
		return nil, additionRefusal(apiv1.ErrorCause_ERROR_CAUSE_ADDRESS_EXTERNAL, whyExternal)
	default:
		return row, nil
	}
}

func (s *Service) requireTakesPeople(current settings, row *ent.Day) error {
	switch {
	case row.Date.Before(current.today()) || row.PurgedAt != nil:
		return tooLateToIncludeError(row)
	case row.Status == day.StatusCancelled:
		return requirePending(row)
	case row.LostWrites:
		return additionRefusal(apiv1.ErrorCause_ERROR_CAUSE_DAY_LOST_WRITES, whyLostWrites)
	case exclusion.ExcludesDay(row.DryRun, s.setup.sendsRealMail()):
		return additionRefusal(apiv1.ErrorCause_ERROR_CAUSE_DRY_RUN_DAY, whyDryRun)
	default:
		return nil
	}
}

// settleOldAddresses keeps a person whose address has been corrected from being mailed at both, or in spite of a block.
func settleOldAddresses(ctx context.Context, tx *postgres.Tx, dayID int64, name string, source map[string]person.Person) error {
	namesakes, err := tx.Recipient.Query().Where(recipient.RunID(dayID), recipient.Name(name)).All(ctx)
	if err != nil {
		return err
	}

	old := unlistedIDs(namesakes, source)

	blocked, err := tx.Recipient.Query().Where(recipient.IDIn(old...), store.OnBlocklist).Exist(ctx)
	if err != nil || blocked {
		return cmp.Or(err, additionRefusal(apiv1.ErrorCause_ERROR_CAUSE_OLD_ADDRESS_BLOCKED,
			"the day has their name under an old address, which is blocked; block the new one too, or unblock the old one"))
	}

	_, err = excludeRemoved(ctx, tx, old)

	return err
}

func (s *Service) notInSourceError() error {
	if s.setup.Staff != nil {
		return additionRefusal(apiv1.ErrorCause_ERROR_CAUSE_NOT_IN_STAFF_SERVICE, "the staff service does not have them on that day")
	}

	return additionRefusal(apiv1.ErrorCause_ERROR_CAUSE_NOT_ON_ROSTER, whyOffRoster)
}

func additionRefusal(cause apiv1.ErrorCause, why string) error {
	return apierror.New(apiv1.ErrorReason_ERROR_REASON_RECIPIENT_STATE, "nobody was added: %s", why).Because(cause)
}
