package notification

import (
	"context"
	"time"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
)

// MaxPeople is the most that one day may hold.
const MaxPeople = 100_000

// Person is one member of staff, as the source has them. Any field may be empty or malformed.
type Person struct {
	Name, Email, Title, Unit string
}

// Staff knows who is to be mailed on each day.
type Staff interface {
	// People returns the whole list for the year, month and day of date, or an error that names nobody.
	People(ctx context.Context, date time.Time) ([]Person, error)
}

// people never falls back on the roster when the staff service fails, since the roster may be long out of date.
func (s *Service) people(ctx context.Context, date time.Time) ([]Person, error) {
	if s.setup.Staff == nil {
		return s.rosterPeople(ctx, date)
	}

	people, err := s.setup.Staff.People(ctx, date)
	if err != nil {
		return nil, apierror.New(apiv1.ErrorReason_ERROR_REASON_STAFF_UNAVAILABLE, "cannot fetch the people of %s: %v", dateText(date), err)
	}

	return people, nil
}
