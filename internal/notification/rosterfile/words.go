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

func newWords(all ...[]string) words {
	return list.Map(slices.Concat(all...), spreadsheet.Fold)
}

// has reports whether the whole text is one of the words.
func (w words) has(text string) bool {
	return slices.Contains(w, spreadsheet.Fold(text))
}

// within reports whether the text has one of the words, even as part of another.
func (w words) within(text string) bool {
	folded := spreadsheet.Fold(text)

	return slices.ContainsFunc(w, func(word string) bool { return strings.Contains(folded, word) })
}

// in reports whether the text has one of the words. It sees most of a file, so it splits a text only if it must.
func (w words) in(text string) bool {
	if !w.within(text) {
		return false
	}

	all := strings.FieldsFunc(text, func(char rune) bool { return !unicode.In(char, unicode.L, unicode.M) })

	// Without their dots, öldü is also the "became" of "emekli oldu", and ölü a first name.
	return slices.ContainsFunc(all, func(word string) bool {
		return w.has(word) && (len(all) == 1 || !strings.EqualFold(word, "oldu") && !strings.EqualFold(word, "olu"))
	})
}
