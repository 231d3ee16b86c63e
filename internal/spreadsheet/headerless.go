package spreadsheet

import apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"

// NewHeaderlessWriter is NewWriter for a header that needs escaping, and so is written as the first row.
func NewHeaderlessWriter(separator apiv1.Separator, send func(chunk []byte) error) *Writer {
	writer := NewWriter(separator, nil, send)
	writer.pending.Truncate(writer.pending.Len() - len("\r\n"))

	return writer
}
