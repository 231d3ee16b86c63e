package spreadsheet

import (
	"bytes"
	"strconv"
	"strings"
	"time"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
)

// ExportBatch is how many rows an export reads at once. It keeps no connection while it sends them, so a slow reader
// costs nobody anything.
const ExportBatch = 1000

const chunkBytes = 64 << 10

// Value is one cell of an export. Its zero value is an empty cell.
type Value struct{ written string }

// Text stays text: where a spreadsheet would run it as a formula, or make a number or a date of it, an apostrophe goes
// before it, which Read takes off.
func Text(text string) Value {
	if needsEscape(text) {
		return Value{"'" + text}
	}

	return Value{text}
}

// Int is a whole number.
func Int[Number ~int | ~int32 | ~int64](value Number) Value {
	return Value{strconv.FormatInt(int64(value), 10)}
}

// Bool is true or false.
func Bool(value bool) Value {
	return Value{strconv.FormatBool(value)}
}

// Date is the day of a time, in its own zone.
func Date(value time.Time) Value {
	return Value{value.Format(time.DateOnly)}
}

// Time is RFC 3339 in a zone, which spreadsheets leave alone. It is empty for nil.
func Time(value *time.Time, zone *time.Location) Value {
	if value == nil {
		return Value{}
	}

	// RFC 3339 cannot express the seconds that some offsets had long ago, nor a year of five digits.
	local := value.In(zone)
	if _, offset := local.Zone(); offset%60 != 0 || local.Year() > 9999 || local.Year() < 1 {
		local = value.UTC()
	}

	return Value{local.Format(time.RFC3339Nano)}
}

// TimeText is what Time writes, for showing a value as an export would.
func TimeText(value time.Time, zone *time.Location) string {
	return Time(&value, zone).written
}

// Writer writes CSV as Excel does: UTF-8 behind a byte order mark, with CRLF.
type Writer struct {
	separator byte
	pending   bytes.Buffer
	send      func(chunk []byte) error
}

// NewWriter starts a file with its header. It hands send chunks of whole rows, which send may keep.
func NewWriter(separator apiv1.Separator, header []string, send func(chunk []byte) error) *Writer {
	writer := &Writer{separator: ',', send: send}
	if separator == apiv1.Separator_SEPARATOR_SEMICOLON {
		writer.separator = ';'
	}

	writer.pending.WriteString("\uFEFF" + strings.Join(header, string(writer.separator)) + "\r\n")

	return writer
}

// Write adds a row. It does not use encoding/csv, which changes the line breaks inside a cell.
func (w *Writer) Write(row ...Value) error {
	for i, value := range row {
		if i > 0 {
			w.pending.WriteByte(w.separator)
		}

		if strings.ContainsAny(value.written, "\",;\t\r\n") {
			w.pending.WriteString(`"` + strings.ReplaceAll(value.written, `"`, `""`) + `"`)
		} else {
			w.pending.WriteString(value.written)
		}
	}

	w.pending.WriteString("\r\n")

	if w.pending.Len() < chunkBytes {
		return nil
	}

	return w.Flush()
}

// Flush sends what is pending. Call it after the last row.
func (w *Writer) Flush() error {
	if w.pending.Len() == 0 {
		return nil
	}

	defer w.pending.Reset()

	return w.send(bytes.Clone(w.pending.Bytes()))
}
