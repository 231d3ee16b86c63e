package jobfile

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

// reference is a job's id, and the microsecond of its creation. Every installation counts its ids from 1, and so does
// many a sheet its rows, so only the two together name one job. A part that a row lacks is zero.
type reference struct{ id, createdAt int64 }

// referenceOf notes no fault, since a sheet may have columns of its own under these headers.
func referenceOf(cells spreadsheet.Row) (ref reference) {
	// A program that has met an empty cell in the column writes 17 as 17.0.
	id, err := strconv.ParseInt(strings.TrimSuffix(strings.TrimSuffix(cells.Peek("id"), ".0"), ",0"), 10, 64)
	if err != nil || id <= 0 {
		return ref
	}

	if createdAt, err := time.Parse(time.RFC3339, strings.Replace(cells.Peek("created_at"), " ", "T", 1)); err == nil {
		ref.createdAt = createdAt.UnixMicro()
	}

	ref.id = id

	return ref
}

func referenceTo(job *jobdef.Job) reference {
	return reference{job.ID, job.CreatedAt.UnixMicro()}
}

func (r reference) isExported() bool {
	return r.createdAt != 0
}

func (r reference) isBare() bool {
	return r.id != 0 && !r.isExported()
}

// dropOwnNumbers forgets all the bare ids if one of them cannot be its row's job: the sheet has numbers of its own.
func (m *Matcher) dropOwnNumbers(rows []*Row) {
	contradicts := func(row *Row) bool {
		job := m.jobs[row.ref.id]

		return row.ref.isBare() && (job == nil || job.key.deviceID != row.key.deviceID || job.key != row.key && len(m.byKey[row.key]) > 0)
	}

	if !slices.ContainsFunc(rows, contradicts) {
		return
	}

	for _, row := range rows {
		if row.ref.isBare() {
			row.ref = reference{}
		}
	}
}

// matchByID leaves a row that was copied with its id to be a new job. byName has all the rows.
func (m *Matcher) matchByID(row *Row, byName map[jobKey][]*Row) {
	job := m.jobs[row.ref.id]

	switch {
	case job == nil || job.key.deviceID != row.key.deviceID:
	case row.ref.isExported() && row.ref != job.ref:
	case row.ref.isBare() && row.key != job.key && len(byName[job.key]) > 0:
	case job.row != nil && !m.isOriginal(row, job.row, job):
	default:
		if job.row != nil {
			job.row.release()
		}

		row.take(job)
		row.unsure = row.ref.isBare() && row.key.loosely() != job.key.loosely()
	}
}

// isOriginal reports whether an earlier row with the same id is the copy. The original has kept the job's name, or else
// the copy has the name of the job that it created before.
func (m *Matcher) isOriginal(row, earlier *Row, job *storedJob) bool {
	return earlier.key != job.key && (row.key == job.key || len(m.byKey[earlier.key]) > 0 && len(m.byKey[row.key]) == 0)
}

// IDsElsewhere returns the ids in the rows that create a job, unless a job of the file's devices has them. Call it
// after Rows.
func (m *Matcher) IDsElsewhere() (ids []int64) {
	for _, row := range m.rows {
		if row.isUnmatched() && row.ref.isExported() && m.jobs[row.ref.id] == nil {
			ids, m.elsewhere[row.ref] = append(ids, row.ref.id), row
		}
	}

	return ids
}

// AddJobElsewhere warns of a job with one of those ids. Whoever changed its row's device may think that it has moved.
func (m *Matcher) AddJobElsewhere(job *jobdef.Job) {
	if row := m.elsewhere[referenceTo(job)]; row != nil {
		row.cells.Warn("id", spreadsheet.Fault{Cause: spreadsheet.JobOfAnotherDevice, Detail: describe(job)})
	}
}
