package rosterfile

import (
	"time"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/mail"
)

// MayTakeLeapDay reports whether date is one of the two that can stand in for a 29 February which its year lacks. Both
// count, so that changing the setting does not make leavers of the people on a day that is already prepared.
func MayTakeLeapDay(date time.Time) bool {
	_, month, day := date.Date()
	isLeapYear := time.Date(date.Year(), time.February, 29, 0, 0, 0, 0, time.UTC).Month() == time.February

	return !isLeapYear && (month == time.February && day == 28 || month == time.March && day == 1)
}

// AddressesOn returns the addresses of those who may be greeted on date.
func AddressesOn(entries []*notificationv1.RosterEntry, date time.Time) []string {
	return list.Map(entriesOn(entries, date, MayTakeLeapDay(date)), (*entry).GetEmail)
}

func entriesOn(entries []*entry, date time.Time, withLeapDay bool) []*entry {
	_, month, day := date.Date()

	return list.Filter(entries, func(one *entry) bool {
		return one.GetMonth() == int32(month) && one.GetDay() == int32(day) || withLeapDay && isLeapDay(one)
	})
}

// Leavers returns the ids of a day's pending people, given by their address, whom the roster does not have on that day.
func Leavers(pending map[string]int64, onRoster []string) (ids []int64) {
	stays := make(map[string]bool, len(onRoster))

	for _, address := range onRoster {
		// A day normalises its addresses again, and may accept one that the roster stored as it came.
		if _, found := pending[address]; !found {
			address, _ = mail.NormalizeAddress(address)
		}

		stays[address] = true
	}

	for address, id := range pending {
		if !stays[address] {
			ids = append(ids, id)
		}
	}

	return ids
}

func isLeapDay(one *entry) bool {
	return one.GetMonth() == int32(time.February) && one.GetDay() == 29
}
