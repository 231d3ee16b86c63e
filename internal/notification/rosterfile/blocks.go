package rosterfile

import (
	"strings"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/mail"
)

// Blocks is what a new roster does to the blocked people of the old one.
type Blocks struct {
	// Moves are those who have a new address that is nobody else's.
	Moves []Move
	// Unmatched are the others who are not at their address any more. They have left, or somebody must find them.
	Unmatched []*notificationv1.RosterEntry
}

// Move is a person's new entry, and their blocked address.
type Move struct {
	From string
	To   *notificationv1.RosterEntry
}

// FollowBlocks finds the blocked people of the old roster in the next. A wrong match would block a colleague for good, so
// each of the two addresses must be one person's alone, and the match the only one.
func FollowBlocks(old, next []*notificationv1.RosterEntry, blocked func(address string) bool) (found Blocks) {
	wanted := list.Filter(old, func(one *entry) bool { return blocked(one.GetEmail()) })
	if len(wanted) == 0 {
		return found
	}

	rosters := rosterPair{before: newIndex(old), after: newIndex(next)}

	for _, one := range wanted {
		switch moved := rosters.newEntry(one); {
		case rosters.before.seen[personAtAddress(one)] != one:
			// A repeated row.
		case moved != nil && blocked(moved.GetEmail()):
		case moved != nil:
			found.Moves = append(found.Moves, Move{From: one.GetEmail(), To: moved})
		case !rosters.stays(one):
			found.Unmatched = append(found.Unmatched, one)
		}
	}

	return found
}

// Summary counts both kinds, and names the first of each.
func (b Blocks) Summary() *notificationv1.RosterBlocks {
	return &notificationv1.RosterBlocks{
		MovedCount: int32(len(b.Moves)), Moved: list.Map(listed(b.Moves), func(move Move) *entry { return move.To }),
		UnmatchedCount: int32(len(b.Unmatched)), Unmatched: listed(b.Unmatched),
	}
}

type rosterPair struct{ before, after index }

// stays also takes the address's one holder with a corrected name or date for the same person.
func (r rosterPair) stays(one *entry) bool {
	holders := r.after.byAddress[one.GetEmail()]

	if len(holders) == 1 && (foldWords(holders[0].GetName()) == foldWords(one.GetName()) || birthday(holders[0]) == birthday(one)) {
		return len(r.before.byName[nameAndBirthday(holders[0])]) == 0 || nameAndBirthday(holders[0]) == nameAndBirthday(one)
	}

	return r.after.seen[personAtAddress(one)] != nil
}

// newEntry returns the person at a new address, or nil.
func (r rosterPair) newEntry(one *entry) *entry {
	if len(r.before.byAddress[one.GetEmail()]) != 1 {
		return nil
	}

	before, after := r.before.byName[nameAndBirthday(one)], r.after.byName[nameAndBirthday(one)]

	// A marriage changes the surname with the address, or adds one.
	if given := givenNamesAndBirthday(one); len(after) == 0 && !r.stays(one) {
		before, after = r.before.byGivenNames[given], r.after.byGivenNames[given]

		if len(after) == 0 {
			after = r.after.byGivenNames[nameAndBirthday(one)]
		}
	}

	if len(before) != 1 || len(after) > 2 {
		return nil
	}

	others := list.Filter(after, func(other *entry) bool { return other.GetEmail() != one.GetEmail() })
	if len(others) != 1 {
		return nil
	}

	address, err := mail.NormalizeAddress(others[0].GetEmail())
	if err != nil || len(r.before.byAddress[address]) > 0 || len(r.after.byAddress[address]) != 1 {
		return nil
	}

	return others[0]
}

// index has a roster's entries without the repeats.
type index struct {
	seen                 map[fields]*entry
	byAddress            map[string][]*entry
	byName, byGivenNames map[fields][]*entry
}

func newIndex(entries []*entry) index {
	all := index{seen: map[fields]*entry{}, byAddress: map[string][]*entry{}, byName: map[fields][]*entry{}, byGivenNames: map[fields][]*entry{}}

	for _, one := range entries {
		if key, name, given := personAtAddress(one), nameAndBirthday(one), givenNamesAndBirthday(one); all.seen[key] == nil {
			all.seen[key] = one
			all.byAddress[one.GetEmail()] = append(all.byAddress[one.GetEmail()], one)
			all.byName[name], all.byGivenNames[given] = append(all.byName[name], one), append(all.byGivenNames[given], one)
		}
	}

	return all
}

func birthday(of *entry) fields {
	return fields{month: of.GetMonth(), day: of.GetDay()}
}

func nameAndBirthday(of *entry) fields {
	return fields{name: foldWords(of.GetName()), month: of.GetMonth(), day: of.GetDay()}
}

// givenNamesAndBirthday has all but the name's last word, since the first may be a title.
func givenNamesAndBirthday(of *entry) fields {
	name := of.GetName()
	if last := strings.LastIndex(name, " "); last > 0 {
		name = name[:last]
	}

	return fields{name: foldWords(name), month: of.GetMonth(), day: of.GetDay()}
}

func personAtAddress(of *entry) fields {
	return fields{name: foldWords(of.GetName()), email: of.GetEmail(), month: of.GetMonth(), day: of.GetDay()}
}
