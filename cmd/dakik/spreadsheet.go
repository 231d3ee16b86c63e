package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/dakik-dev/dakik/client"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/list"
	spreadsheet "github.com/dakik-dev/dakik/internal/spreadsheet"
)

// uploadFlags belong to the commands that import a file.
type uploadFlags struct {
	File string `arg:"" help:"A CSV, tab-separated or .xlsx file; - is standard input."`

	Encoding  string                  `placeholder:"NAME" help:"Of a text file, as in windows-1254 for Turkish Excel's plain CSV. Default: UTF-8."`
	Sheet     string                  `placeholder:"NAME" help:"Which sheet of a workbook."`
	Column    []string                `placeholder:"NAME=HEADER" sep:"none" help:"Read a column from this header or letter. Repeat it for each."`
	DateOrder choice[apiv1.DateOrder] `placeholder:"ORDER" help:"How to read 03/04/2027: day-first or month-first."`
	DryRun    bool                    `help:"Check the file and say what would happen, but change nothing."`
}

func (f *uploadFlags) upload(server *remote) (*apiv1.Upload, error) {
	upload := &apiv1.Upload{Encoding: f.Encoding, Sheet: f.Sheet, DateOrder: f.DateOrder.value, Columns: map[string]string{}}

	for _, pair := range f.Column {
		name, header, found := strings.Cut(pair, "=")
		if _, repeated := upload.GetColumns()[name]; repeated || !found {
			return nil, fmt.Errorf("--column %q: write NAME=HEADER, once for each name", pair)
		}

		upload.Columns[name] = header
	}

	content, _, err := readBytes(f.File, server.in, spreadsheet.MaxBytes)
	upload.Content = content

	return upload, err
}

// refusedFile prints every fault of a refused file, and returns the error to end with. Any other error, or nil, it
// returns as it is.
func (p printer) refusedFile(err error) error {
	report := client.TableReport(err)
	if report == nil {
		return err
	}

	if p.json {
		return cmp.Or(p.showJSON(report, "  "), err)
	}

	p.noteFaults("", report.GetFaults())

	if report.GetBadRowCount() > 0 {
		return fmt.Errorf("nothing was imported; bad rows: %d", report.GetBadRowCount())
	}

	if len(report.GetHeaders()) > 0 && report.GetHeaderRow() > 0 {
		p.note("Row %d has the headers %s.", report.GetHeaderRow(), strings.Join(list.Map(report.GetHeaders(), headerText), ", "))
	}

	if len(report.GetSheets()) > 1 {
		p.note("The sheets are %s.", strings.Join(list.Map(report.GetSheets(), strconv.Quote), ", "))
	}

	return errors.New("nothing was imported")
}

// noteReport says what was passed over in a file that was accepted.
func (p printer) noteReport(report *apiv1.TableReport) {
	var ignored []string

	for _, header := range report.GetHeaders() {
		if header.GetColumn() == "" {
			ignored = append(ignored, headerText(header))
		}
	}

	if len(report.GetSheets()) > 1 {
		p.note("Read the sheet %q.", report.GetSheet())
	}

	if len(ignored) > 0 {
		p.note("Ignored the columns %s.", strings.Join(ignored, ", "))
	}

	p.noteFaults("Warning: ", report.GetWarnings())
}

func (p printer) noteFaults(prefix string, faults []*apiv1.TableFault) {
	for _, found := range faults {
		if len(found.GetCells()) == 0 {
			p.note("%s%s", prefix, found.GetMessage())
		}

		for _, faulty := range found.GetCells() {
			p.note("%s%s", prefix, spreadsheet.Describe(found, faulty))
		}

		if int(found.GetRowCount()) > len(found.GetCells()) {
			p.note("  In all, %d rows have this fault: %s", found.GetRowCount(), strings.Join(list.Map(found.GetRows(), rangeText), ", "))
		}

		p.note("  To fix: %s.", found.GetRemedy())
	}
}

func headerText(header *apiv1.TableHeader) string {
	return joined(" ", header.GetLetter(), when(header.GetText() != "", strconv.Quote(header.GetText())))
}

func rangeText(rows *apiv1.RowRange) string {
	return fmt.Sprint(rows.GetFirst()) + when(rows.GetLast() > rows.GetFirst(), fmt.Sprint("-", rows.GetLast()))
}

// exportFlags belong to the commands that write a CSV file.
type exportFlags struct {
	Output    string                  `short:"o" placeholder:"FILE" help:"Write this file, once the export is whole. Default: standard output."`
	Separator choice[apiv1.Separator] `placeholder:"NAME" help:"comma, or semicolon for Excel in Turkish. Default: comma."`
}

type chunk interface{ GetChunk() []byte }

// export writes what a method of a generated client streams.
func export[Request any, Response chunk, Stream responseStream[Response]](
	ctx context.Context, server *remote, flags exportFlags, open func(context.Context, Request) (Stream, error), request Request,
) error {
	// DAKIK_JSON is there for every command, so only the flag is a mistake.
	if server.json && os.Getenv("DAKIK_JSON") == "" {
		return errors.New("an export is CSV, so --json does not apply")
	}

	return writeWhole(flags.Output, server.out, func(output io.Writer) error {
		for response, err := range responses(ctx, server, open, request) {
			if err != nil {
				return explained{err}
			}

			if _, err := output.Write(response.GetChunk()); err != nil {
				return err
			}
		}

		return nil
	})
}

// writeWhole leaves an older file alone until the new one is complete. An empty path, or -, stands for output.
func writeWhole(path string, output io.Writer, write func(io.Writer) error) error {
	if path == "" || path == "-" {
		return write(output)
	}

	// Renaming would put a file in the place of a device, a pipe or a link.
	if existing, err := os.Lstat(path); err == nil && !existing.Mode().IsRegular() {
		file, err := os.Create(path)
		if err != nil {
			return err
		}

		return cmp.Or(write(file), file.Close())
	}

	file, err := os.CreateTemp(filepath.Dir(path), ".dakik-export-*")
	if err != nil {
		return fmt.Errorf("cannot write %q: %w", path, errors.Unwrap(err))
	}
	defer os.Remove(file.Name())

	if err := cmp.Or(write(file), file.Close()); err != nil {
		return err
	}

	return os.Rename(file.Name(), path)
}
