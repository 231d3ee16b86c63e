package notificationcmd

import (
	"strings"

	"github.com/dakik-dev/dakik/internal/cli/format"
	"github.com/dakik-dev/dakik/internal/cli/output"
)

// section is a table of its own under a heading, whose cells are separated by commas. Without rows, it is left out.
func section(heading string, rows output.Table) output.Table {
	if len(rows) == 0 {
		return nil
	}

	return append(output.Table{nil, strings.Split(heading, ",")}, rows...)
}

// multilineDetails is output.Details for one value of several lines.
func multilineDetails(label, text string) (rows output.Table) {
	for line := range strings.Lines(text) {
		rows = append(rows, []string{format.If(len(rows) == 0, label+":"), strings.TrimRight(line, "\r\n")})
	}

	return rows
}

// nonZero is empty for zero, which output.Details then leaves out.
func nonZero(count int32) string {
	return format.If(count != 0, format.Int(count))
}
