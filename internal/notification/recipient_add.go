package notification

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/day"
	"github.com/dakik-dev/dakik/ent/recipient"
	"github.com/dakik-dev/dakik/ent/rosterentry"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/mail"
	"github.com/dakik-dev/dakik/internal/notification/exclusion"
	"github.com/dakik-dev/dakik/internal/notification/person"
	"github.com/dakik-dev/dakik/internal/notification/roster"
	"github.com/dakik-dev/dakik/internal/notification/store"
	"github.com/dakik-dev/dakik/internal/postgres"
)

const maxMissingPeople = 200

// ListMissingPeople lists whom AddRecipient would add. It does not ask a staff service, since the panel repeats the call.
func (s *Service) ListMissingPeople(
	ctx context.Context, request *notificationv1.ListMissingPeopleRequest,
) (*notificationv1.ListMissingPeopleResponse, error) {
	current, err := s.loadSettings(ctx, s.db.Client)
	if err != nil {
		return nil, err
	}

	row, err := findDay(ctx, s.db.Client, request.GetDate())
	if err != nil {
		return nil, err
	}

	if takesPeople := s.requireTakesPeople(current, row) == nil; !takesPeople || s.setup.Staff != nil {
		return &notificationv1.ListMissingPeopleResponse{}, nil
	}

	entries, err := s.db.RosterEntry.Query().Where(roster.OnDate(row.Date, current.LeapDay), store.NotOnDay(row.ID)).
		Order(rosterentry.ByID()).Limit(person.MaxPerDay).All(ctx)
	if err != nil || len(entries) == 0 {
		return &notificationv1.ListMissingPeopleResponse{}, err
	}

	rules, err := loadRules(ctx, s.db.Client, current)
	judged := rules.Apply(list.Map(entries, func(entry *ent.RosterEntry) person.Person { return person.Person{Email: entry.Email} }))
	response := &notificationv1.ListMissingPeopleResponse{}

	for i, entry := range entries {
		if judged[i].Reason == exclusion.None && len(response.GetPeople()) < maxMissingPeople {
			response.People = append(response.People, encodeRosterEntry(entry))
		}
	}

	return response, err
}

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

	who, err := s.fetchPerson(ctx, row.Date, address)
	if err != nil {
		return nil, err
	}

	response := &notificationv1.AddRecipientResponse{}

	return response, s.withSettingsLocked(ctx, func(tx *postgres.Tx, current settings) error {
		row, err := s.findDayToAddTo(ctx, tx.Client, current, request.GetDate(), address)
		if err != nil {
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

	listed, listedErr := client.Recipient.Query().Where(recipient.RunID(row.ID), recipient.Email(address)).Exist(ctx)
	erasure, erasureErr := findErasure(ctx, client, current, address)
	blocked, blockedErr := isBlocked(ctx, client, address)

	switch err := cmp.Or(listedErr, erasureErr, blockedErr); {
	case err != nil:
		return nil, err
	case listed:
		return nil, apierror.Field(apiv1.ErrorReason_ERROR_REASON_ALREADY_EXISTS, "email", "is already on the list of %s", formatDate(row.Date)).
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
	case exclusion.ExcludesDay(row.DryRun, s.setup.sendsRealMail()):
		return additionRefusal(apiv1.ErrorCause_ERROR_CAUSE_DRY_RUN_DAY, whyDryRun)
	default:
		return nil
	}
}

// fetchPerson returns the first of the date's people who has the address, as preparing would have kept them.
func (s *Service) fetchPerson(ctx context.Context, date time.Time, address string) (person.Person, error) {
	people, err := s.fetchPeople(ctx, date)

	at := slices.IndexFunc(people, func(who person.Person) bool {
		normalised, _ := mail.NormalizeAddress(who.Email)

		return normalised == address
	})

	switch {
	case err != nil:
		return person.Person{}, err
	case at >= 0:
		return people[at].Sanitize(), nil
	case s.setup.Staff != nil:
		return person.Person{}, additionRefusal(apiv1.ErrorCause_ERROR_CAUSE_NOT_IN_STAFF_SERVICE, "the staff service does not have them on that day")
	default:
		return person.Person{}, additionRefusal(apiv1.ErrorCause_ERROR_CAUSE_NOT_ON_ROSTER, whyOffRoster)
	}
}

func additionRefusal(cause apiv1.ErrorCause, why string) error {
	return apierror.New(apiv1.ErrorReason_ERROR_REASON_RECIPIENT_STATE, "nobody was added: %s", why).Because(cause)
}
