package rosterfile

import (
	"slices"
	"strings"
	"unicode"

	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

// words are folded.
type words []string

func newWords(all ...string) words {
	return list.Map(all, spreadsheet.Fold)
}

var (
	deathWords   = newWords("deceased", "dead", "died", "death", "vefat", "ölüm", "öldü", "ölü", "merhum", "müteveffa")
	leavingWords = slices.Concat(deathWords, newWords(
		"terminated", "resigned", "retired", "dismissed",
		"ayrıldı", "ayrılmış", "istifa", "müstafi", "emekli", "emeklilik", "nakil", "naklen", "fesih", "feshi", "ihraç",
	))
	leavingDateWords = newWords("leaving", "termination", "exit", "ayrılış", "ayrılma", "çıkış")
	dateWords        = newWords("date", "tarih", "tarihi", "tar")

	inactiveValues = newWords(inactiveWords...)
	deathValues    = slices.Concat(deathWords, newWords("vefat etti", "vefat etmiş"))
)

// in reports whether the text has one of the words. It sees most of a file, so it splits a text only if it must.
func (w words) in(text string) bool {
	if folded := spreadsheet.Fold(text); !slices.ContainsFunc(w, func(word string) bool { return strings.Contains(folded, word) }) {
		return false
	}

	all := strings.FieldsFunc(text, func(char rune) bool { return !unicode.In(char, unicode.L, unicode.M) })

	// Without its dots, öldü is also the "became" of "emekli oldu".
	return slices.ContainsFunc(all, func(word string) bool { return w.has(word) && (len(all) == 1 || !strings.EqualFold(word, "oldu")) })
}

// has reports whether the whole text is one of the words.
func (w words) has(text string) bool {
	return slices.Contains(w, spreadsheet.Fold(text))
}

// watchStatus looks for any sign of leaving in a file with no status. Beside a status it looks only for a plain death,
// since notes and marital statuses speak of other people.
func watchStatus(_ string, found bool) func(string) bool {
	if found {
		return deathValues.has
	}

	return func(text string) bool { return inactiveValues.has(text) || leavingWords.in(text) }
}

// watchLeavingDate looks for dates of death, and in a file with no leaving date for what may be one.
func watchLeavingDate(header string, found bool) func(string) bool {
	if !dateWords.in(header) || !deathWords.in(header) && (found || !leavingDateWords.in(header)) {
		return nil
	}

	return func(text string) bool { return strings.ContainsAny(text, "123456789") }
}
