package automation

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/sleep"
)

// unreadProgress is how many reports are kept for a caller who is not reading. Further ones are left out.
const unreadProgress = 1000

// progressFunc tells the caller how far an import has come. It never waits, so a transaction may call it.
type progressFunc func(stage automationv1.ImportStage, done, total int)

// withProgress sends what an import's work reports from beside it, and returns once both are done. If sending fails,
// work's context ends.
func withProgress(
	ctx context.Context, send func(*automationv1.ImportProgress) error,
	work func(context.Context, progressFunc) (*automationv1.ImportSummary, error),
) (summary *automationv1.ImportSummary, err error) {
	reports := make(chan *automationv1.ImportProgress, unreadProgress)
	reports <- &automationv1.ImportProgress{Stage: automationv1.ImportStage_IMPORT_STAGE_READING}

	both, ctx := errgroup.WithContext(ctx)

	both.Go(func() (err error) {
		defer close(reports)
		defer apierror.Catch(&err)

		summary, err = work(ctx, func(stage automationv1.ImportStage, done, total int) {
			select {
			case reports <- &automationv1.ImportProgress{Stage: stage, Done: int32(done), Total: int32(total)}:
			default:
			}
		})

		return err
	})

	both.Go(func() (err error) {
		defer apierror.Catch(&err)

		for report := range reports {
			if err := send(report); err != nil {
				return err
			}
		}

		return nil
	})

	err = both.Wait()

	return summary, err
}

// retryImport waits for whatever is in an import's way, and begins again a few times if others change what it has read.
// overtaken says how they did, for the error with which it gives up.
func retryImport(
	ctx context.Context, progress progressFunc, overtaken string, try func(attempt int) (*automationv1.ImportSummary, error),
) (*automationv1.ImportSummary, error) {
	for attempt := 1; attempt <= importAttempts; {
		switch summary, err := try(attempt); {
		case errors.Is(err, store.ErrImporting):
			if err := progress.wait(ctx); err != nil {
				return nil, err
			}
		case errors.Is(err, store.ErrJobChanged), errors.Is(err, errJobFellDue), errors.Is(err, store.ErrDeviceChanged):
			attempt++
		default:
			return summary, err
		}
	}

	return nil, apierror.New(apiv1.ErrorReason_ERROR_REASON_STALE_ETAG, "nothing was imported: %s meanwhile; try again, or split the file", overtaken)
}

// wait tells the caller that the import waits, and pauses. It is a poll of the database, so it takes real time.
func (progress progressFunc) wait(ctx context.Context) error {
	progress(automationv1.ImportStage_IMPORT_STAGE_WAITING, 0, 0)
	sleep.For(ctx, importPause)

	return ctx.Err()
}
