package notification

import (
	"context"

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

	response := &notificationv1.ListMissingPeopleResponse{}

	if takesPeople := s.requireTakesPeople(current, row) == nil; !takesPeople || s.setup.Staff != nil {
		return response, nil
	}

	missing, err := findMissing(ctx, s.db.Client, current, row)
	if err != nil || len(missing) == 0 {
		return response, err
	}

	names := list.Map(missing, func(entry *ent.RosterEntry) string { return entry.Name })
	namesakes, err := s.db.Recipient.Query().Where(recipient.RunID(row.ID), recipient.NameIn(names...)).WithDay().Order(recipient.ByID()).All(ctx)

	byName := map[string]*notificationv1.Recipient{}
	for _, namesake := range namesakes {
		byName[namesake.Name] = s.encodeRecipient(namesake)
	}

	response.People = list.Map(missing, func(entry *ent.RosterEntry) *notificationv1.MissingPerson {
		return &notificationv1.MissingPerson{Entry: encodeRosterEntry(entry), Namesake: byName[entry.Name]}
	})

	return response, err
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
