package automation

import (
	"context"
	"errors"
	"time"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

const (
	// importBatch is how many rows an import takes to the database at once, and reports its progress after.
	importBatch    = 1000
	importAttempts = 3
	// importPause stays well inside a transaction's idle timeout.
	importPause = 250 * time.Millisecond
)

// ImportJobs creates and changes jobs from a spreadsheet, in one transaction. Imports take turns, so two of them cannot
// both find a job missing. Other callers are not kept out: an import that one of them overtakes begins again.
func (s *Service) ImportJobs(
	ctx context.Context, request *automationv1.ImportJobsRequest, send func(*automationv1.ImportJobsResponse) error,
) error {
	var summary *automationv1.ImportSummary

	err := withProgress(ctx, send, func(ctx context.Context, progress progressFunc) (err error) {
		summary, err = s.importFile(ctx, request, progress)

		return err
	})
	if err != nil {
		return err
	}

	return send(&automationv1.ImportJobsResponse{Update: &automationv1.ImportJobsResponse_Summary{Summary: summary}})
}

func (s *Service) importFile(
	ctx context.Context, request *automationv1.ImportJobsRequest, progress progressFunc,
) (*automationv1.ImportSummary, error) {
	progress(automationv1.ImportStage_IMPORT_STAGE_READING, 0, 0)

	file, err := spreadsheet.Read(ctx, request.GetUpload(), jobForm)
	if err != nil {
		return nil, err
	}

	for attempt := 1; attempt <= importAttempts; {
		switch summary, err := s.attemptImport(ctx, request, file, attempt, progress); {
		case errors.Is(err, errImporting):
			if err := progress.wait(ctx); err != nil {
				return nil, err
			}
		case errors.Is(err, errOvertaken):
			attempt++
		default:
			return summary, err
		}
	}

	return nil, apierror.New(apiv1.ErrorReason_ERROR_REASON_STALE_ETAG,
		"nothing was imported: the file's jobs kept changing or falling due meanwhile; try again, or split the file")
}

func (s *Service) attemptImport(
	ctx context.Context, request *automationv1.ImportJobsRequest, file *spreadsheet.Table, attempt int, progress progressFunc,
) (*automationv1.ImportSummary, error) {
	var plan *importPlan

	err := s.db.TxStarting(ctx, postgres.IndexedBatch(), func(tx *postgres.Tx) (err error) {
		if !request.GetValidateOnly() {
			if locked, err := tx.TryLock(ctx, importLock); err != nil {
				return err
			} else if !locked {
				return errImporting
			}
		}

		if plan, err = s.planImport(ctx, tx, request.GetUpload(), file, progress); err != nil {
			return err
		}

		if etag := request.GetEtag(); etag != "" && etag != plan.etag() {
			return apierror.Field(apiv1.ErrorReason_ERROR_REASON_STALE_ETAG, "etag",
				"nothing was imported: the file or its jobs have changed since the dry run; make another")
		}

		if request.GetValidateOnly() {
			return nil
		}

		return (&importWriter{Service: s, tx: tx, plan: plan, progress: progress, caution: attempt * attempt}).write(ctx)
	})
	if err != nil {
		return nil, err
	}

	return plan.summarize(file.Report()), nil
}
