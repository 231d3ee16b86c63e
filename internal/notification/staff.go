package notification

import (
	"context"
	"time"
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
