// Package importfile has what the spreadsheets of jobs and of devices share: the cells that both have, and the summary
// of an import. It needs no database.
package importfile

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

// These keep a summary short, whatever the file.
const (
	listedRows  = 100
	listedValue = "%.200s"
)

// Summary gathers what the rows of a file do. It is given their cells as an export would write them, in the order of
// the form, and finds what has changed by comparing them.
type Summary struct {
	form    spreadsheet.Form
	message *automationv1.ImportSummary
	digest  hash.Hash
}

// NewSummary returns an empty summary of an upload.
func NewSummary(upload *apiv1.Upload, form spreadsheet.Form) *Summary {
	s := &Summary{form: form, message: &automationv1.ImportSummary{ChangedColumns: map[string]int32{}}, digest: sha256.New()}

	s.digest.Write(upload.GetContent())
	fmt.Fprintf(s.digest, "%q %q %q %d\n", upload.GetEncoding(), upload.GetSheet(), upload.GetColumns(), upload.GetDateOrder())

	return s
}

// Create counts a row that creates something. Its first two cells are the device and the name, which row has already.
// cells is called only if the row is listed.
func (s *Summary) Create(row *automationv1.ImportedJob, cells func() []string) {
	fmt.Fprintln(s.digest, row.GetRow())

	if s.message.CreatedCount++; s.message.GetCreatedCount() <= listedRows {
		after := cells()
		row.Changes, s.message.Created = s.differences(blank(after), after), append(s.message.Created, row)
	}
}

// LeaveOut is Create for something stored that has no row. Its values are listed as the old ones.
func (s *Summary) LeaveOut(stored *automationv1.ImportedJob, cells func() []string) {
	if s.message.LeftOutCount++; s.message.GetLeftOutCount() <= listedRows {
		before := cells()
		stored.Changes, s.message.LeftOut = s.differences(before, blank(before)), append(s.message.LeftOut, stored)
	}
}

// blank keeps only the device and the name.
func blank(cells []string) []string {
	kept := make([]string, len(cells))
	copy(kept, cells[:2])

	return kept
}

// Register counts a device that a file of jobs registers.
func (s *Summary) Register(deviceID string) {
	if s.message.NewDeviceCount++; s.message.GetNewDeviceCount() <= listedRows {
		s.message.NewDeviceIds = append(s.message.NewDeviceIds, deviceID)
	}
}

// CountZoneless counts a job that gets UTC for want of a zone.
func (s *Summary) CountZoneless() {
	s.message.ZonelessCount++
}

// Cover makes the etag stand for something that the file alone does not decide.
func (s *Summary) Cover(values ...any) {
	fmt.Fprintln(s.digest, values...)
}

// Change counts a row that stands for something stored, and reports whether it changes that. version is the next one.
func (s *Summary) Change(row *automationv1.ImportedJob, version int64, before, after []string) bool {
	if row.Changes = s.differences(before, after); len(row.GetChanges()) == 0 {
		s.message.UnchangedCount++

		return false
	}

	fmt.Fprintln(s.digest, row.GetRow(), row.GetJobId(), version)

	for _, change := range row.GetChanges() {
		s.message.ChangedColumns[change.GetColumn()]++
	}

	if s.message.ChangedCount++; s.message.GetChangedCount() <= listedRows {
		s.message.Changed = append(s.message.Changed, row)
	}

	return true
}

// Etag differs if the file does, or what it creates and changes.
func (s *Summary) Etag() string {
	return hex.EncodeToString(s.digest.Sum(nil)[:12])
}

// Encode returns the summary as the API shows it.
func (s *Summary) Encode(file *spreadsheet.Table) *automationv1.ImportSummary {
	s.message.Etag, s.message.Report = s.Etag(), file.Report()

	return s.message
}

func (s *Summary) differences(before, after []string) (changes []*automationv1.ColumnChange) {
	for i := range after {
		if before[i] != after[i] {
			changes = append(changes, &automationv1.ColumnChange{
				Column: s.form[i].Name, Before: fmt.Sprintf(listedValue, before[i]), After: fmt.Sprintf(listedValue, after[i]),
			})
		}
	}

	return changes
}
