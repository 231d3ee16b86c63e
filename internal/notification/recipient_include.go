package notification

import (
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
	"github.com/dakik-dev/dakik/internal/notification/rosterfile"
	"github.com/dakik-dev/dakik/internal/notification/store"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// Why somebody can be neither put back nor added.
const (
	whyBlocked    = "the address is on the blocklist; unblock it first"
	whyOffRoster  = "the roster does not have them on that day; upload one that does first"
	whyExternal   = "the address is outside the allowed domains; allow its domain first"
	whyLostWrites = "they may have been mailed in the time that the database lost; check the mail server's log"
	whyDryRun     = "the day was prepared in a dry run, and is never mailed for real"
)

// IncludeRecipient takes back an exclusion. It counts as a resend, which is how the database tells it from a mistake.
func (s *Service) IncludeRecipient(
	ctx context.Context, request *notificationv1.IncludeRecipientRequest,
) (*notificationv1.IncludeRecipientResponse, error) {
	response := &notificationv1.IncludeRecipientResponse{}

	return response, s.withSettingsLocked(ctx, func(tx *postgres.Tx, current settings) error {
		old, err := findRecipient(ctx, tx.Client, request.GetId())
		if err != nil {
			return err
		}

		if err := requireIncludable(current, old); err != nil {
			return err
		}

		if err := s.requireMailable(ctx, tx, current, old); err != nil {
			return err
		}

		row, err := tx.Recipient.UpdateOneID(old.ID).SetStatus(recipient.StatusPending).ClearExclusionReason().AddResends(1).Save(ctx)
		if err != nil {
			return err
		}

		row.Edges.Day = old.Edges.Day
		response.Recipient = s.encodeRecipient(row)

		tx.Notify(tickTopic)

		return audit.Record(ctx, tx, current.now, "IncludeRecipient", recipientChange(row.ID, old.Status, row.Status))
	})
}

// standingOf needs the row's day.
func standingOf(current settings, row *ent.Recipient) exclusion.Standing {
	return exclusion.Standing{
		Reason:        exclusion.Reason(row.ExclusionReason),
		Erased:        row.Erased,
		DayCancelled:  row.Edges.Day.Status == day.StatusCancelled,
		DayPassed:     row.Edges.Day.Date.Before(current.today()),
		DayLostWrites: row.Edges.Day.LostWrites,
	}
}

func requireIncludable(current settings, row *ent.Recipient) error {
	switch standing := standingOf(current, row); {
	case standing.Includable():
		return nil
	case standing.Erased:
		return erasedRecipientError(row.ID)
	case standing.Reason == exclusion.None:
		return inclusionRefusal(row, apiv1.ErrorCause_ERROR_CAUSE_RECIPIENT_NOT_EXCLUDED, "they are "+string(row.Status)+", not excluded")
	case standing.DayPassed:
		return tooLateToIncludeError(row.Edges.Day)
	case standing.DayCancelled:
		return requirePending(row.Edges.Day)
	case standing.DayLostWrites:
		return inclusionRefusal(row, apiv1.ErrorCause_ERROR_CAUSE_DAY_LOST_WRITES, whyLostWrites)
	default:
		return inclusionRefusal(row, apiv1.ErrorCause_ERROR_CAUSE_EXCLUSION_FINAL,
			"only somebody who was blocked, removed or left out by an approver can be")
	}
}

// requireMailable refuses whoever the next tick would exclude again, and checks what an earlier reason hid when the day
// was prepared.
func (s *Service) requireMailable(ctx context.Context, tx *postgres.Tx, current settings, row *ent.Recipient) error {
	blocked, err := isBlocked(ctx, tx.Client, row.Email)
	if err != nil {
		return err
	}

	offRoster, err := s.isOffRoster(ctx, tx, row)
	if err != nil {
		return err
	}

	// The unique index would refuse this too, but with the address in its error.
	taken, err := tx.Recipient.Query().Where(recipient.RunID(row.RunID), recipient.Email(row.Email), recipient.ExclusionReasonIsNil()).Exist(ctx)

	switch {
	case err != nil:
		return err
	case blocked:
		return inclusionRefusal(row, apiv1.ErrorCause_ERROR_CAUSE_RECIPIENT_BLOCKED, whyBlocked)
	case offRoster:
		return inclusionRefusal(row, apiv1.ErrorCause_ERROR_CAUSE_NOT_ON_ROSTER, whyOffRoster)
	case !mail.InDomains(row.Email, current.AllowedDomains):
		return inclusionRefusal(row, apiv1.ErrorCause_ERROR_CAUSE_ADDRESS_EXTERNAL, whyExternal)
	case taken:
		return inclusionRefusal(row, apiv1.ErrorCause_ERROR_CAUSE_ADDRESS_TAKEN,
			"somebody else on that day's list has the same address, and an address gets one mail a day")
	case exclusion.ExcludesDay(row.Edges.Day.DryRun, s.setup.sendsRealMail()):
		return inclusionRefusal(row, apiv1.ErrorCause_ERROR_CAUSE_DRY_RUN_DAY, whyDryRun)
	default:
		return nil
	}
}

func (s *Service) isOffRoster(ctx context.Context, tx *postgres.Tx, row *ent.Recipient) (bool, error) {
	if s.setup.Staff != nil {
		return false, nil
	}

	date := row.Edges.Day.Date
	addresses, hasRoster, err := store.RosterAddressesOn(ctx, tx, date, rosterfile.MayTakeLeapDay(date))

	return hasRoster && len(rosterfile.Leavers(map[string]int64{row.Email: row.ID}, addresses)) > 0, err
}

func inclusionRefusal(row *ent.Recipient, cause apiv1.ErrorCause, why string) error {
	return apierror.New(apiv1.ErrorReason_ERROR_REASON_RECIPIENT_STATE, "recipient %d cannot be put back: %s", row.ID, why).Because(cause)
}

func tooLateToIncludeError(row *ent.Day) error {
	return apierror.New(apiv1.ErrorReason_ERROR_REASON_DAY_PASSED, "%s has passed, so nobody can be put on it", formatDate(row.Date)).
		Because(apiv1.ErrorCause_ERROR_CAUSE_TOO_LATE_TO_INCLUDE)
}
