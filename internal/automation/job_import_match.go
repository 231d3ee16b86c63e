package automation

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"golang.org/x/text/unicode/norm"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

// matchedRow is a row, and the jobs that it could stand for.
type matchedRow struct {
	spreadsheet.Row

	jobIDs []int64
}

// jobKey is what a row and a job are matched by. Names that look alike must match, or the import would double the job.
type jobKey struct{ deviceID, name string }

func keyOf(deviceID, name string) jobKey {
	return jobKey{deviceID, norm.NFC.String(strings.Join(strings.Fields(name), " "))}
}

var letters = regexp.MustCompile(`\pL+`)

// loosely is the key without its name's letter case and accents.
func (k jobKey) loosely() jobKey {
	return jobKey{k.deviceID, letters.ReplaceAllStringFunc(k.name, spreadsheet.Fold)}
}

// matchRows finds each row's job. It notes a fault on a row that stands for several, or for the same as another row.
func matchRows(ctx context.Context, tx *postgres.Tx, file *spreadsheet.Table) ([]*matchedRow, error) {
	var (
		rows    []*matchedRow
		devices []string
		byKey   = make(map[jobKey]*matchedRow, file.Len())
		leftOut = map[jobKey]int64{}
	)

	for row := range file.Rows() {

		row.Require("device_id")

		matched, key := &matchedRow{Row: row}, keyOf(row.ID("device_id"), row.Text("name"))
		rows = append(rows, matched)

		switch first := byKey[key]; {
		case row.Bad():
		case first != nil:
			row.Note("name", spreadsheet.Fault{Cause: spreadsheet.RepeatedRow, OtherRow: first.Number()})
		default:
			byKey[key], devices = matched, append(devices, key.deviceID)
		}
	}

	// Each device's jobs are read once, however many rows name it.
	for some := range slices.Chunk(list.Distinct(devices), importBatch) {
		batch := &pgx.Batch{}
		batch.Queue(selectJobNamesOfDevices, some).Query(func(found pgx.Rows) error {
			return postgres.ScanEach(found, jobNameFields, func(j *ent.Job) {
				if key := keyOf(j.DeviceID, j.Name); byKey[key] != nil {
					byKey[key].jobIDs = append(byKey[key].jobIDs, j.ID)
				} else {
					leftOut[key.loosely()] = j.ID
				}
			})
		})

		if err := tx.Send(ctx, batch); err != nil {
			return nil, err
		}
	}

	for _, row := range rows {

		row.refuseDoubtfulMatch(leftOut)
	}

	return rows, nil
}

// refuseDoubtfulMatch takes the jobs that no row matches, by their loose keys. A row that nearly matches one of them is
// more likely that job retyped than a second one.
func (row *matchedRow) refuseDoubtfulMatch(leftOut map[jobKey]int64) {
	switch {
	case len(row.jobIDs) > 1:
		names := list.Map(slices.Sorted(slices.Values(row.jobIDs)), func(id int64) string { return audit.Resource("jobs", id) })
		row.Note("name", spreadsheet.Fault{Cause: spreadsheet.SeveralMatches, Detail: strings.Join(names, ", ")})
		row.jobIDs = nil
	case len(row.jobIDs) == 0 && len(leftOut) > 0 && !row.Bad():
		if id, found := leftOut[keyOf(row.Text("device_id"), row.Text("name")).loosely()]; found {
			row.Refuse("name", fmt.Errorf("it would double job %d, whose name differs only in letter case or accents; "+
				"spell it as that job does, or rename the job first", id))
		}
	}
}
