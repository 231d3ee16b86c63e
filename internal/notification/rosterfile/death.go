package rosterfile

import (
	"github.com/dakik-dev/dakik/internal/mail"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

var (
	deathHeaders = []string{
		"is deceased", "died", "died on", "date of death", "death date", "deceased date",
		"vefat", "vefat etti mi", "vefat durumu", "vefat tarihi", "vefat yılı", "ölüm tarihi",
	}

	deathWords = newWords([]string{"deceased", "dead", "died", "death", "vefat", "ölüm", "öldü", "ölü", "merhum", "müteveffa"})
	yesValues  = newWords(yesWords, yesLetters)
	// The empty one is also a dash.
	aliveValues = newWords(noWords, noLetters, activeWords, []string{"", "null", "n/a", "none", "yok", "alive", "living", "sağ", "hayatta", "yaşıyor"})
)

// deaths says which of a file's rows are those of people who have died.
type deaths struct {
	// asked says that the header is about nothing else, so that any mark below it counts.
	asked bool
	// rows has, by address, a row that says so. No filter hides such a row.
	rows map[string]int32
}

func findDeaths(table *spreadsheet.Table, statuses *statuses) deaths {
	found := deaths{asked: table.HeaderIn("deceased", append([]string{"deceased"}, deathHeaders...)), rows: map[string]int32{}}

	for row := range table.Rows() {
		if !found.marked(row) && !statuses.saysDied(row) {
			continue
		}

		if address, err := mail.NormalizeAddress(row.Peek("email")); err == nil {
			found.rows[address] = row.Number()
		}
	}

	return found
}

// marked reads the column deceased. Under a header such as Reason, only a death, a yes or a date counts.
func (d deaths) marked(row spreadsheet.Row) bool {
	switch text := row.Peek("deceased"); {
	case text == "":
		return false
	case yesValues.has(text) || deathWords.in(text) && !d.asked:
		return true
	case row.Placeholder("deceased"):
		return false
	}

	if moment, ok := row.PeekMoment("deceased"); ok {
		return !isEpoch(moment)
	}

	return d.asked && isMark(row.Peek("deceased"))
}

// isMark is anything but a no. A tick has no letters, as a dash has none, and is a mark all the same.
func isMark(text string) bool {
	return !aliveValues.has(text) || spreadsheet.Fold(text) == "" && !isBlank(text)
}

// rowOf returns the number of a row which says that this row's person has died, or 0.
func (d deaths) rowOf(row spreadsheet.Row) int32 {
	if len(d.rows) == 0 {
		return 0
	}

	address, _ := mail.NormalizeAddress(row.Peek("email"))

	return d.rows[address]
}
