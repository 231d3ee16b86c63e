package importfile

import "strings"

// spreadsheetDigits is how many digits of a number a spreadsheet keeps.
const spreadsheetDigits = 15

// AsNumber returns what is left of an id once a spreadsheet has taken it for a number.
func AsNumber(id string) string {
	digits := strings.TrimLeft(id, "0")
	if digits == "" || strings.Trim(digits, "0123456789") != "" {
		return id
	}

	kept := min(len(digits), spreadsheetDigits)

	return digits[:kept] + strings.Repeat("0", len(digits)-kept)
}

// Lookalike returns what a person or a spreadsheet may have made of a device's id. Compare it with an id in lower case.
func Lookalike(id string) string {
	return strings.ToLower(AsNumber(id))
}
