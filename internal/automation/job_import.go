package automation

import (
	"context"
	"errors"
	"slices"
	"time"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/automation/jobfile"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/schedule"
	"github.com/dakik-dev/dakik/internal/sleep"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

const (
	// importBatch is how many rows an import takes to the database at once, and reports its progress after.
	importBatch    = 1000
	importAttempts = 3
	// importPause is the time between two looks at whatever an import waits for, or at an import that is in the way.
	importPause = 250 * time.Millisecond
)

// ImportJobs creates, changes and prunes jobs from a spreadsheet, in one transaction. Imports take turns, so two of them cannot
// both find a job missing. Other callers are not kept out: if one changes a job first, the import begins again.
func (s *Service) ImportJobs(
	ctx context.Context, request *automationv1.ImportJobsRequest, send func(*automationv1.ImportJobsResponse) error,
) error {
	if _, err := schedule.LoadZone(request.GetTimezone()); err != nil {
		return apierror.Invalid("timezone", "%v", err)
	}

	report := func(progress *automationv1.ImportProgress) error {
		return send(&automationv1.ImportJobsResponse{Update: &automationv1.ImportJobsResponse_Progress{Progress: progress}})
	}

	summary, err := withProgress(ctx, report, func(ctx context.Context, progress progressFunc) (*automationv1.ImportSummary, error) {
		file, err := spreadsheet.Read(ctx, request.GetUpload(), jobfile.Form)
		if err != nil {
			return nil, err
		}

		return retryImport(ctx, progress, "the file's jobs kept changing or falling due", func(attempt int) (*automationv1.ImportSummary, error) {
			return s.attemptImport(ctx, request, file, attempt, progress)
		})
	})
	if err != nil {
		return err
	}

	return send(&automationv1.ImportJobsResponse{Update: &automationv1.ImportJobsResponse_Summary{Summary: summary}})
}

func (s *Service) attemptImport(
	ctx context.Context, request *automationv1.ImportJobsRequest, file *spreadsheet.Table, attempt int, progress progressFunc,
) (*automationv1.ImportSummary, error) {
	var plan *jobfile.Plan

	err := store.ImportTx(ctx, s.db, request.GetValidateOnly(), func(tx *postgres.Tx) (err error) {
		if plan, err = s.planImport(ctx, tx, request, file, progress); err != nil {
			return err
		}

		if etag := request.GetEtag(); etag != "" && etag != plan.Etag() {
			return apierror.Field(apiv1.ErrorReason_ERROR_REASON_STALE_ETAG, "etag",
				"nothing was imported: the file or its jobs have changed since the dry run; make another")
		}

		if request.GetValidateOnly() {
			return nil
		}

		return (&importWriter{Service: s, tx: tx, plan: plan, progress: progress, attempt: attempt}).write(ctx)
	})
	if err != nil {
		return nil, err
	}

	summary := plan.Summary()

	if request.GetValidateOnly() {
		summary.Forecast, err = s.forecastImport(ctx, slices.Concat(plan.Creates, plan.Changes), plan.Deletes)
	}

	return summary, err
}

// retryTxWhileImporting is retryWhileImporting for a plain transaction.
func (s *Service) retryTxWhileImporting(ctx context.Context, work func(*postgres.Tx) error) error {
	return retryWhileImporting(ctx, func() error { return s.db.Tx(ctx, work) })
}

// retryWhileImporting repeats a transaction for as long as it finds an import in its way. It waits without a connection,
// since a few callers could otherwise take all those that gateways need.
func retryWhileImporting(ctx context.Context, transaction func() error) error {
	for {
		if err := transaction(); !errors.Is(err, store.ErrImporting) {
			return err
		}

		if !sleep.For(ctx, importPause) {
			return ctx.Err()
		}
	}
}
