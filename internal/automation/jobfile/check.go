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

// Add checks a row, and plans what it does. stored must have the row's job, if it stands for one. What is wrong with
// the row is noted on the file.
func (p *Plan) Add(row *Row, stored map[int64]*jobdef.Job, check ChangeCheck, now time.Time) {
	cells := jobCells{Row: row.cells, has: p.file.Has, types: p.types, device: p.sites[row.key.deviceID], requestZone: p.zone}

	if row.job == nil {
		p.checkNewJob(cells, now)

		return
	}

	old := stored[row.job.ref.id]

	wanted := jobdef.Encode(old)
	if row.key != row.job.key {
		wanted.Name = cells.Text("name")
	}

	zoneless := cells.applyTo(wanted)
	job, err := jobdef.Revise(old, wanted, cells.device, cells.types, now)

	// A number alone may rename a job, but never overwrite one with something else.
	if row.unsure && (err != nil || !repeats(old, job, p.types, now)) {
		row.release()
		p.checkNewJob(cells, now)

		return
	}

	if cells.requireEssentials(false); err == nil {
		err = check(old, job)
	}

	if cells.addJobError(err); !cells.Bad() {
		p.change(cells.Row, old, job)

		if zoneless {
			p.summary.CountZoneless()
		}
	}
}

func (p *Plan) checkNewJob(cells jobCells, now time.Time) {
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

	if cells.addJobError(err); !cells.Bad() {
		p.create(cells.Row, job)

		if zoneless {
			p.summary.CountZoneless()
		}
	}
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
