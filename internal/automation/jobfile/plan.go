package jobfile

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

// These keep a summary short, whatever the file.
const (
	listedRows  = 100
	listedValue = "%.200s"
)

// Plan is the jobs that an import is to write, and its summary of them.
type Plan struct {
	// Creates are new jobs, and Changes the next versions of stored ones.
	Creates, Changes []*jobdef.Job

	file    *spreadsheet.Table
	types   jobdef.CommandTypes
	summary *automationv1.ImportSummary
	digest  hash.Hash
}

// NewPlan returns an empty plan for the file that was read from upload.
func NewPlan(upload *apiv1.Upload, file *spreadsheet.Table, types jobdef.CommandTypes) *Plan {
	plan := &Plan{
		file:    file,
		types:   types,
		summary: &automationv1.ImportSummary{ChangedColumns: map[string]int32{}},
		digest:  sha256.New(),
	}

	plan.digest.Write(upload.GetContent())
	fmt.Fprintf(plan.digest, "%q %q %q %d\n", upload.GetEncoding(), upload.GetSheet(), upload.GetColumns(), upload.GetDateOrder())

	return plan
}

func (p *Plan) create(row int32, job *jobdef.Job) {
	p.Creates = append(p.Creates, job)
	fmt.Fprintln(p.digest, row)

	if len(p.Creates) <= listedRows {
		created := jobdef.Encode(job)
		cells := formatJobRow(created, zoneOf(created))

		blank := make([]string, len(cells))
		copy(blank, []string{job.DeviceID, job.Name})

		p.summary.Created = append(p.summary.Created, importedJob(row, job, differences(blank, cells)))
	}
}

// change leaves the job alone if its next version would be no different.
func (p *Plan) change(row int32, old, job *jobdef.Job) {
	after := jobdef.Encode(job)

	changes := differences(formatJobRow(jobdef.Encode(old), zoneOf(after)), formatJobRow(after, zoneOf(after)))
	if len(changes) == 0 {
		p.summary.UnchangedCount++

		return
	}

	p.Changes = append(p.Changes, job)
	fmt.Fprintln(p.digest, row, job.ID, job.Version)

	for _, change := range changes {
		p.summary.ChangedColumns[change.GetColumn()]++
	}

	if len(p.Changes) <= listedRows {
		p.summary.Changed = append(p.summary.Changed, importedJob(row, job, changes))
	}
}

// Len is how many jobs are to be written.
func (p *Plan) Len() int {
	return len(p.Creates) + len(p.Changes)
}

// Etag differs if the file does, or the jobs that it creates and changes.
func (p *Plan) Etag() string {
	return hex.EncodeToString(p.digest.Sum(nil)[:12])
}

// Summary comes last, when the new jobs have their ids.
func (p *Plan) Summary() *automationv1.ImportSummary {
	p.summary.CreatedCount, p.summary.ChangedCount = int32(len(p.Creates)), int32(len(p.Changes))
	p.summary.Etag, p.summary.Report = p.Etag(), p.file.Report()

	for i, created := range p.summary.GetCreated() {
		created.JobId = p.Creates[i].ID
	}

	return p.summary
}

func importedJob(row int32, job *jobdef.Job, changes []*automationv1.ColumnChange) *automationv1.ImportedJob {
	return &automationv1.ImportedJob{Row: row, JobId: job.ID, DeviceId: job.DeviceID, Name: job.Name, Changes: changes}
}

func differences(before, after []string) (changes []*automationv1.ColumnChange) {
	for i := range after {
		if before[i] != after[i] {
			changes = append(changes, &automationv1.ColumnChange{
				Column: Form[i].Name, Before: fmt.Sprintf(listedValue, before[i]), After: fmt.Sprintf(listedValue, after[i]),
			})
		}
	}

	return changes
}
