package spreadsheet

import (
	"context"
	"strings"
)

// delimited splits text into rows and cells. A line ends with CRLF, LF or CR. After a broken quote it resumes on the
// next line, so that later rows are still checked. The package comment says why this is not encoding/csv.
type delimited struct {
	rest      string
	separator byte
}

func (d delimited) scan(ctx context.Context, visit func(record) error) error {
	var row record

	for d.rest != "" {
		row = record{number: row.number + 1, cells: row.cells[:0]}

		if row.number%1024 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}

		if err := d.readRow(&row); err != nil {
			return err
		}

		if row.broken || row.filled() > 0 {
			if err := visit(row); err != nil {
				return err
			}
		}
	}

	return nil
}

func (d *delimited) readRow(row *record) error {
	for {
		text, ok := d.readField()
		if !ok {
			row.broken, d.rest = true, d.rest[d.indexOfEnd('\n'):]
		}

		if found := parseCell(text); len(row.cells) < maxColumns {
			row.cells = append(row.cells, found)
		} else if !found.empty() {
			return limitError(tooManyColumns, maxColumns, row.number)
		}

		if d.rest == "" || d.rest[0] != d.separator {
			d.rest = strings.TrimPrefix(strings.TrimPrefix(d.rest, "\r"), "\n")

			return nil
		}

		d.rest = d.rest[1:]
	}
}

// readField stops at the separator or the line break after a field. If the field's quotes are broken, it does not move.
func (d *delimited) readField() (text string, ok bool) {
	inside, quoted := strings.CutPrefix(strings.TrimLeft(d.rest, " "), `"`)
	if !quoted {
		end := d.indexOfEnd(d.separator)
		text, d.rest = d.rest[:end], d.rest[end:]

		return text, true
	}

	for end := 0; ; end += len(`""`) {
		next := strings.IndexByte(inside[end:], '"')
		if next < 0 {
			return "", false
		}

		if end += next; strings.HasPrefix(inside[end:], `""`) {
			continue
		}

		after := strings.TrimLeft(inside[end+1:], " ")
		if after != "" && after[0] != d.separator && after[0] != '\r' && after[0] != '\n' {
			return "", false
		}

		d.rest = after

		return strings.ReplaceAll(inside[:end], `""`, `"`), true
	}
}

// indexOfEnd finds the next stop or line break, or else the end of the text.
func (d *delimited) indexOfEnd(stop byte) int {
	for i := range len(d.rest) {
		if b := d.rest[i]; b == stop || b == '\n' || b == '\r' {
			return i
		}
	}

	return len(d.rest)
}
