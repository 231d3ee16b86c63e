package privacy

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/dakik-dev/dakik/internal/mail"
)

// Placeholder stands where an erased address was.
const Placeholder = "(erased)"

// lookBack bounds the text that is read before each candidate. No mailbox's name is longer.
const lookBack = 64

var (
	// domainStart is the domain at the start of a text, without the full stop of a sentence.
	domainStart = regexp.MustCompile(`^[\pL\pM\pN]+(?:(?:\.|-+)[\pL\pM\pN]+)*`)
	// mailboxEnd says that what follows is only the rest of a mailbox's name, as ali is in m.ali@example.org. It
	// leaves out / and =, which a mailbox may have but which far more often come before one.
	mailboxEnd = regexp.MustCompile(`[\pL\pM\pN][._+'&#$*^~-]*$`)
	jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
)

// Fragment is what every spelling of a normalised address contains, once its ASCII letters are in lower case.
func Fragment(address string) string {
	return address[:strings.IndexByte(address, '@')+1]
}

// Mentions reports whether text has a normalised address in it, in any spelling.
func Mentions(text, address string) bool {
	return Redact(text, address) != text
}

// Redact puts Placeholder in the place of a normalised address, in any spelling. It leaves longer addresses alone.
func Redact(text, address string) string {
	var (
		redacted strings.Builder
		copied   int
	)

	mailbox := strings.TrimSuffix(Fragment(address), "@")

	for at := range len(text) {
		start := at - len(mailbox)
		if text[at] != '@' || start < copied || !strings.EqualFold(text[start:at], mailbox) ||
			mailboxEnd.MatchString(text[max(copied, start-lookBack):start]) {
			continue
		}

		end := at + 1 + len(domainStart.FindString(text[at+1:]))

		if found, _ := mail.NormalizeAddress(text[start:end]); found == address {
			redacted.WriteString(text[copied:start] + Placeholder)

			copied = end
		}
	}

	return redacted.String() + text[copied:]
}

// RedactJSON is Redact for each string in a JSON document.
func RedactJSON(document, address string) string {
	return jsonString.ReplaceAllStringFunc(document, func(literal string) string {
		var text string
		if json.Unmarshal([]byte(literal), &text) != nil || !Mentions(text, address) {
			return literal
		}

		redacted, _ := json.Marshal(Redact(text, address))

		return string(redacted)
	})
}
