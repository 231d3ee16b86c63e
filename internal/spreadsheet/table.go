package spreadsheet

import (
	"context"
	"iter"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
)

// The limits of an upload.
const (
	MaxBytes   = 32 << 20
	MaxRows    = 200_000
	maxColumns = 1000
)

// Column is one that an import knows. Headers match its name and its aliases whatever their letter case, accents,
// spaces and punctuation.
type Column struct {
	Name    string
	Aliases []string
	// Required says that the file must have the column. Row.Require says that a cell must not be empty.
	Required bool
	// Incidental says that a row with nothing but this is empty, as one that was only numbered in advance is.
	Incidental bool
	// Unless names a column that will do instead of a required one.
	Unless string
	// Recognize tells a value from a header. With it, a form's only required column is found in a file with no header.
	Recognize func(text string) bool
	// Watch is asked about each header that is not read, and can ask which columns the file has. It returns nil, or a test
	// for the cells below that header which must not be overlooked. See Row.NoteStrays.
	Watch func(header string, has func(column string) bool) func(text string) bool
}

// Form is the columns of an import: at most 63.
type Form []Column

// Table is the rows of a file, cut down to the columns of a form. It is not safe for concurrent use.
type Table struct {
	form   Form
	report *apiv1.TableReport
	order  apiv1.DateOrder
	// from1904 is the date system of a workbook.
	from1904 bool

	// columns has an entry for each column of the form, and width counts the cells that are kept of a row.
	columns map[string]*column
	width   int
	// filters are the headers whose cells follow those of the form's columns in each row.
	filters []string
	cells   []cell
	numbers []int32
	// faulty has a bit for each cell of each row.
	faulty []uint64

	faults, warnings faultSet
	strays           strays
}

// column is a column of the form in one file.
type column struct {
	// slot is its index among the kept cells of a row, or -1 if the file lacks it.
	slot   int
	bit    uint64
	header cell
	// order and serials are nil until a date needs them.
	order   *apiv1.DateOrder
	serials *bool
	// hiddenYear is nil until a date with an impossible year needs it.
	hiddenYear *bool
}

// Read finds the form's columns in a file. Its error has ERROR_REASON_INVALID_TABLE, or is that of ctx.
// Rows that cannot be taken apart are left out, and show in Err. Filters name any columns of the file that the user wants
// to pick rows by, for Row.FilterText.
func Read(ctx context.Context, upload *apiv1.Upload, form Form, filters ...string) (*Table, error) {
	table := &Table{form: form, filters: filters, order: upload.GetDateOrder(), report: &apiv1.TableReport{}, columns: map[string]*column{}}

	for i, declared := range form {
		table.columns[declared.Name] = &column{slot: -1, bit: 1 << i}
		table.report.Columns = append(table.report.Columns, &apiv1.TableColumn{Name: declared.Name, Required: declared.Required})
	}

	if err := table.load(ctx, upload); err != nil {
		return nil, err
	}

	return table, nil
}

// Len is the number of rows.
func (t *Table) Len() int {
	return len(t.numbers)
}

// Rows gives the rows in the order of the file. A Row stays usable, so a fault can be recorded on it later.
func (t *Table) Rows() iter.Seq[Row] {
	return func(yield func(Row) bool) {
		for index := range t.numbers {
			if !yield(Row{table: t, index: index}) {
				return
			}
		}
	}
}

// Has reports whether the file has the column. The cells of one that it lacks are empty.
func (t *Table) Has(name string) bool {
	return t.columns[name].slot >= 0
}

// Header returns the column's header as the file has it.
func (t *Table) Header(name string) string {
	return t.columns[name].header.text
}

// HeaderIn reports whether the column's header in the file is one of these.
func (t *Table) HeaderIn(name string, headers []string) bool {
	row := record{cells: []cell{t.columns[name].header}}

	return len(Form{{Name: headers[0], Aliases: headers}}.headerNames(nil).find(row)) > 0
}

// Note records a fault of the whole file.
func (t *Table) Note(fault Fault) {
	t.faults.add(0, "", "", fault)
}

// Demand records that the file lacks a column, which the form does not always require.
func (t *Table) Demand(name string) {
	if !t.Has(name) {
		t.faults.add(0, name, "", Fault{Cause: missingColumn})
	}
}

// Report says how the file was read, and what has been found so far.
func (t *Table) Report() *apiv1.TableReport {
	t.report.Faults, t.report.BadRowCount = t.faults.list()
	t.report.Warnings, _ = t.warnings.list()

	return t.report
}

// Err is nil, or the error that names every fault recorded so far.
func (t *Table) Err() error {
	if len(t.faults.groups) == 0 {
		return nil
	}

	return reportError(t.Report())
}

// Names returns the names of the columns, as the header of an export.
func (f Form) Names() []string {
	names := make([]string, len(f))
	for i, column := range f {
		names[i] = column.Name
	}

	return names
}
