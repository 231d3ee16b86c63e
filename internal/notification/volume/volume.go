// Package volume notices a list that is far longer or shorter than it should be, as when the staff service ignores the
// date and lists everybody. It needs no database.
package volume

// HistoryDays is how many days before a day it is compared with.
const HistoryDays = 30

const (
	alwaysUsual = 50
	factor      = 5
)

// Day is an earlier day.
type Day struct {
	// People were not excluded.
	People                   int32
	UnusuallyLarge, Approved bool
}

// IsUnusual reports whether a day with so many people to mail must wait for a person. An unusual day that nobody
// approved is no measure, or the second day of a fault would pass.
func IsUnusual(people int32, history []Day) bool {
	var largest int32

	for _, day := range history {
		if day.Approved || !day.UnusuallyLarge {
			largest = max(largest, day.People)
		}
	}

	return people > alwaysUsual && people > factor*largest
}

// LosesTooMany reports whether a second answer of the staff service drops so many of a day's people that it is more
// likely to be a fault than the news that they have all left.
func LosesTooMany(gone, people int) bool {
	return gone > 2 && 2*gone > people || gone > 1 && gone == people
}
