package spreadsheet

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// kind is what a file says about a cell, beyond its text.
type kind uint8

const (
	typed kind = iota
	// guarded text came behind an apostrophe, and is exactly what was exported.
	guarded
	// number is a workbook's number, in decimal digits.
	number
	// serial is a workbook's date or time, already spelled as in 2027-04-03 06:30:00.
	serial
	// boolean is only in the notes of a workbook. Its cell is the text true or false.
	boolean
	failed
	uncalculated
)

type cell struct {
	text string
	kind kind
}

func (c cell) empty() bool {
	return c.text == "" && c.kind != uncalculated
}

// errorValues are what a failed formula leaves in a text file, in English and in Turkish.
var errorValues = map[string]bool{
	"#N/A": true, "#VALUE!": true, "#REF!": true, "#DIV/0!": true, "#NAME?": true, "#NUM!": true, "#NULL!": true,
	"#SPILL!": true, "#CALC!": true, "#ERROR!": true,
	"#YOK": true, "#DEĞER!": true, "#BAŞV!": true, "#SAYI/0!": true, "#AD?": true, "#SAYI!": true, "#BOŞ!": true,
}

var (
	// plainInteger comes through a spreadsheet as it went in: from 12 digits on, one is saved as 1.23457E+11.
	plainInteger = regexp.MustCompile(`^(0|-?[1-9]\d{0,10})$`)
	// numberLike is what a spreadsheet may take for a number, a date or a time.
	numberLike = regexp.MustCompile(`^[($€£₺%.,]?\d[\d.,:/ -]*([Ee][+-]?\d+|[%)])?$`)
)

// readCell takes text as a person or a Writer wrote it.
func readCell(text string) cell {
	if rest, found := strings.CutPrefix(text, "'"); found && needsGuard(rest) {
		return cell{text: rest, kind: guarded}
	}

	text = trim(text)

	if rest, found := strings.CutPrefix(text, "'"); found && needsGuard(rest) {
		return cell{text: rest, kind: guarded}
	}

	// Other programs keep a spreadsheet off their digits with ="0040".
	if rest, found := strings.CutPrefix(text, `="`); found && strings.IndexByte(rest, '"') == len(rest)-1 && rest != "" {
		return cell{text: rest[:len(rest)-1], kind: guarded}
	}

	if strings.HasPrefix(text, "#") && errorValues[text] {
		return cell{text: text, kind: failed}
	}

	return cell{text: norm.NFC.String(plainBlanks(text))}
}

// needsGuard reports whether a spreadsheet would run or change the text, or readCell would. An apostrophe before any
// other text, as in 't Hooft, is part of it.
func needsGuard(text string) bool {
	text = strings.TrimLeft(text, "'")
	first, _ := utf8.DecodeRuneInString(text)

	switch {
	case text == "":
		return false
	case trim(text) != text, plainBlanks(text) != text, strings.ContainsAny(text, "\r\uFFFD"),
		!norm.NFC.IsNormalString(text), errorValues[text]:
		return true
	case unicode.IsLetter(first), plainInteger.MatchString(text):
		return false
	default:
		return strings.ContainsRune("=+-@＝＋－＠", first) || numberLike.MatchString(text)
	}
}

// plainBlanks keeps two cells that look the same from differing.
func plainBlanks(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\u00A0", " ")
}

// trim also takes off the invisible characters that come along with a paste.
func trim(text string) string {
	return strings.TrimFunc(text, func(letter rune) bool {
		return unicode.IsSpace(letter) || letter >= utf8.RuneSelf && unicode.Is(unicode.Cf, letter)
	})
}

// Fold leaves of a header or a keyword only its letters and digits, in lower case and without accents. I, ı, İ and i
// are one letter, since nothing says whether a Turkish or an English program changed their case.
func Fold(text string) string {
	return strings.Map(func(letter rune) rune {
		switch {
		case letter == 'ı':
			return 'i'
		case unicode.IsLetter(letter) || unicode.IsDigit(letter):
			return unicode.ToLower(letter)
		default:
			return -1
		}
	}, norm.NFKD.String(text))
}
