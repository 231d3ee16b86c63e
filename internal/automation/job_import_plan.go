package automation

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/ent/job"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/scope"
	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/automation/jobfile"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

// planImport checks every row against the jobs as they are. It writes nothing, and locks no row.
func (s *Service) planImport(
	ctx context.Context, tx *postgres.Tx, request *automationv1.ImportJobsRequest, file *spreadsheet.Table, progress progressFunc,
) (*jobfile.Plan, error) {
	catalog, err := s.catalogs.ReadIn(ctx, tx)
	if err != nil {
		return nil, err
	}

	matcher := jobfile.NewMatcher(file, request.GetPrune())

	sites, err := checkImportedDevices(ctx, tx, matcher)
	if err != nil {
		return nil, err
	}

	rows, err := matchRows(ctx, tx, matcher)
	if err != nil {
		return nil, err
	}

	plan, done := jobfile.NewPlan(request, file, catalog.Types, sites), 0

	for some := range slices.Chunk(rows, importBatch) {
		progress(automationv1.ImportStage_IMPORT_STAGE_CHECKING, done, len(rows))

		stored, guard, err := s.loadGuarded(ctx, tx, jobfile.JobIDs(some))
		if err != nil {
			return nil, err
		}

		for _, row := range some {
			plan.Add(row, stored, guard.check, s.now())
		}

		done += len(some)
	}

	// Schedules are compared as they are at one instant.
	now := s.now()

	for ids := range slices.Chunk(matcher.LeftOut(), importBatch) {
		stored, guard, err := s.loadGuarded(ctx, tx, ids)
		if err != nil {
			return nil, err
		}

		for _, id := range ids {
			plan.LeaveOut(stored[id], guard.check, now)
		}
	}

	if err := settleRows(ctx, tx, plan, rows, now); err != nil {
		return nil, err
	}

	plan.Finish()

	return plan, file.Err()
}

func settleRows(ctx context.Context, tx *postgres.Tx, plan *jobfile.Plan, rows []*jobfile.Row, now time.Time) error {
	for some := range slices.Chunk(rows, importBatch) {
		// A transaction that sends no statement for long is taken to be stuck.
		if _, err := tx.Exec(ctx, "SELECT"); err != nil {
			return err
		}

		for _, row := range some {
			plan.Settle(row, now)
		}
	}

	return nil
}

// matchRows finds the job that each row stands for, among those of the caller's devices.
func matchRows(ctx context.Context, tx *postgres.Tx, matcher *jobfile.Matcher) ([]*jobfile.Row, error) {
	for some := range slices.Chunk(matcher.Devices(), importBatch) {
		if err := store.EachJobToMatch(ctx, tx, some, matcher.AddJob); err != nil {
			return nil, err
		}
	}

	rows := matcher.Rows()

	for ids := range slices.Chunk(matcher.IDsElsewhere(), importBatch) {
		inScope, err := store.JobsInScope(ctx, tx, scope.From(ctx), true)
		if err != nil {
			return nil, err
		}

		jobs, err := store.ListJobs(ctx, tx, len(ids), job.IDIn(ids...), inScope)
		if err != nil {
			return nil, err
		}

		for _, found := range jobs {
			matcher.AddJobElsewhere(found)
		}
	}

	return rows, nil
}

func (s *Service) loadGuarded(ctx context.Context, tx *postgres.Tx, ids []int64) (map[int64]*jobdef.Job, labelsGuard, error) {
	stored, err := store.LoadJobs(ctx, tx, ids)
	if err != nil {
		return nil, labelsGuard{}, err
	}

	guard, err := s.guardLabels(ctx, tx, slices.Collect(maps.Values(stored)), s.now())

	return stored, guard, err
}

// checkImportedDevices refuses the devices that the caller cannot reach, and the new ones that seem to be mistyped. It
// returns the sites of those that are registered.
func checkImportedDevices(ctx context.Context, tx *postgres.Tx, matcher *jobfile.Matcher) (map[string]jobdef.Site, error) {
	outside, err := devicesOutOfScope(ctx, tx, matcher.Devices())
	if err != nil {
		return nil, err
	}

	refused := map[string]error{}
	for _, id := range outside {
		refused[id] = unknownDevice(ctx, id)
	}

	matcher.RefuseDevices(refused)

	sites, err := store.LoadSites(ctx, tx, matcher.Devices())
	if err != nil {
		return nil, err
	}

	// Only a caller with no limit can have new devices left, and that one may see all the others.
	newDevices := jobfile.FindNewDevices(matcher.Devices(), sites)
	if newDevices == nil {
		return sites, nil
	}

	for stored, err := range store.EachDevice(ctx, tx) {
		if err != nil {
			return nil, err
		}

		newDevices.Compare(stored)
	}

	matcher.RefuseDevices(newDevices.Refused)

	return sites, nil
}
