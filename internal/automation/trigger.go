package automation

import (
	"context"
	"fmt"

	"github.com/dakik-dev/dakik/ent/jobrun"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/idempotency"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// TriggerJob creates a manual run of a job.
func (s *Service) TriggerJob(ctx context.Context, request *automationv1.TriggerJobRequest) (*automationv1.TriggerJobResponse, error) {
	var response *automationv1.TriggerJobResponse

	err := retryWhileImporting(ctx, func() (err error) {
		response, err = s.attemptTrigger(ctx, request)

		return err
	})

	return response, err
}

func (s *Service) attemptTrigger(ctx context.Context, request *automationv1.TriggerJobRequest) (*automationv1.TriggerJobResponse, error) {
	return idempotency.Tx(ctx, s.db, request, fmt.Sprint(request.GetId()),
		func(tx *postgres.Tx) (*automationv1.TriggerJobResponse, idempotency.Made, error) {
			row, err := lockJobInScope(ctx, tx, request.GetId())
			if err == nil {
				err = checkNotOneOff(row)
			}

			if err == nil {
				row, err = s.catchUp(ctx, tx, row)
			}

			if err != nil {
				return nil, idempotency.Made{}, err
			}

			created, err := s.trigger(ctx, tx, "TriggerJob", row)

			return &automationv1.TriggerJobResponse{Run: created}, idempotency.MadeRows(jobrun.Table, created.GetId()), err
		})
}

// catchUp returns a locked job once it is past its due occurrences. Otherwise a manual run would put its last_run_at after its
// next_run_at, and an occurrence that has been published would pass for one that a wrong clock had fired early.
func (s *Service) catchUp(ctx context.Context, tx *postgres.Tx, row *jobdef.Job) (*jobdef.Job, error) {
	now := s.now()
	if row.NextRunAt == nil || row.NextRunAt.After(now) {
		return row, nil
	}

	if err := s.dispatcher.CreateDueRuns(ctx, tx, []*jobdef.Job{row}, now); err != nil {
		return nil, err
	}

	return store.GetJob(ctx, tx, row.ID)
}

// SendCommand creates a one-off job and its manual run.
func (s *Service) SendCommand(ctx context.Context, request *automationv1.SendCommandRequest) (*automationv1.SendCommandResponse, error) {
	stop := s.catalogs.LastTypes().Safe(request.GetCommandType()) && !request.GetValidateOnly()

	return idempotency.Tx(ctx, s.dbFor(stop), request, request.GetDeviceId(),
		func(tx *postgres.Tx) (*automationv1.SendCommandResponse, idempotency.Made, error) {
			// A change of command type does not check one-off jobs, so it need not be kept out.
			catalog, err := s.catalogs.ReadIn(ctx, tx)
			if err != nil {
				return nil, idempotency.Made{}, err
			}

			row, err := jobdef.OneOff(request, catalog.Types, s.now())
			if err == nil {
				_, err = checkNewJobsInScope(ctx, tx, row)
			}

			if err != nil || request.GetValidateOnly() {
				return &automationv1.SendCommandResponse{}, idempotency.Made{}, err
			}

			if err := s.addOneOff(ctx, tx, row, catalog.Types.Safe(row.CommandType)); err != nil {
				return nil, idempotency.Made{}, err
			}

			created, err := s.trigger(ctx, tx, "SendCommand", row)

			return &automationv1.SendCommandResponse{Run: created}, idempotency.MadeRows(jobrun.Table, created.GetId()), err
		})
}

// addOneOff stores a one-off job, and locks its shard.
func (s *Service) addOneOff(ctx context.Context, tx *postgres.Tx, row *jobdef.Job, safe bool) error {
	if _, err := registerDevices(ctx, tx, []*jobdef.Job{row}, s.now()); err != nil {
		return err
	}

	if err := store.InsertJobs(ctx, tx, row); err != nil {
		return err
	}

	if safe {
		return store.LockShardToStop(ctx, tx, store.ShardOf(row.DeviceID))
	}

	return store.LockShards(ctx, tx, store.ShardOf(row.DeviceID))
}

// trigger creates and audits a manual run of a job whose shard is locked.
func (s *Service) trigger(ctx context.Context, tx *postgres.Tx, action string, row *jobdef.Job) (*automationv1.Run, error) {
	now := s.now()

	runs, err := s.dispatcher.CreateManualRuns(ctx, tx, []*jobdef.Job{row}, now)
	if err != nil {
		return nil, err
	}

	created := runs[0].Message()
	if err := explainWaits(ctx, tx, now, created); err != nil {
		return nil, err
	}

	return created, audit.Record(ctx, tx, now, action, audit.Change{Resource: audit.Resource("runs", created.GetId()), After: created})
}
