package jobfile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

// Row is a row of a file, and the jobs that it could stand for.
type Row struct {
	cells  spreadsheet.Row
	jobIDs []int64
}

// JobIDs returns the jobs that the rows stand for. A row that creates a job has none.
func JobIDs(rows []*Row) (ids []int64) {
	for _, row := range rows {
		ids = append(ids, row.jobIDs...)
	}

	return ids
}

// jobKey is what a row and a job are matched by. Names that look alike must match, or the import would double the job.
type jobKey struct{ deviceID, name string }

func keyOf(deviceID, name string) jobKey {
	return jobKey{deviceID, norm.NFC.String(strings.Join(strings.Fields(name), " "))}
}

var word = regexp.MustCompile(`\pL+`)

// loosely is the key without its name's letter case and accents.
func (k jobKey) loosely() jobKey {
	return jobKey{k.deviceID, word.ReplaceAllStringFunc(k.name, spreadsheet.Fold)}
}

// Matcher finds the job that each row of a file stands for. Give it every job of its Devices, and then take its Rows.
type Matcher struct {
	rows    []*Row
	devices []string
	byKey   map[jobKey]*Row
	// unmatched are the jobs that no row matches, by their loose keys.
	unmatched map[jobKey]int64
}

// NewMatcher notes an error on each row that stands for the same job as an earlier one.
func NewMatcher(file *spreadsheet.Table) *Matcher {
	m := &Matcher{byKey: make(map[jobKey]*Row, file.Len()), unmatched: map[jobKey]int64{}}

	for cells := range file.Rows() {
		cells.Require("device_id")

		row, key := &Row{cells: cells}, keyOf(cells.ID("device_id"), cells.Text("name"))
		m.rows = append(m.rows, row)

		switch first := m.byKey[key]; {
		case cells.Bad():
		case first != nil:
			cells.Note("name", spreadsheet.Fault{Cause: spreadsheet.RepeatedRow, OtherRow: first.cells.Number()})
		default:
			m.byKey[key], m.devices = row, append(m.devices, key.deviceID)
		}
	}

	return m
}

// Devices returns those that the file names, each once.
func (m *Matcher) Devices() []string {
	return list.Distinct(m.devices)
}

// RefuseDevices notes an error on the rows of those devices, and takes them out of Devices.
func (m *Matcher) RefuseDevices(ids []string, why func(id string) error) {
	refused := map[string]bool{}
	for _, id := range ids {
		refused[id] = true
	}

	for key, row := range m.byKey {
		if refused[key.deviceID] {
			row.cells.Refuse("device_id", why(key.deviceID))
		}
	}

	m.devices = slices.DeleteFunc(m.devices, func(id string) bool { return refused[id] })
}

// AddJob offers a stored job to the rows.
func (m *Matcher) AddJob(id int64, deviceID, name string) {
	if key := keyOf(deviceID, name); m.byKey[key] != nil {
		m.byKey[key].jobIDs = append(m.byKey[key].jobIDs, id)
	} else {
		m.unmatched[key.loosely()] = id
	}
}

// Rows returns all rows, in order. It notes an error on each whose match is in doubt.
func (m *Matcher) Rows() []*Row {
	for _, row := range m.rows {
		row.checkMatch(m.unmatched)
	}

	return m.rows
}

// checkMatch rejects a row that matches several jobs. So it does one that nearly matches a job which no row does, since
// that is more likely the same job retyped than a second one.
func (row *Row) checkMatch(unmatched map[jobKey]int64) {
	switch {
	case len(row.jobIDs) > 1:
		names := list.Map(slices.Sorted(slices.Values(row.jobIDs)), func(id int64) string { return fmt.Sprint("jobs/", id) })
		row.cells.Note("name", spreadsheet.Fault{Cause: spreadsheet.SeveralMatches, Detail: strings.Join(names, ", ")})
		row.jobIDs = nil
	case len(row.jobIDs) == 0 && len(unmatched) > 0 && !row.cells.Bad():
		if id, found := unmatched[keyOf(row.cells.Text("device_id"), row.cells.Text("name")).loosely()]; found {
			row.cells.Refuse("name", fmt.Errorf("it would double job %d, whose name differs only in letter case or accents; "+
				"spell it as that job does, or rename the job first", id))
		}
	}
}
