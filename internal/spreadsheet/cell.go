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
	kindText kind = iota
	// kindEscaped is text that came behind an apostrophe, and is exactly what was exported.
	kindEscaped
	// kindNumber is a workbook's number, in decimal digits.
	kindNumber
	// kindDate is a workbook's date or time, already formatted as in 2027-04-03 06:30:00.
	kindDate
	// kindBool is only in a cellInfo. Its cell is the text true or false.
	kindBool
	// kindError is the error of a formula, such as #N/A.
	kindError
	// kindNoResult is a formula whose result was not saved.
	kindNoResult
)

type cell struct {
	text string
	kind kind
}

func (c cell) empty() bool {
	return c.text == "" && c.kind != kindNoResult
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

// parseCell reads text as a person or a Writer wrote it.
func parseCell(text string) cell {
	if rest, found := strings.CutPrefix(text, "'"); found && needsEscape(rest) {
		return cell{text: rest, kind: kindEscaped}
	}

	text = trim(text)

	if rest, found := strings.CutPrefix(text, "'"); found && needsEscape(rest) {
		return cell{text: rest, kind: kindEscaped}
	}

	// Other programs escape digits as ="0040".
	if rest, found := strings.CutPrefix(text, `="`); found && strings.IndexByte(rest, '"') == len(rest)-1 && rest != "" {
		return cell{text: rest[:len(rest)-1], kind: kindEscaped}
	}

	if strings.HasPrefix(text, "#") && errorValues[text] {
		return cell{text: text, kind: kindError}
	}

	return cell{text: norm.NFC.String(normalizeSpaces(text))}
}

// needsEscape reports whether a spreadsheet would run or change the text, or parseCell would. An apostrophe before any
// other text, as in 't Hooft, is part of it.
func needsEscape(text string) bool {
	text = strings.TrimLeft(text, "'")
	first, _ := utf8.DecodeRuneInString(text)

	switch {
	case text == "":
		return false
	case trim(text) != text, normalizeSpaces(text) != text, strings.ContainsAny(text, "\r\uFFFD"),
		!norm.NFC.IsNormalString(text), errorValues[text]:
		return true
	case unicode.IsLetter(first), plainInteger.MatchString(text):
		return false
	default:
		return strings.ContainsRune("=+-@＝＋－＠", first) || numberLike.MatchString(text)
	}
}

// normalizeSpaces keeps two cells that look the same from differing.
func normalizeSpaces(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\u00A0", " ")
}

// trim also takes off the invisible characters that come along with a paste.
func trim(text string) string {
	return strings.TrimFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || r >= utf8.RuneSelf && unicode.Is(unicode.Cf, r)
	})
}

// Fold leaves of a header or a keyword only its letters and digits, in lower case and without accents. I, ı, İ and i
// are one letter, since nothing says whether a Turkish or an English program changed their case.
func Fold(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == 'ı':
			return 'i'
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			return unicode.ToLower(r)
		default:
			return -1
		}
	}, norm.NFKD.String(text))
}
