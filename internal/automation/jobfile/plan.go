package jobfile

import (
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/automation/importfile"
	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

// Plan is the jobs that an import is to write, and its summary of them.
type Plan struct {
	// Creates are new jobs, and Changes the next versions of stored ones.
	Creates, Changes []*jobdef.Job

	file    *spreadsheet.Table
	types   jobdef.CommandTypes
	summary *importfile.Summary
}

// NewPlan returns an empty plan for the file that was read from upload.
func NewPlan(upload *apiv1.Upload, file *spreadsheet.Table, types jobdef.CommandTypes) *Plan {
	return &Plan{file: file, types: types, summary: importfile.NewSummary(upload, Form)}
}

func (p *Plan) create(row int32, job *jobdef.Job) {
	p.Creates = append(p.Creates, job)

	p.summary.Create(importedJob(row, job), func() []string {
		created := jobdef.Encode(job)

		return formatJobRow(created, zoneOf(created))
	})
}

// change leaves the job alone if its next version would be no different.
func (p *Plan) change(row int32, old, job *jobdef.Job) {
	after := jobdef.Encode(job)

	if p.summary.Change(importedJob(row, job), job.Version, formatJobRow(jobdef.Encode(old), zoneOf(after)), formatJobRow(after, zoneOf(after))) {
		p.Changes = append(p.Changes, job)
	}
}

// Len is how many jobs are to be written.
func (p *Plan) Len() int {
	return len(p.Creates) + len(p.Changes)
}

// Etag differs if the file does, or the jobs that it creates and changes.
func (p *Plan) Etag() string {
	return p.summary.Etag()
}

// Summary comes last, when the new jobs have their ids.
func (p *Plan) Summary() *automationv1.ImportSummary {
	summary := p.summary.Encode(p.file)

	for i, created := range summary.GetCreated() {
		created.JobId = p.Creates[i].ID
	}

	return summary
}

func importedJob(row int32, job *jobdef.Job) *automationv1.ImportedJob {
	return &automationv1.ImportedJob{Row: row, JobId: job.ID, DeviceId: job.DeviceID, Name: job.Name}
}
