package spreadsheet

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// leapYear stands in for a year that is not given, so that 29 February is a date.
const leapYear = 2000

// dateParts is the parts of a date, not yet checked.
type dateParts struct {
	year, month, day int
	hasYear          bool
	// ambiguous says that day and month may have to be swapped.
	ambiguous bool
	clock     string
}

var (
	clockAtEnd        = regexp.MustCompile(`(?i)(?:T|,? +)(\d{1,2}[:.]\d\d(?::\d\d(?:\.\d+)?)? ?(?:[AP]M)? ?(?:Z|UTC|[+-]\d\d(?::?\d\d)?)?)$`)
	yearFirst         = regexp.MustCompile(`^(\d{4})[-/.](\d\d?)[-/.](\d\d?)$|^((?:19|20)\d\d)(\d\d)(\d\d)$`)
	yearLast          = regexp.MustCompile(`^(\d\d?)([-/.]) ?(\d\d?)(?:[-/.] ?(\d{4}|\d\d))?\.?$`)
	dayFirstInWords   = regexp.MustCompile(`^(?:\pL+,? )?(\d\d?)[-/. ]+(\pL+)\.?(?:[-/., ]+(\d{4}|\d\d))?(?: \pL+)?$`)
	monthFirstInWords = regexp.MustCompile(`^(?:\pL+,? )?(\pL+)\.? (\d\d?)(?:,? (\d{4}))?$`)

	monthNames = strings.Fields("january february march april may june july august september october november december " +
		"ocak subat mart nisan mayis haziran temmuz agustos eylul ekim kasim aralik")
)

func splitDate(text string) (date dateParts, ok bool) {
	if len(text) > 64 {
		return date, false
	}

	text = strings.Join(strings.Fields(text), " ")

	if at := clockAtEnd.FindStringSubmatchIndex(text); at != nil && at[0] > len("03.") {
		text, date.clock = text[:at[0]], text[at[2]:at[3]]
	}

	var year string

	if parts := yearFirst.FindStringSubmatch(text); parts != nil {
		year, date.month, date.day = parts[1]+parts[4], digits(parts[2]+parts[5]), digits(parts[3]+parts[6])
	} else if parts := yearLast.FindStringSubmatch(text); parts != nil {
		year, date.month, date.day, date.ambiguous = parts[4], digits(parts[3]), digits(parts[1]), parts[2] != "."

		// 27-04-03 may start with its year. 3.1 may be 3.10 after a spreadsheet took it for a number.
		if parts[2] == "-" && len(year) == 2 || parts[2] == "." && year == "" && parts[3] == "1" {
			return date, false
		}
	} else if parts := dayFirstInWords.FindStringSubmatch(text); parts != nil {
		year, date.month, date.day = parts[3], monthNamed(parts[2]), digits(parts[1])
	} else if parts := monthFirstInWords.FindStringSubmatch(text); parts != nil {
		year, date.month, date.day = parts[3], monthNamed(parts[1]), digits(parts[2])
	} else {
		return date, false
	}

	switch date.year, date.hasYear = digits(year), year != ""; {
	case !date.hasYear:
		date.year = leapYear
	case len(year) == 2 && date.year < 69:
		date.year += 2000
	case len(year) == 2:
		date.year += 1900
	}

	return date, true
}

func (d dateParts) moment() (Moment, bool) {
	midnight := time.Date(d.year, time.Month(d.month), d.day, 0, 0, 0, 0, time.UTC)
	if d.year < 1 || int(midnight.Month()) != d.month || midnight.Day() != d.day {
		return Moment{}, false
	}

	if d.clock == "" {
		return Moment{Time: midnight}, true
	}

	text := strings.NewReplacer(" ", "", "UTC", "Z").Replace(strings.ToUpper(d.clock))

	for _, offset := range []string{"", "Z07:00", "Z0700", "Z07"} {
		for _, layout := range []string{"15:04:05", "15:04", "15.04", "3:04:05PM", "3:04PM"} {
			if clock, err := time.ParseInLocation(layout+offset, text, time.UTC); err == nil {
				return Moment{Time: clock.AddDate(d.year, d.month-1, d.day-1), HasClock: true, HasOffset: offset != ""}, true
			}
		}
	}

	return Moment{}, false
}

// monthNamed takes at least three letters of an English or a Turkish name, and is 0 for any other word.
func monthNamed(word string) int {
	word = Fold(word)

	at := slices.IndexFunc(monthNames, func(name string) bool { return len(word) >= 3 && strings.HasPrefix(name, word) })

	return at%12 + 1
}

func digits(text string) int {
	value, _ := strconv.Atoi(text)

	return value
}
