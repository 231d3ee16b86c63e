// Package person is the record of a member of staff that the daily mail's packages pass to each other.
package person

import "github.com/dakik-dev/dakik/internal/mail"

// MaxPerDay is the most people that one day may have.
const MaxPerDay = 100_000

// The lengths to which Sanitize cuts an address, and any other field.
const (
	MaxEmailLength = 320
	MaxFieldLength = 200
)

// Person is one member of staff, as the roster or the staff service has them. Any field may be empty or malformed.
type Person struct {
	Name, Email, Title, Unit string
}

// Sanitize makes each field one line of limited length, which is safe to store and to put in a header.
func (p Person) Sanitize() Person {
	return Person{
		Name:  mail.OneLine(p.Name, MaxFieldLength),
		Email: mail.OneLine(p.Email, MaxEmailLength),
		Title: mail.OneLine(p.Title, MaxFieldLength),
		Unit:  mail.OneLine(p.Unit, MaxFieldLength),
	}
}
