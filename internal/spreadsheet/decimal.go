package spreadsheet

import (
	"strconv"
	"strings"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
)

// Decimal has a decimal comma in a file with semicolons, since the Excel that wants those would read 1.5 as a date.
func Decimal(value float64, separator apiv1.Separator) Value {
	text := strconv.FormatFloat(value, 'f', -1, 64)
	if separator == apiv1.Separator_SEPARATOR_SEMICOLON {
		text = strings.Replace(text, ".", ",", 1)
	}

	return Value{text}
}
