package automation

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/ent"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/schedule"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

var errNewJobLacksColumn = errors.New("no job has this device and name, and a new one needs this column, which the file lacks")

// planImport checks every row against the jobs as they are. It writes nothing, and locks no row.
func (s *Service) planImport(
	ctx context.Context, tx *postgres.Tx, upload *apiv1.Upload, file *spreadsheet.Table, progress progressFunc,
) (*importPlan, error) {
	rules, err := s.loadRules(ctx, tx, &pgx.Batch{}, s.now())
	if err != nil {
		return nil, err
	}

	rows, err := matchRows(ctx, tx, file)
	if err != nil {
		return nil, err
	}

	plan, done := newImportPlan(upload), 0

	for some := range slices.Chunk(rows, importBatch) {
		progress(automationv1.ImportStage_IMPORT_STAGE_CHECKING, done, len(rows))

		var ids []int64
		for _, row := range some {
			ids = append(ids, row.jobIDs...)
		}

		olds, err := loadJobs(ctx, tx, ids)
		if err != nil {
			return nil, err
		}

		for _, row := range some {

			cells := jobCells{Row: row.Row, has: file.Has, types: rules.types}

			if len(row.jobIDs) == 0 {
				planCreation(plan, cells, s.now())
			} else {
				planChange(plan, cells, olds[row.jobIDs[0]], s.now())
			}
		}

		done += len(some)
	}

	return plan, file.Err()
}

func planCreation(plan *importPlan, cells jobCells, now time.Time) {
	// Of a row that could not be matched, it is not known what its missing columns would be.
	unmatched := cells.Bad()

	wanted := &automationv1.Job{DeviceId: cells.Text("device_id"), Name: cells.Text("name")}
	if cells.writeOver(wanted); unmatched {
		return
	}

	cells.requireEssentials(true)

	row, err := checkJob(wanted, cells.types, now)
	if err == nil {
		if err = startSchedule(row, now); err != nil && cells.saysFinished() {
			if _, unreadable := schedule.Parse(scheduleOf(row)); unreadable == nil {
				err = nil
			}
		}
	}

	if cells.refuseJob(err); !cells.Bad() {
		plan.create(cells.Number(), row)
	}
}

func planChange(plan *importPlan, cells jobCells, old *ent.Job, now time.Time) {
	wanted := encodeJob(old)

	cells.writeOver(wanted)
	cells.requireEssentials(false)

	row, err := reviseJob(old, wanted, cells.types, now)

	if cells.refuseJob(err); !cells.Bad() {
		plan.change(cells.Number(), old, row)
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

// saysFinished reports whether the row, as an export's may, asks for a job whose schedule has run its course.
func (c jobCells) saysFinished() bool {
	finished, _ := c.Bool("finished")

	return finished
}

// refuseJob blames the columns of the fields that a refusal names, and spares people a regular expression.
func (c jobCells) refuseJob(err error) {
	if refusal, ok := errors.AsType[*apierror.Error](err); ok {
		for _, violation := range refusal.Violations {
			violation.Field = strings.Replace(violation.GetField(), "retry.delays", "retry_delays", 1)

			if violation.GetField() == "device_id" && violation.GetRule() == "string.pattern" {
				violation.Message = "an id has only the letters A to Z and a to z, digits, and _ . : - (no spaces or Turkish letters)"
			}
		}
	}

	if err != nil {
		c.Refuse("", err)
	}
}
