// Package exclusion decides who on a day's list gets no mail. It needs no database.
//
// Nobody is dropped: an excluded person stays on the list with the reason. Only a pending person can be excluded, and
// an exclusion stands until an approver takes it back.
package exclusion

import (
	"errors"

	"github.com/dakik-dev/dakik/internal/mail"
	"github.com/dakik-dev/dakik/internal/notification/person"
)

// Reason says why a person gets no mail. It is stored as it is spelt here.
type Reason string

// None is the reason of a person who is to be mailed.
const None Reason = ""

// The reasons that are decided when a day is prepared. The first that matches counts.
const (
	// NoEmail is an address that is blank.
	NoEmail Reason = "no_email"
	// InvalidAddress is one that mail.NormalizeAddress does not accept.
	InvalidAddress Reason = "invalid_address"
	// Erased is an address that has been erased. Its entry names nobody.
	Erased Reason = "erased"
	// Blocklisted is checked once more as the person is claimed, in that same statement (store.ClaimRecipient).
	Blocklisted Reason = "blocklisted"
	// ExternalAddress is one whose domain is not allowed.
	ExternalAddress Reason = "external_address"
	// Duplicate is an address that somebody earlier on the list has.
	Duplicate Reason = "duplicate"
)

// The reasons that come later.
const (
	// Manual is an approver's decision, by ExcludeRecipients.
	Manual Reason = "manual"
	// DryRun is decided by ExcludesDay, before each delivery.
	DryRun Reason = "dry_run"
	// Removed is somebody whom the roster or the staff service no longer has on the day.
	Removed Reason = "removed"
	// Overdue is somebody whose day passed while the daily mail was off, and who is not to be mailed late.
	Overdue Reason = "overdue"
)

// Rules are what an address is checked against. The addresses and the domains are normalised. With no allowed domain, every address is external.
type Rules struct {
	Blocklist      map[string]bool
	AllowedDomains []string
	// IsErased may be nil.
	IsErased func(address string) bool
}

// Entry is a person as their day records them: sanitised, and with a normalised address if it is valid.
type Entry struct {
	person.Person

	Reason Reason
}

// Apply returns an entry for each person, in order.
func (r Rules) Apply(people []person.Person) []Entry {
	entries := make([]Entry, len(people))
	seen := make(map[string]bool, len(people))

	for i, who := range people {
		entry := Entry{Person: who.Sanitize()}

		switch address, err := mail.NormalizeAddress(who.Email); {
		case errors.Is(err, mail.ErrNoAddress):
			entry.Reason = NoEmail
		case err != nil:
			entry.Reason = InvalidAddress
		default:
			entry.Email, entry.Reason = address, r.ForAddress(address)
			if entry.Reason == None && seen[address] {
				entry.Reason = Duplicate
			}

			if entry.Reason == Erased {
				entry.Person = person.Person{}
			}

			seen[address] = true
		}

		entries[i] = entry
	}

	return entries
}

// ForAddress checks one normalised address. A test mail has to pass it too.
func (r Rules) ForAddress(address string) Reason {
	switch {
	case r.IsErased != nil && r.IsErased(address):
		return Erased
	case r.Blocklist[address]:
		return Blocklisted
	case !mail.InDomains(address, r.AllowedDomains):
		return ExternalAddress
	default:
		return None
	}
}

// ExcludesDay reports whether all of a day's pending people are excluded, as DryRun. A day that was prepared in a dry run
// is never mailed for real, since no approver was really asked.
func ExcludesDay(preparedInDryRun, sendsRealMail bool) bool {
	return preparedInDryRun && sendsRealMail
}
