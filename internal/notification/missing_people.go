package notification

import (
	"context"
	"slices"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/recipient"
	"github.com/dakik-dev/dakik/ent/rosterentry"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/notification/exclusion"
	"github.com/dakik-dev/dakik/internal/notification/person"
	"github.com/dakik-dev/dakik/internal/notification/roster"
	"github.com/dakik-dev/dakik/internal/notification/store"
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

	response := &notificationv1.ListMissingPeopleResponse{StaffService: s.setup.Staff != nil}

	if takesPeople := s.requireTakesPeople(current, row) == nil; !takesPeople || response.GetStaffService() {
		return response, nil
	}

	missing, err := findMissing(ctx, s.db.Client, current, row)
	if err != nil || len(missing) == 0 {
		return response, err
	}

	earlier, err := findEarlierRows(ctx, s.db.Client, row, missing)

	for _, entry := range missing {
		who := &notificationv1.MissingPerson{Entry: encodeRosterEntry(entry)}

		at := slices.IndexFunc(earlier, func(old *ent.Recipient) bool {
			return old.Email == entry.Email || old.RunID == row.ID && old.Name == entry.Name
		})
		if at >= 0 {
			who.Earlier = s.encodeRecipient(earlier[at])
		}

		response.People = append(response.People, who)
	}

	return response, err
}

// findEarlierRows returns, newest first, the rows from before an address or a date was corrected.
func findEarlierRows(ctx context.Context, client *ent.Client, row *ent.Day, missing []*ent.RosterEntry) ([]*ent.Recipient, error) {
	names := list.Map(missing, func(entry *ent.RosterEntry) string { return entry.Name })
	addresses := list.Map(missing, func(entry *ent.RosterEntry) string { return entry.Email })

	return client.Recipient.Query().Where(recipient.Or(
		recipient.And(recipient.RunID(row.ID), recipient.NameIn(names...)),
		recipient.And(recipient.EmailIn(addresses...), recipient.ExclusionReasonIsNil(), recipient.Erased(false),
			recipient.StatusIn(recipient.StatusSending, recipient.StatusSent, recipient.StatusUnknown)),
	)).WithDay().Order(ent.Desc(recipient.FieldID)).All(ctx)
}

func findMissing(ctx context.Context, client *ent.Client, current settings, row *ent.Day) (missing []*ent.RosterEntry, err error) {
	entries, err := client.RosterEntry.Query().Where(roster.OnDate(row.Date, current.LeapDay), store.NotOnDay(row.ID)).
		Order(rosterentry.ByID()).Limit(person.MaxPerDay).All(ctx)
	if err != nil || len(entries) == 0 {
		return nil, err
	}

	rules, err := loadRules(ctx, client, current)
	if err != nil {
		return nil, err
	}

	for i, judged := range rules.Apply(list.Map(entries, func(entry *ent.RosterEntry) person.Person { return person.Person{Email: entry.Email} })) {
		if judged.Reason == exclusion.None && len(missing) < maxMissingPeople {
			missing = append(missing, entries[i])
		}
	}

	return missing, nil
}
