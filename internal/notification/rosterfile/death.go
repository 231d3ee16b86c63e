package rosterfile

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/dakik-dev/dakik/internal/mail"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

// firstLikelyYear is after 31.12.1969, 30.12.99 and 01.01.00, which stand in for no date.
const firstLikelyYear = 2001

var (
	deathHeaders = []string{
		"is deceased", "died", "died on", "date of death", "death date", "deceased date",
		"vefat", "vefat etti mi", "vefat durumu", "vefat tarihi", "vefat yılı", "ölüm tarihi",
	}

	deathWords  = newWords([]string{"deceased", "dead", "died", "death", "vefat", "ölüm", "öldü", "ölü", "merhum", "müteveffa"})
	deathValues = slices.Concat(deathWords, newWords([]string{"vefat etti", "vefat etmiş"}))
	// deathStems are in no other word, so they are found in a header such as DateOfDeath.
	deathStems = newWords([]string{"death", "deceased", "vefat"})

	yesValues  = newWords(yesWords, yesLetters)
	tickValues = newWords([]string{"x", "var", "etti", "t"})

	aliveValues = newWords(noWords, noLetters, activeWords, []string{
		"f", "null", "nan", "n/a", "none", "alive", "living", "not deceased",
		"yok", "boş", "değil", "etmedi", "vefat etmedi", "vefat yok", "s", "sağ", "canlı", "hayatta", "yaşıyor",
	})

	yearOnly = regexp.MustCompile(`^(00?[./-]00?[./-])?(19[1-9]|20[0-6])\d(-00-00)?([ T]00:00(:00)?)?$`)
	// serialYears are where a year of our time lands if it is typed into a date cell, in each of Excel's two calendars.
	serialYears = []int{1905, 1909}
)

// deaths says which of a file's rows are those of people who have died.
type deaths struct {
	// asked says that the header is about nothing else, so that any mark below it counts.
	asked bool
	now   time.Time
	// rows has, by address, a row that says so, or may. No filter hides such a row.
	rows map[string]int32
}

func findDeaths(table *spreadsheet.Table, statuses *statuses, now time.Time) deaths {
	asked := table.HeaderIn("deceased", deathHeaders) || speaksOfDeath(table.Header("deceased"))
	found := deaths{asked: asked, now: now, rows: map[string]int32{}}

	for row := range table.Rows() {
		if found.judge(row) == active && !statuses.saysDied(row) {
			continue
		}

		if address, err := mail.NormalizeAddress(row.Peek("email")); err == nil {
			found.rows[address] = row.Number()
		}
	}

	return found
}

// judge reads the column deceased. Under a header such as Notes, a date or a word of death may be about anything.
func (d deaths) judge(row spreadsheet.Row) verdict {
	text := row.Peek("deceased")

	switch {
	case !isMark(text):
		return active
	case yesValues.has(text) || deathValues.has(text):
		return inactive
	}

	moment, isDate := row.PeekMoment("deceased")
	hasYear := yearOnly.MatchString(text) || isDate && slices.Contains(serialYears, moment.Time.Year())
	isLikely := isDate && moment.Time.Year() >= firstLikelyYear && !dayOf(moment.Time).After(dayOf(d.now))

	switch {
	case !hasYear && (row.Placeholder("deceased") || isDate && isEpoch(moment)):
		return active
	case d.asked && (isLikely || hasYear || isTick(text)):
		return inactive
	case d.asked || isDate || deathWords.in(text):
		return unknown
	default:
		return active
	}
}

func speaksOfDeath(header string) bool {
	return deathStems.within(header) || deathWords.in(header)
}

// isMark is anything but a no or a blank.
func isMark(text string) bool {
	return !isBlank(text) && !aliveValues.has(text)
}

func isTick(text string) bool {
	return tickValues.has(text) || strings.Trim(text, "✓✔☑√+*†") == ""
}

// rowOf returns the number of a row which says that this row's person has died, or 0.
func (d deaths) rowOf(row spreadsheet.Row) int32 {
	if len(d.rows) == 0 {
		return 0
	}

	address, _ := mail.NormalizeAddress(row.Peek("email"))

	return d.rows[address]
}
