package jobfile

import (
	"fmt"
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
}

// deviceWorks are the new works of one device. Few devices have a job that is left out, so byWork is made on demand.
type deviceWorks struct {
	all    []newWork
	byWork map[work][]newWork
}

func (p *Plan) addWork(cells spreadsheet.Row, old, job *jobdef.Job) {
	if p.works[job.DeviceID] == nil {
		p.works[job.DeviceID] = &deviceWorks{}
	}

	p.works[job.DeviceID].all = append(p.works[job.DeviceID].all, newWork{cells, old, job})
}

// LeaveOut plans what becomes of a job that has no row. Call it once all the rows have been added. A row that repeats
// the job is refused, unless the job is deleted: check is then asked as if the row changed it.
func (p *Plan) LeaveOut(job *jobdef.Job, check ChangeCheck, now time.Time) {
	p.summary.LeaveOut(importedJob(0, job), func() []string { return formatJobRow(job, zoneOf(job)) })

	if p.prune {
		p.Deletes = append(p.Deletes, job)
		p.summary.Cover("delete", job.ID, job.Version)
	}

	for _, repeat := range p.repeatsOf(job, now) {
		if !p.prune {
			repeat.cells.Note("name", spreadsheet.Fault{Cause: spreadsheet.RepeatsLeftOutJob, Detail: describe(job)})
		} else if err := check(job, repeat.job); err != nil {
			repeat.cells.Refuse("", err)
		}
	}
}

// repeatsOf returns the rows that would repeat a job, and whose jobs did not before.
func (p *Plan) repeatsOf(job *jobdef.Job, now time.Time) (found []newWork) {
	device := p.works[job.DeviceID]
	if device == nil {
		return nil
	}

	if device.byWork == nil {
		device.byWork = map[work][]newWork{}

		for _, row := range device.all {
			for _, its := range worksOf(row.job, p.types, now) {
				device.byWork[its] = append(device.byWork[its], row)
			}
		}
	}

	for _, its := range worksOf(job, p.types, now) {
		var rest []newWork

		// A row is answered once, or many jobs that are all alike would each go through all of them.
		for _, row := range device.byWork[its] {
			if meet(job, row.job, now) && (row.old == nil || !repeats(job, row.old, p.types, now)) {
				found = append(found, row)
			} else {
				rest = append(rest, row)
			}
		}

		device.byWork[its] = rest
	}

	return found
}

// describe names a job in a fault, in words that need no translation.
func describe(job *jobdef.Job) string {
	return fmt.Sprintf("jobs/%d (%s)", job.ID, strings.TrimSuffix(job.DeviceID+", "+job.Name, ", "))
}
