package notification

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/dakik-dev/dakik/ent/recipient"
	"github.com/dakik-dev/dakik/internal/mail"
)

const (
	maxDetailLength = 200
	maxEmailLength  = 320
)

// listed is a person as their day records them, with the reason why they are left out, if they are.
type listed struct {
	Person

	reason recipient.ExclusionReason
}

// screen applies the rules to each person in order. It drops nobody.
func screen(people []Person, blocked map[string]bool, domains []string) []listed {
	list := make([]listed, len(people))
	taken := make(map[string]bool, len(people))

	for i, person := range people {
		address, err := mail.NormalizeAddress(person.Email)

		entry := listed{Person: person.tidy()}
		entry.Email = cmp.Or(address, entry.Email)

		switch {
		case errors.Is(err, mail.ErrNoAddress):
			entry.reason = recipient.ExclusionReasonNoEmail
		case err != nil:
			entry.reason = recipient.ExclusionReasonInvalidAddress
		case blocked[address]:
			entry.reason = recipient.ExclusionReasonBlocklisted
		case !mail.InDomains(address, domains):
			entry.reason = recipient.ExclusionReasonExternalAddress
		case taken[address]:
			entry.reason = recipient.ExclusionReasonDuplicate
		}

		list[i], taken[address] = entry, true
	}

	return list
}

// countByStatus counts a list that has not been stored yet.
func countByStatus(list []listed) counts {
	counted := counts{}

	for _, entry := range list {
		if entry.reason == "" {
			counted[string(recipient.StatusPending)]++
		} else {
			counted[string(recipient.StatusExcluded)]++
		}
	}

	return counted
}

func (p Person) tidy() Person {
	return Person{
		Name:  oneLine(p.Name, maxDetailLength),
		Email: oneLine(p.Email, maxEmailLength),
		Title: oneLine(p.Title, maxDetailLength),
		Unit:  oneLine(p.Unit, maxDetailLength),
	}
}

// oneLine makes any text fit for a header and for PostgreSQL: valid, without control characters, and cut to length.
func oneLine(text string, length int) string {
	words := strings.FieldsFunc(strings.ToValidUTF8(text, "\uFFFD"), func(letter rune) bool {
		return unicode.IsSpace(letter) || unicode.IsControl(letter)
	})

	return fmt.Sprintf("%.*s", length, strings.Join(words, " "))
}
