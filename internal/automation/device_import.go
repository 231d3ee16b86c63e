package automation

import (
	"context"
	"slices"
	"time"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/scope"
	"github.com/dakik-dev/dakik/internal/automation/devicefile"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// ImportDevices registers and changes devices from a spreadsheet, in one transaction. It takes turns with every other
// import and change of a device. Jobs and commands are not kept out: if one registers a device first, it begins again.
func (s *Service) ImportDevices(
	ctx context.Context, request *automationv1.ImportDevicesRequest, send func(*automationv1.ImportDevicesResponse) error,
) error {
	report := func(progress *automationv1.ImportProgress) error {
		return send(&automationv1.ImportDevicesResponse{Update: &automationv1.ImportDevicesResponse_Progress{Progress: progress}})
	}

	summary, err := withProgress(ctx, report, func(ctx context.Context, progress progressFunc) (*automationv1.ImportSummary, error) {
		file, err := devicefile.Read(ctx, request.GetUpload())
		if err != nil {
			return nil, err
		}

		return retryImport(ctx, progress, "others kept registering the file's devices", func(int) (*automationv1.ImportSummary, error) {
			return s.attemptDeviceImport(ctx, request, file, progress)
		})
	})
	if err != nil {
		return err
	}

	return send(&automationv1.ImportDevicesResponse{Update: &automationv1.ImportDevicesResponse_Summary{Summary: summary}})
}

func (s *Service) attemptDeviceImport(
	ctx context.Context, request *automationv1.ImportDevicesRequest, file *devicefile.File, progress progressFunc,
) (*automationv1.ImportSummary, error) {
	var plan *devicefile.Plan

	err := store.ImportTx(ctx, s.db, request.GetValidateOnly(), func(tx *postgres.Tx) (err error) {
		now := s.now()

		if plan, err = planDeviceImport(ctx, tx, file, now, progress); err != nil {
			return err
		}

		err = apierror.IfStale(request.GetEtag(), plan.Etag(), "nothing was imported: the file or its devices have changed since the dry run; make another")
		if err != nil || request.GetValidateOnly() {
			return err
		}

		return s.writeDeviceImport(ctx, tx, plan, now, progress)
	})
	if err != nil {
		return nil, err
	}

	return plan.Summary(), nil
}

// planDeviceImport checks every row against the devices as they are. It writes nothing, and locks no row.
func planDeviceImport(ctx context.Context, tx *postgres.Tx, file *devicefile.File, now time.Time, progress progressFunc) (*devicefile.Plan, error) {
	plan, done := devicefile.NewPlan(file, scope.From(ctx)), 0

	for stored, err := range store.EachDevice(ctx, tx) {
		if err != nil {
			return nil, err
		}

		plan.AddStored(stored)
	}

	for row := range file.Rows() {
		if done%importBatch == 0 {
			progress(automationv1.ImportStage_IMPORT_STAGE_CHECKING, done, file.Len())

			// A transaction that sends no statement for long is taken to be stuck.
			if _, err := tx.Exec(ctx, "SELECT"); err != nil {
				return nil, err
			}
		}

		plan.AddRow(row, now)
		done++
	}

	needed, err := locationsInUse(ctx, tx, plan.Changes()...)
	if err != nil {
		return nil, err
	}

	for row := range file.Rows() {
		if err := needed[row.Text("id")]; err != nil {
			row.Refuse("latitude", err)
		}
	}

	return plan, file.Err()
}

// writeDeviceImport locks shards only at its end, so commands and emergency stops go out while it writes.
func (s *Service) writeDeviceImport(ctx context.Context, tx *postgres.Tx, plan *devicefile.Plan, now time.Time, progress progressFunc) error {
	changes, written := plan.Changes(), 0

	store.ReleaseAddresses(tx, plan.HandingOver())

	for some := range slices.Chunk(changes, importBatch) {
		if err := writeDevices(ctx, tx, "ImportDevices", some, now); err != nil {
			return err
		}

		written += len(some)
		progress(automationv1.ImportStage_IMPORT_STAGE_WRITING, written, len(changes))
	}

	return s.followDeviceChanges(ctx, tx, changes)
}
