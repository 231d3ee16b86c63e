package rosterfile

import (
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/mail"
)

// NewAddresses finds the people whose address changes, and returns their old addresses by their new one. Whoever comes
// with the name and the date of somebody who goes is taken for the same person.
func NewAddresses(old, next []*notificationv1.RosterEntry) map[string][]string {
	nameAndDate := func(of *entry) fields {
		return fields{name: foldWords(of.GetName()), month: of.GetMonth(), day: of.GetDay()}
	}

	gone := map[fields][]string{}
	for _, one := range unpaired(old, next, identity) {
		gone[nameAndDate(one)] = append(gone[nameAndDate(one)], one.GetEmail())
	}

	found := map[string][]string{}

	if len(gone) == 0 {
		return found
	}

	for _, one := range unpaired(next, old, identity) {
		if address, err := mail.NormalizeAddress(one.GetEmail()); err == nil && gone[nameAndDate(one)] != nil {
			found[address] = gone[nameAndDate(one)]
		}
	}

	return found
}
