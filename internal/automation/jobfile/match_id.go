package jobfile

import (
	"slices"
	"strconv"
	"strings"
	"time"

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

// matchByID leaves a row that was copied with its id to be a new job. The copy is the one on another device, or else
// the one with another name, or else the later one.
func (m *Matcher) matchByID(row *Row, byName map[jobKey][]*Row) {
	job := m.jobs[row.ref.id]
	if job == nil || job.key.deviceID != row.key.deviceID || row.ref.isExported() && row.ref != job.ref {
		return
	}

	if row.ref.isBare() && row.key != job.key && len(byName[job.key]) > 0 {
		return
	}

	if job.row != nil && job.row.key != job.key && row.key == job.key {
		job.row.release()
	}

	if job.row == nil {
		row.take(job)
		row.unsure = row.ref.isBare() && row.key.loosely() != job.key.loosely()
	}
}
