package transfer

import (
	"io"

	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

// WriteTable is Export for rows that the command line has put together. The header may hold users' text.
func WriteTable(out io.Writer, flags ExportFlags, header []string, rows [][]spreadsheet.Value) error {
	return writeAtomically(flags.Output, out, func(out io.Writer) error {
		file := spreadsheet.NewHeaderlessWriter(flags.Separator.Value, func(chunk []byte) error {
			_, err := out.Write(chunk)

			return err
		})

		for _, row := range append([][]spreadsheet.Value{list.Map(header, spreadsheet.Text)}, rows...) {
			if err := file.Write(row...); err != nil {
				return err
			}
		}

		return file.Flush()
	})
}
