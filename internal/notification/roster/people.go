package roster

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/mailsettings"
	"github.com/dakik-dev/dakik/ent/predicate"
	"github.com/dakik-dev/dakik/ent/rosterentry"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/notification/person"
	"github.com/dakik-dev/dakik/internal/notification/store"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// ErrMissing says that no roster has been uploaded.
var ErrMissing = errors.New("there is no roster")

// PeopleOn returns those whose day and month are the date's, in the order of their file.
func PeopleOn(ctx context.Context, tx *postgres.Tx, date time.Time, leapDay mailsettings.LeapDay) ([]person.Person, error) {
	if err := tx.LockShared(ctx, store.RosterLock); err != nil {
		return nil, err
	}

	if exists, err := tx.Roster.Query().Exist(ctx); err != nil || !exists {
		return nil, cmp.Or(err, ErrMissing)
	}

	var people []person.Person

	err := tx.RosterEntry.Query().Where(OnDate(date, leapDay)).Order(rosterentry.ByID()).Limit(person.MaxPerDay+1).
		Select(rosterentry.FieldName, rosterentry.FieldEmail, rosterentry.FieldTitle, rosterentry.FieldUnit).Scan(ctx, &people)

	if len(people) > person.MaxPerDay {
		return nil, apierror.New(apiv1.ErrorReason_ERROR_REASON_STAFF_UNAVAILABLE,
			"the roster has more than %d people on %s, the limit for a day", person.MaxPerDay, date.Format(time.DateOnly))
	}

	return people, err
}

// Lacks reports whether there is a roster, and the address is not on it.
func Lacks(ctx context.Context, client *ent.Client, address string) (bool, error) {
	if found, err := client.RosterEntry.Query().Where(rosterentry.Email(address)).Exist(ctx); err != nil || found {
		return false, err
	}

	return client.Roster.Query().Exist(ctx)
}

// OnDate picks the entries whose day the date is.
func OnDate(date time.Time, leapDay mailsettings.LeapDay) predicate.RosterEntry {
	onDate := rosterentry.And(rosterentry.Month(int32(date.Month())), rosterentry.Day(int32(date.Day())))
	if replacesLeapDay(date, leapDay) {
		return rosterentry.Or(onDate, rosterentry.And(rosterentry.Month(2), rosterentry.Day(29)))
	}

	return onDate
}

// replacesLeapDay reports whether date takes the place of a 29 February that its year lacks.
func replacesLeapDay(date time.Time, setting mailsettings.LeapDay) bool {
	// In such a year, Go makes 1 March of it.
	substitute := time.Date(date.Year(), time.February, 29, 0, 0, 0, 0, time.UTC)
	if substitute.Month() == time.February {
		return false
	}

	if setting == mailsettings.LeapDayFebruary28 {
		substitute = substitute.AddDate(0, 0, -1)
	}

	return date.Equal(substitute)
}
