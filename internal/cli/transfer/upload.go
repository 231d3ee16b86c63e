// Package transfer uploads spreadsheets and downloads CSV exports, for every import and export command.
//
// A rejected upload has all of its problems printed, and an export replaces a file only once it is complete.
package transfer

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/dakik-dev/dakik/client"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/cli/arg"
	"github.com/dakik-dev/dakik/internal/cli/format"
	"github.com/dakik-dev/dakik/internal/cli/output"
	"github.com/dakik-dev/dakik/internal/cli/remote"
	"github.com/dakik-dev/dakik/internal/list"
	spreadsheet "github.com/dakik-dev/dakik/internal/spreadsheet"
)

// UploadFlags belong to the commands that import a file.
type UploadFlags struct {
	File string `arg:"" help:"A CSV, tab-separated or .xlsx file; - is standard input."`

	Encoding  string                    `placeholder:"NAME" help:"Of a text file, as in windows-1254 for Turkish Excel's plain CSV. Default: UTF-8."`
	Sheet     string                    `placeholder:"NAME" help:"Which sheet of a workbook."`
	Column    []string                  `placeholder:"NAME=HEADER" sep:"none" help:"Read a column from this header or letter. Repeat it for each."`
	DateOrder arg.Enum[apiv1.DateOrder] `placeholder:"ORDER" help:"How to read 03/04/2027: day-first or month-first."`
	DryRun    bool                      `help:"Check the file and say what would happen, but change nothing."`
}

// Upload reads the file into a request.
func (f *UploadFlags) Upload(server *remote.Server) (*apiv1.Upload, error) {
	upload := &apiv1.Upload{Encoding: f.Encoding, Sheet: f.Sheet, DateOrder: f.DateOrder.Value, Columns: map[string]string{}}

	for _, pair := range f.Column {
		name, header, problem := strings.Cut(pair, "=")
		if _, repeated := upload.GetColumns()[name]; repeated || !problem {
			return nil, fmt.Errorf("--column %q: write NAME=HEADER, once for each name", pair)
		}

		upload.Columns[name] = header
	}

	content, _, err := arg.ReadBytes(f.File, server.In, spreadsheet.MaxBytes)
	upload.Content = content

	return upload, err
}

// ExplainRejection prints every problem of a rejected file, and returns the error to end with. It returns any other
// error, or nil, as it is.
func ExplainRejection(p output.Printer, err error) error {
	report := client.TableReport(err)
	if report == nil {
		return err
	}

	if p.JSON {
		return cmp.Or(p.ShowJSON(report, "  "), err)
	}

	noteProblems(p, "", report.GetFaults())

	if report.GetBadRowCount() > 0 {
		return fmt.Errorf("nothing was imported; bad rows: %d", report.GetBadRowCount())
	}

	if len(report.GetHeaders()) > 0 && report.GetHeaderRow() > 0 {
		p.Note("Row %d has the headers %s.", report.GetHeaderRow(), strings.Join(list.Map(report.GetHeaders(), headerText), ", "))
	}

	if len(report.GetSheets()) > 1 {
		p.Note("The sheets are %s.", strings.Join(list.Map(report.GetSheets(), strconv.Quote), ", "))
	}

	return errors.New("nothing was imported")
}

// NoteReport says what was passed over in a file that was accepted.
func NoteReport(p output.Printer, report *apiv1.TableReport) {
	var ignored []string

	for _, header := range report.GetHeaders() {
		if header.GetColumn() == "" {
			ignored = append(ignored, headerText(header))
		}
	}

	if len(report.GetSheets()) > 1 {
		p.Note("Read the sheet %q.", report.GetSheet())
	}

	if len(ignored) > 0 {
		p.Note("Ignored the columns %s.", strings.Join(ignored, ", "))
	}

	noteProblems(p, "Warning: ", report.GetWarnings())
}

func noteProblems(p output.Printer, prefix string, problems []*apiv1.TableFault) {
	for _, problem := range problems {
		if len(problem.GetCells()) == 0 {
			p.Note("%s%s", prefix, problem.GetMessage())
		}

		for _, badCell := range problem.GetCells() {
			p.Note("%s%s", prefix, spreadsheet.Describe(problem, badCell))
		}

		if int(problem.GetRowCount()) > len(problem.GetCells()) {
			p.Note("  In all, %d rows have this fault: %s", problem.GetRowCount(), strings.Join(list.Map(problem.GetRows(), rangeText), ", "))
		}

		p.Note("  To fix: %s.", problem.GetRemedy())
	}
}

func headerText(header *apiv1.TableHeader) string {
	return format.Join(" ", header.GetLetter(), format.If(header.GetText() != "", strconv.Quote(header.GetText())))
}

func rangeText(rows *apiv1.RowRange) string {
	return fmt.Sprint(rows.GetFirst()) + format.If(rows.GetLast() > rows.GetFirst(), fmt.Sprint("-", rows.GetLast()))
}
