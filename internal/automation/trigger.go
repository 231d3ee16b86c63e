package automation

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/jobrun"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/idempotency"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// TriggerJob opens a manual run of a job.
func (s *Service) TriggerJob(ctx context.Context, request *automationv1.TriggerJobRequest) (*automationv1.TriggerJobResponse, error) {
	var response *automationv1.TriggerJobResponse

	err := outlastImport(ctx, func() (err error) {
		response, err = s.attemptTrigger(ctx, request)

		return err
	})

	return response, err
}

func (s *Service) attemptTrigger(ctx context.Context, request *automationv1.TriggerJobRequest) (*automationv1.TriggerJobResponse, error) {
	return idempotency.Tx(ctx, s.db, request, fmt.Sprint(request.GetId()),
		func(tx *postgres.Tx) (*automationv1.TriggerJobResponse, idempotency.Made, error) {
			row, err := lockJob(ctx, tx, request.GetId())
			if err == nil {
				err = refuseOneOff(row)
			}

			if err != nil {
				return nil, idempotency.Made{}, err
			}

			opened, err := s.trigger(ctx, tx, "TriggerJob", row)

			return &automationv1.TriggerJobResponse{Run: opened}, idempotency.MadeRows(jobrun.Table, opened.GetId()), err
		})
}

// SendCommand creates a one-off job and its manual run.
func (s *Service) SendCommand(ctx context.Context, request *automationv1.SendCommandRequest) (*automationv1.SendCommandResponse, error) {
	stop := s.lastCatalog().safe(request.GetCommandType()) && !request.GetValidateOnly()

	return idempotency.Tx(ctx, s.shareFor(stop), request, request.GetDeviceId(),
		func(tx *postgres.Tx) (*automationv1.SendCommandResponse, idempotency.Made, error) {
			types, err := s.lockCatalog(ctx, tx)
			if err != nil {
				return nil, idempotency.Made{}, err
			}

			row, err := oneOffJob(request, types, s.now())
			if err != nil || request.GetValidateOnly() {
				return &automationv1.SendCommandResponse{}, idempotency.Made{}, err
			}

			if err := insertJobs(ctx, tx, row); err != nil {
				return nil, idempotency.Made{}, err
			}

			if err := lockShards(ctx, tx, row.Shard); err != nil {
				return nil, idempotency.Made{}, err
			}

			opened, err := s.trigger(ctx, tx, "SendCommand", row)

			return &automationv1.SendCommandResponse{Run: opened}, idempotency.MadeRows(jobrun.Table, opened.GetId()), err
		})
}

func oneOffJob(request *automationv1.SendCommandRequest, types *catalog, now time.Time) (*ent.Job, error) {
	row, err := decodeJob(&automationv1.Job{
		DeviceId:       request.GetDeviceId(),
		Name:           request.GetCommandType(),
		ScheduleType:   automationv1.ScheduleType_SCHEDULE_TYPE_ONCE,
		ScheduleExpr:   now.Format(time.RFC3339),
		CommandType:    request.GetCommandType(),
		CommandPayload: request.GetCommandPayload(),
		Priority:       request.Priority,
		Labels:         request.GetLabels(),
		Retry:          request.GetRetry(),
		AckTimeout:     request.GetAckTimeout(),
		MaxLateness:    request.GetMaxLateness(),
	}, types, now)
	if err != nil {
		return nil, err
	}

	row.OneOff = true

	return row, nil
}

// trigger opens and audits a manual run of a job whose shard is locked.
func (s *Service) trigger(ctx context.Context, tx *postgres.Tx, action string, row *ent.Job) (*automationv1.Run, error) {
	now := s.now()

	runs, err := s.openManualRuns(ctx, tx, []*ent.Job{row}, now)
	if err != nil {
		return nil, err
	}

	opened := encodeRun(runs[0])
	if err := explainWaits(ctx, tx, now, opened); err != nil {
		return nil, err
	}

	return opened, audit.Record(ctx, tx, now, action, audit.Change{Resource: audit.Resource("runs", opened.GetId()), After: opened})
}

// openManualRuns opens a run for each of the jobs, whose shards must be locked.
func (s *Service) openManualRuns(ctx context.Context, tx *postgres.Tx, jobs []*ent.Job, now time.Time) ([]*run, error) {
	var latest []*time.Time

	batch := &pgx.Batch{}
	postgres.CollectColumn(batch.Queue(selectLatestInstants,
		list.Map(jobs, func(j *ent.Job) string { return j.DeviceID }), list.Map(jobs, func(j *ent.Job) int64 { return j.ID }), now,
	), &latest)

	rules, err := s.loadRules(ctx, tx, batch, now)
	if err != nil {
		return nil, err
	}

	runs, triggered := make([]*run, len(jobs)), make([]*dueJob, len(jobs))

	for i, row := range jobs {
		runs[i] = newRun(row, jobrun.OriginManual, manualInstant(latest[i], now), rules.types, now)
		rules.applyHolds(runs[i], row.Labels, now)

		triggered[i] = &dueJob{advanced: true, Job: ent.Job{ID: row.ID, NextRunAt: row.NextRunAt, LastRunAt: &runs[i].ScheduledAt}}
	}

	return runs, s.saveForLeader(ctx, tx, triggered, runs, now)
}

// manualInstant is now, unless the clock is behind a run that the device has open: a stop must count as newer than
// the start that it follows. It is never a whole second, which could be an occurrence's key.
func manualInstant(latest *time.Time, now time.Time) time.Time {
	instant := now
	if latest != nil && !latest.Before(now) {
		instant = latest.Add(time.Microsecond)
	}

	if instant.Nanosecond() == 0 {
		instant = instant.Add(time.Microsecond)
	}

	return instant
}
