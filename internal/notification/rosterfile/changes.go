package rosterfile

import (
	"strings"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
)

const (
	// maxListed is how many people are named in each list, such as that of those who go.
	maxListed = 200
	// smallRoster is the size up to which a roster is taken for a trial, and replaced without a question.
	smallRoster = 20
)

type entry = notificationv1.RosterEntry

// Compare says who comes and who goes when next replaces old.
func Compare(old, next []*notificationv1.RosterEntry) *notificationv1.RosterChanges {
	// The unchanged are paired first, so that of two people with one address the right one is named.
	gone, come := unpaired(old, next, allFields), unpaired(next, old, allFields)
	removed, added := unpaired(gone, come, identity), unpaired(come, gone, identity)

	return &notificationv1.RosterChanges{
		AddedCount: int32(len(added)), RemovedCount: int32(len(removed)), ChangedCount: int32(len(gone) - len(removed)),
		Added: listed(added), Removed: listed(removed),
		NeedsConfirmation: len(old) > smallRoster && 2*len(removed) > len(old),
	}
}

func listed[Item any](all []Item) []Item {
	return all[:min(maxListed, len(all))]
}

// unpaired returns those of these who are left once each has taken one of the others with the same key.
func unpaired[Key comparable](these, others []*entry, key func(*entry) Key) (left []*entry) {
	free := make(map[Key]int, len(others))
	for _, other := range others {
		free[key(other)]++
	}

	for _, this := range these {
		if wanted := key(this); free[wanted] > 0 {
			free[wanted]--
		} else {
			left = append(left, this)
		}
	}

	return left
}

type fields struct {
	name, email, title, unit string
	month, day               int32
}

func allFields(of *entry) fields {
	return fields{of.GetName(), of.GetEmail(), of.GetTitle(), of.GetUnit(), of.GetMonth(), of.GetDay()}
}

// identity is a person's address, or without one their name. A cell such as "none" is no address.
func identity(of *entry) fields {
	if strings.Contains(of.GetEmail(), "@") {
		return fields{email: of.GetEmail()}
	}

	return fields{name: foldWords(of.GetName())}
}
