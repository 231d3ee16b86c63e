package jobfile

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

// newWork is a row that creates a job, or that may give one another schedule or command.
type newWork struct {
	cells spreadsheet.Row
	// old is nil for a new job.
	old, job *jobdef.Job
	zoneless bool
	// repeated are the first two left-out jobs that it repeats, which is enough to tell whether there is just one.
	repeated []*leftOutJob
}

// leftOutJob is a stored job that has no row, unless one takes it over.
type leftOutJob struct {
	job   *jobdef.Job
	check ChangeCheck
	taken bool
}

// deviceWorks are the new works of one device. Few devices have a job that is left out, so byWork is made on demand.
type deviceWorks struct {
	all    []*newWork
	byWork map[work][]*newWork
}

func (p *Plan) addWork(row *newWork) {
	if p.works[row.job.DeviceID] == nil {
		p.works[row.job.DeviceID] = &deviceWorks{}
	}

	p.works[row.job.DeviceID].all = append(p.works[row.job.DeviceID].all, row)
}

// LeaveOut takes a job that has no row. A row that repeats it is refused, unless the job is to be pruned: check is then
// asked as if the row changed it.
func (p *Plan) LeaveOut(job *jobdef.Job, check ChangeCheck, now time.Time) {
	left := &leftOutJob{job: job, check: check}
	p.leftOut = append(p.leftOut, left)

	for _, row := range p.repeatsOf(left, now) {
		switch {
		case !p.prune:
			row.cells.Note("name", spreadsheet.Fault{Cause: spreadsheet.RepeatsLeftOutJob, Detail: describe(job)})
		case row.old != nil:
			row.checkReplaces(left)
		}
	}
}

func (row *newWork) checkReplaces(left *leftOutJob) {
	if err := left.check(left.job, row.job); err != nil {
		row.cells.Refuse("", err)
	}
}

// Settle plans a row that matched no job. If it repeats exactly one that would be pruned, it is that job renamed, and
// takes it over: a new one would count its days from today, and lose the runs that wait.
func (p *Plan) Settle(row *Row, now time.Time) {
	if row.work == nil || row.cells.Bad() {
		return
	}

	if repeated := row.work.repeated; len(repeated) == 1 && !repeated[0].taken {
		left := repeated[0]

		// A row that does not go with the job's other fields, such as its window, is a job of its own.
		if next := p.revise(row, left.job, true, now); next.err == nil {
			left.taken = true
			p.checkChange(row, left.job, next, left.check)

			return
		}
	}

	for _, left := range row.work.repeated {
		row.work.checkReplaces(left)
	}

	if p.create(row.cells, row.work.job); row.work.zoneless {
		p.summary.CountZoneless()
	}
}

// Finish plans what becomes of the jobs that still have no row.
func (p *Plan) Finish() {
	for _, left := range p.leftOut {
		if left.taken {
			continue
		}

		job := left.job
		p.summary.LeaveOut(importedJob(0, job), func() []string { return formatJobRow(job, zoneOf(job)) })

		if p.prune {
			p.Deletes = append(p.Deletes, job)
			p.summary.Cover("delete", job.ID, job.Version)
		}
	}
}

// repeatsOf returns the rows that would repeat a job, and whose jobs did not before.
func (p *Plan) repeatsOf(left *leftOutJob, now time.Time) (found []*newWork) {
	job, device := left.job, p.works[left.job.DeviceID]
	if device == nil {
		return nil
	}

	if device.byWork == nil {
		device.byWork = map[work][]*newWork{}

		for _, row := range device.all {
			for _, its := range worksOf(row.job, p.types, now) {
				device.byWork[its] = append(device.byWork[its], row)
			}
		}
	}

	for _, its := range worksOf(job, p.types, now) {
		// A row is answered twice at most, or many jobs that are all alike would each go through all of them.
		device.byWork[its] = slices.DeleteFunc(device.byWork[its], func(row *newWork) bool { return len(row.repeated) > 1 })

		for _, row := range device.byWork[its] {
			if !slices.Contains(row.repeated, left) && meet(job, row.job, now) && (row.old == nil || !repeats(job, row.old, p.types, now)) {
				found, row.repeated = append(found, row), append(row.repeated, left)
			}
		}
	}

	return found
}

// describe names a job in a fault, in words that need no translation.
func describe(job *jobdef.Job) string {
	return fmt.Sprintf("jobs/%d (%s)", job.ID, strings.TrimSuffix(job.DeviceID+", "+job.Name, ", "))
}
