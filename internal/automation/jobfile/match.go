package jobfile

import (
	"slices"

	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

// Row is a row of a file, and the job that it stands for.
type Row struct {
	cells spreadsheet.Row
	key   jobKey
	ref   reference
	// job is nil if the row creates one.
	job *storedJob
	// unsure says that nothing but a number, which may be the sheet's own, ties the row to its job.
	unsure bool
	// work is set if the row has passed as a new job, which Settle has yet to plan.
	work *newWork
}

// storedJob is what matching needs of a job.
type storedJob struct {
	key                        jobKey
	ref                        reference
	expr, commandType, payload string
	// row is nil if the file leaves the job out.
	row *Row
}

func (row *Row) take(job *storedJob) {
	row.job, job.row = job, row
}

func (row *Row) release() {
	row.job.row, row.job, row.unsure = nil, nil, false
}

// JobIDs returns the jobs that the rows stand for. A row that creates a job has none.
func JobIDs(rows []*Row) (ids []int64) {
	for _, row := range rows {
		if row.job != nil {
			ids = append(ids, row.job.ref.id)
		}
	}

	return ids
}

// Matcher finds the job that each row of a file stands for. Give it every job of its Devices, and then take its Rows.
type Matcher struct {
	prune   bool
	rows    []*Row
	devices []string
	jobs    map[int64]*storedJob
	byKey   map[jobKey][]*storedJob
	// elsewhere has the rows of IDsElsewhere.
	elsewhere map[reference]*Row
}

// NewMatcher returns the matcher of a file. prune says that the jobs which it leaves out are to be deleted.
func NewMatcher(file *spreadsheet.Table, prune bool) *Matcher {
	m := &Matcher{prune: prune, jobs: map[int64]*storedJob{}, byKey: map[jobKey][]*storedJob{}, elsewhere: map[reference]*Row{}}

	for cells := range file.Rows() {
		cells.Require("device_id")

		row := &Row{cells: cells, key: keyOf(cells.ID("device_id"), cells.Text("name")), ref: referenceOf(cells)}
		if m.rows = append(m.rows, row); !cells.Bad() {
			m.devices = append(m.devices, row.key.deviceID)
		}
	}

	m.devices = list.Distinct(m.devices)

	return m
}

// Devices returns those that the file names, each once.
func (m *Matcher) Devices() []string {
	return m.devices
}

// RefuseDevices notes each error on the rows of its device, and takes that out of Devices.
func (m *Matcher) RefuseDevices(refused map[string]error) {
	for _, row := range m.rows {
		if err := refused[row.key.deviceID]; err != nil {
			row.cells.Refuse("device_id", err)
		}
	}

	m.devices = list.Filter(m.devices, func(id string) bool { return refused[id] == nil })
}

// AddJob offers a stored job to the rows. Those of one device must come in the order of their ids.
func (m *Matcher) AddJob(job *jobdef.Job) {
	stored := &storedJob{
		key: keyOf(job.DeviceID, job.Name), ref: referenceTo(job),
		expr: job.ScheduleExpr, commandType: job.CommandType, payload: string(job.CommandPayload),
	}

	m.jobs[job.ID], m.byKey[stored.key] = stored, append(m.byKey[stored.key], stored)
}

// Rows returns all rows, in order. It notes an error on each whose match is in doubt.
func (m *Matcher) Rows() []*Row {
	rows := list.Filter(m.rows, func(row *Row) bool { return !row.cells.Bad() })

	m.dropOwnNumbers(rows)

	namesakes := map[jobKey][]*Row{}
	for _, row := range rows {
		namesakes[row.key] = append(namesakes[row.key], row)
	}

	for _, row := range rows {
		if group := namesakes[row.key]; len(group) > 1 && group[0] == row {
			refuseRepeatedRows(group)
		}

		if !row.cells.Bad() {
			m.matchByID(row, namesakes)
		}
	}

	for _, row := range rows {
		if group := namesakes[row.key]; group[0] == row {
			m.matchByName(list.Filter(group, (*Row).isUnmatched), m.byKey[row.key])
		}
	}

	if !m.prune {
		m.refuseRetypedNames(list.Filter(rows, (*Row).isUnmatched))
	}

	return m.rows
}

func (row *Row) isUnmatched() bool {
	return row.job == nil && !row.cells.Bad()
}

// LeftOut returns the ids of the jobs that have no row, in order. Call it once the rows have been planned.
func (m *Matcher) LeftOut() (ids []int64) {
	for id, job := range m.jobs {
		if job.row == nil {
			ids = append(ids, id)
		}
	}

	slices.Sort(ids)

	return ids
}
