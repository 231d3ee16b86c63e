package output

import (
	"strconv"
	"strings"
	"unicode"
)

// Escape replaces each character that a terminal would obey rather than show, as in \n or \x1b.
func Escape(text string) string {
	return escapeWith(text, func(r rune) string { return strings.Trim(strconv.QuoteRuneToASCII(r), "'") })
}

func escapeWith(text string, escapeRune func(rune) string) string {
	var escaped strings.Builder

	for _, r := range text {
		// The joiners are part of ordinary Persian words, and of emoji.
		if unicode.IsGraphic(r) || unicode.Is(unicode.Join_Control, r) {
			escaped.WriteRune(r)
		} else {
			escaped.WriteString(escapeRune(r))
		}
	}

	return escaped.String()
}
