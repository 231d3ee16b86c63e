package mail

import (
	"fmt"
	"strings"
	"unicode"
)

// OneLine makes any text fit for a header and for PostgreSQL: valid, without control characters, and cut to length.
func OneLine(text string, length int) string {
	words := strings.FieldsFunc(strings.ToValidUTF8(text, "\uFFFD"), func(char rune) bool {
		return unicode.IsSpace(char) || unicode.IsControl(char)
	})

	return fmt.Sprintf("%.*s", length, strings.Join(words, " "))
}

// TrimBlanks also trims the invisible characters that come along with a paste.
func TrimBlanks(text string) string {
	return strings.TrimFunc(text, func(char rune) bool { return unicode.IsSpace(char) || unicode.Is(unicode.Cf, char) })
}
