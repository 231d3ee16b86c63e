package postgres

import (
	"regexp"
	"strings"
	"sync"
	"unicode"

	entsql "entgo.io/ent/dialect/sql"
	"golang.org/x/text/unicode/norm"
)

// The combining accents, which decomposed text has after their letters.
const firstAccent, lastAccent = '\u0300', '\u036f'

// plainLetters are those that Unicode does not take apart into a letter and an accent.
var plainLetters = map[rune]rune{'ı': 'i', 'ø': 'o', 'ł': 'l', 'đ': 'd', 'ς': 'σ'}

// spellings has, for each plain letter, the other letters that stand for it.
var spellings = sync.OnceValue(func() map[rune]string {
	others := map[rune]string{}

	// The alphabets that have accents or two cases come before the punctuation.
	for letter := range '\u2000' {
		if plain := plainLetter(letter); plain != letter && unicode.IsLetter(letter) {
			others[plain] += string(letter)
		}
	}

	return others
})

// ContainsText is the Ent predicate that a column contains text, whatever the letter case and the accents of either:
// isik finds Işık. The pattern lists each letter's spellings, since what lower and ILIKE do depends on the database's locale.
func ContainsText(column, text string) func(*entsql.Selector) {
	var pattern strings.Builder

	for _, char := range norm.NFC.String(text) {
		switch plain := plainLetter(char); {
		case isAccent(char):
		case unicode.IsLetter(char):
			pattern.WriteString("[" + string(char) + string(plain) + spellings()[plain] + "]")
			pattern.WriteString("[" + string(firstAccent) + "-" + string(lastAccent) + "]*")
		default:
			pattern.WriteString(regexp.QuoteMeta(string(char)))
		}
	}

	return func(selector *entsql.Selector) {
		selector.Where(entsql.P(func(sql *entsql.Builder) {
			sql.Ident(selector.C(column)).WriteString(" ~ ").Arg(pattern.String())
		}))
	}
}

// plainLetter returns a letter in lower case and without its accents.
func plainLetter(letter rune) rune {
	if parts := []rune(norm.NFD.String(string(letter))); isAccent(parts[len(parts)-1]) {
		letter = parts[0]
	}

	letter = unicode.ToLower(letter)
	if plain, found := plainLetters[letter]; found {
		return plain
	}

	return letter
}

func isAccent(char rune) bool {
	return firstAccent <= char && char <= lastAccent
}
