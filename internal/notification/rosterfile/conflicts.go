package rosterfile

import (
	"cmp"
	"slices"
	"time"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/mail"
)

// PreparedDay is a day that has its people already.
type PreparedDay struct {
	Date time.Time
	// TakesLeapDay says that the setting greets the people of 29 February on this day.
	TakesLeapDay bool
	People       []PreparedPerson
}

// PreparedPerson is somebody on a prepared day.
type PreparedPerson struct {
	Name, Email, Title string
	Pending            bool
	// Removed says that they were excluded because their source no longer had them.
	Removed bool
}

type conflict = notificationv1.PreparedDayConflict

// Conflicts names the first of those whom the days would not greet as the entries have them, by day and kind. Nobody is
// to write to a blocked address, so none is named as missing its mail.
func Conflicts(days []PreparedDay, entries []*notificationv1.RosterEntry, blocked map[string]bool) []*notificationv1.PreparedDayConflict {
	var all []*conflict

	for _, day := range days {
		all = slices.Concat(all, day.pendingConflicts(entries), day.missedConflicts(entries, blocked))
	}

	slices.SortStableFunc(all, func(a, b *conflict) int {
		return cmp.Or(cmp.Compare(a.GetDate(), b.GetDate()), cmp.Compare(a.GetKind(), b.GetKind()))
	})

	return all[:min(maxListed, len(all))]
}

// pendingConflicts are the day's pending people whom the entries lack, or call otherwise.
func (d PreparedDay) pendingConflicts(entries []*entry) (found []*conflict) {
	byAddress := map[string][]*entry{}
	for _, one := range entriesOn(entries, d.Date, MayTakeLeapDay(d.Date)) {
		byAddress[one.GetEmail()] = append(byAddress[one.GetEmail()], one)
	}

	for _, who := range d.People {
		isSame := func(one *entry) bool { return one.GetName() == who.Name && one.GetTitle() == who.Title }

		switch inFile := byAddress[who.Email]; {
		case !who.Pending:
		case len(inFile) == 0:
			found = append(found, d.conflict(notificationv1.ConflictKind_CONFLICT_KIND_REMOVED, who.Name, who.Email))
		case !slices.ContainsFunc(inFile, isSame):
			found = append(found, d.conflict(notificationv1.ConflictKind_CONFLICT_KIND_RENAMED, inFile[0].GetName(), who.Email))
		}
	}

	return found
}

// missedConflicts are the entries of the day that it lacks, or has excluded as removed.
func (d PreparedDay) missedConflicts(entries []*entry, blocked map[string]bool) (found []*conflict) {
	listed, removed, seen := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, who := range d.People {
		listed[who.Email], removed[who.Email] = true, removed[who.Email] || who.Removed
	}

	for _, one := range entriesOn(entries, d.Date, d.TakesLeapDay) {
		address, err := mail.NormalizeAddress(one.GetEmail())

		switch {
		case err != nil || blocked[address] || seen[address]:
		case !listed[address]:
			found = append(found, d.conflict(notificationv1.ConflictKind_CONFLICT_KIND_NOT_LISTED, one.GetName(), address))
		case removed[address]:
			found = append(found, d.conflict(notificationv1.ConflictKind_CONFLICT_KIND_RETURNED, one.GetName(), address))
		}

		seen[address] = true
	}

	return found
}

func (d PreparedDay) conflict(kind notificationv1.ConflictKind, name, email string) *conflict {
	return &conflict{Date: d.Date.Format(time.DateOnly), Name: name, Email: email, Kind: kind}
}
