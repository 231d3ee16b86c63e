package notification

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/ent"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/mail"
	"github.com/dakik-dev/dakik/internal/notification/exclusion"
	"github.com/dakik-dev/dakik/internal/notification/person"
	"github.com/dakik-dev/dakik/internal/notification/roster"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// Staff is a service that knows who is to be mailed on each day. Package staff has the one that speaks HTTP.
type Staff interface {
	// People returns the whole list for the year, month and day of date, or an error that names nobody.
	People(ctx context.Context, date time.Time) ([]person.Person, error)
}

// fetchPeople never falls back on the roster when the staff service fails, since the roster may be long out of date.
func (s *Service) fetchPeople(ctx context.Context, date time.Time) ([]person.Person, error) {
	if s.setup.Staff == nil {
		return s.rosterPeople(ctx, date)
	}

	people, err := s.setup.Staff.People(ctx, date)
	if err != nil {
		return nil, apierror.New(apiv1.ErrorReason_ERROR_REASON_STAFF_UNAVAILABLE, "cannot fetch the people of %s: %v", formatDate(date), err)
	}

	return people, nil
}

func (s *Service) rosterPeople(ctx context.Context, date time.Time) (people []person.Person, err error) {
	current, err := s.loadSettings(ctx, s.db.Client)
	if err != nil {
		return nil, err
	}

	err = s.db.Tx(ctx, func(tx *postgres.Tx) (err error) {
		people, err = roster.PeopleOn(ctx, tx, date, current.LeapDay)

		return err
	})
	if errors.Is(err, roster.ErrMissing) {
		return nil, prerequisiteError(notificationv1.Prerequisite_PREREQUISITE_STAFF_SOURCE)
	}

	return people, err
}

// byAddress has the first of the people with each usable address, as a day would record them.
func byAddress(people []person.Person) map[string]person.Person {
	found := make(map[string]person.Person, len(people))

	for _, who := range slices.Backward(people) {
		if address, err := mail.NormalizeAddress(who.Email); err == nil {
			found[address] = who.Sanitize()
		}
	}

	return found
}

// unlistedIDs are those of the rows whose address the source does not have.
func unlistedIDs(rows []*ent.Recipient, source map[string]person.Person) (ids []int64) {
	for _, row := range rows {
		if _, listed := source[row.Email]; !listed {
			ids = append(ids, row.ID)
		}
	}

	return ids
}

// loadRules returns the exclusion rules as they are now.
func loadRules(ctx context.Context, client *ent.Client, current settings) (exclusion.Rules, error) {
	blocklist, err := loadBlocklist(ctx, client)
	if err != nil {
		return exclusion.Rules{}, err
	}

	isErased, err := loadErased(ctx, client, current)

	return exclusion.Rules{Blocklist: blocklist, AllowedDomains: current.AllowedDomains, IsErased: isErased}, err
}
