package automation

import (
	"context"

	"golang.org/x/sync/errgroup"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/sleep"
)

// unreadProgress is how many reports are kept for a caller who is not reading. Further ones are left out.
const unreadProgress = 1000

// progressFunc tells the caller how far an import has come. It never waits, so a transaction may call it.
type progressFunc func(stage automationv1.ImportStage, done, total int)

// withProgress sends what work reports from beside it, and returns once both are done. If sending fails, work's
// context ends.
func withProgress(
	ctx context.Context, send func(*automationv1.ImportJobsResponse) error, work func(context.Context, progressFunc) error,
) error {
	reports := make(chan *automationv1.ImportProgress, unreadProgress)
	both, ctx := errgroup.WithContext(ctx)

	both.Go(func() (err error) {
		defer close(reports)
		defer apierror.Catch(&err)

		return work(ctx, func(stage automationv1.ImportStage, done, total int) {
			select {
			case reports <- &automationv1.ImportProgress{Stage: stage, Done: int32(done), Total: int32(total)}:
			default:
			}
		})
	})

	both.Go(func() (err error) {
		defer apierror.Catch(&err)

		for report := range reports {
			if err := send(&automationv1.ImportJobsResponse{Update: &automationv1.ImportJobsResponse_Progress{Progress: report}}); err != nil {
				return err
			}
		}

		return nil
	})

	return both.Wait()
}

// wait tells the caller that the import waits, and pauses. It is a poll of the database, so it takes real time.
func (progress progressFunc) wait(ctx context.Context) error {
	progress(automationv1.ImportStage_IMPORT_STAGE_WAITING, 0, 0)
	sleep.For(ctx, importPause)

	return ctx.Err()
}
