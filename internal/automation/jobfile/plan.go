package jobfile

import (
	"cmp"
	"slices"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/automation/importfile"
	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

// Plan is the jobs that an import is to write, and its summary of them. Add each row, LeaveOut each job that has none,
// Settle each row, and then Finish.
type Plan struct {
	// Creates are new jobs, Changes the next versions of stored ones, and Deletes the stored ones that are pruned.
	Creates, Changes, Deletes []*jobdef.Job

	file  *spreadsheet.Table
	types jobdef.CommandTypes
	// sites are those of the file's devices that are registered.
	sites map[string]jobdef.Site
	// zone is the request's, and may be empty.
	zone    string
	prune   bool
	works   map[string]*deviceWorks
	leftOut []*leftOutJob
	summary *importfile.Summary
}

// NewPlan returns an empty plan for the file that was read from the request. sites has those of its devices that are
// registered.
func NewPlan(request *automationv1.ImportJobsRequest, file *spreadsheet.Table, types jobdef.CommandTypes, sites map[string]jobdef.Site) *Plan {
	return &Plan{
		file: file, types: types, sites: sites, zone: request.GetTimezone(), prune: request.GetPrune(),
		works: map[string]*deviceWorks{}, summary: importfile.NewSummary(request.GetUpload(), Form),
	}
}

func (p *Plan) create(cells spreadsheet.Row, job *jobdef.Job) {
	p.Creates = append(p.Creates, job)

	p.summary.Create(importedJob(cells.Number(), job), func() []string { return formatJobRow(job, zoneOf(job)) })
	p.summary.Cover(job.Schedule().Position, job.Timezone, job.TimezoneFromDevice)
}

// change leaves the job alone if its next version would be no different.
func (p *Plan) change(cells spreadsheet.Row, old, job *jobdef.Job) {
	listed, zone := importedJob(cells.Number(), job), zoneOf(job)

	if !p.summary.Change(listed, job.Version, formatJobRow(old, zone), formatJobRow(job, zone)) {
		return
	}

	p.Changes = append(p.Changes, job)
	p.summary.Cover(job.Schedule().Position, job.Timezone, job.TimezoneFromDevice)

	if job.Schedule() != old.Schedule() || job.CommandType != old.CommandType || subjectOf(job, p.types) != subjectOf(old, p.types) {
		p.addWork(&newWork{cells: cells, old: old, job: job})
	}
}

// Len is how many jobs are to be written.
func (p *Plan) Len() int {
	return len(p.Creates) + len(p.Changes) + len(p.Deletes)
}

// Etag differs if the file does, or the jobs that it creates, changes and deletes.
func (p *Plan) Etag() string {
	return p.summary.Etag()
}

// Summary comes last, when the new jobs have their ids.
func (p *Plan) Summary() *automationv1.ImportSummary {
	summary := p.summary.Encode(p.file)

	// Rows that took a job over were planned last.
	slices.SortFunc(summary.GetChanged(), func(a, b *automationv1.ImportedJob) int { return cmp.Compare(a.GetRow(), b.GetRow()) })

	for i, created := range summary.GetCreated() {
		created.JobId = p.Creates[i].ID
	}

	return summary
}

func importedJob(row int32, job *jobdef.Job) *automationv1.ImportedJob {
	return &automationv1.ImportedJob{Row: row, JobId: job.ID, DeviceId: job.DeviceID, Name: job.Name}
}
