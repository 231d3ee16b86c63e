package jobfile

import (
	"errors"
	"strings"
	"time"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/schedule"
)

var errNewJobLacksColumn = errors.New("no job has this device and name, and a new one needs this column, which the file lacks")

// ChangeCheck may refuse a change that is valid in itself.
type ChangeCheck func(old, changed *jobdef.Job) error

// Add checks a row, and plans what it does to its job. stored must have that, if the row stands for one. What is wrong
// with the row is noted on the file.
func (p *Plan) Add(row *Row, stored map[int64]*jobdef.Job, check ChangeCheck, now time.Time) {
	if row.job == nil {
		p.checkNewJob(row, now)

		return
	}

	old := stored[row.job.ref.id]
	next := p.revise(row, old, row.key != row.job.key, now)

	// A number alone may rename a job, but never overwrite one with something else.
	if row.unsure && (next.err != nil || !repeats(old, next.job, p.types, now)) {
		row.release()
		p.checkNewJob(row, now)

		return
	}

	p.checkChange(row, old, next, check)
}

// revision is a stored job with a row written over it.
type revision struct {
	job      *jobdef.Job
	zoneless bool
	err      error
}

func (p *Plan) revise(row *Row, old *jobdef.Job, rename bool, now time.Time) (next revision) {
	cells, wanted := p.cellsOf(row), jobdef.Encode(old)
	if rename {
		wanted.Name = cells.Text("name")
	}

	next.zoneless = cells.applyTo(wanted)
	next.job, next.err = jobdef.Revise(old, wanted, cells.device, cells.types, now)

	return next
}

func (p *Plan) checkChange(row *Row, old *jobdef.Job, next revision, check ChangeCheck) {
	cells := p.cellsOf(row)

	if cells.requireEssentials(false); next.err == nil {
		next.err = check(old, next.job)
	}

	if cells.addJobError(next.err); !cells.Bad() {
		p.change(cells.Row, old, next.job)

		if next.zoneless {
			p.summary.CountZoneless()
		}
	}
}

func (p *Plan) cellsOf(row *Row) jobCells {
	return jobCells{Row: row.cells, has: p.file.Has, types: p.types, device: p.sites[row.key.deviceID], requestZone: p.zone}
}

func (p *Plan) checkNewJob(row *Row, now time.Time) {
	cells := p.cellsOf(row)

	// Of a row that could not be matched, it is not known what its missing columns would be.
	unmatched := cells.Bad()

	wanted := &automationv1.Job{DeviceId: cells.Text("device_id"), Name: cells.Text("name")}

	zoneless := cells.applyTo(wanted)
	if unmatched {
		return
	}

	cells.requireEssentials(true)

	job, err := jobdef.Check(wanted, cells.types, now)
	if err == nil {
		job.Inherit(cells.device)

		if err = job.StartSchedule(now); err != nil && cells.saysFinished() {
			if _, unreadable := schedule.Parse(job.Schedule()); unreadable == nil {
				err = nil
			}
		}
	}

	if cells.addJobError(err); cells.Bad() {
		return
	}

	if _, registered := p.sites[job.DeviceID]; !registered && p.works[job.DeviceID] == nil {
		p.summary.Register(job.DeviceID)
	}

	row.work = &newWork{cells: row.cells, job: job, zoneless: zoneless}
	p.addWork(row.work)
}

func (c jobCells) requireEssentials(isNew bool) {
	for _, column := range []string{"schedule_type", "schedule_expr", "command_type"} {
		if c.has(column) {
			c.Require(column)
		} else if isNew {
			c.Refuse(column, errNewJobLacksColumn)
		}
	}
}

// saysFinished reports whether the row, as an export's may, asks for a job whose schedule is over.
func (c jobCells) saysFinished() bool {
	finished, _ := c.Bool("finished")

	return finished
}

// addJobError notes an error on the columns of the fields that it names.
func (c jobCells) addJobError(err error) {
	if invalid, ok := errors.AsType[*apierror.Error](err); ok {
		for _, violation := range invalid.Violations {
			if violation.Field = strings.Replace(violation.GetField(), "retry.delays", "retry_delays", 1); violation.GetField() == "location" {
				violation.Field = "latitude"
			}
		}
	}

	if err != nil {
		c.Refuse("", err)
	}
}
