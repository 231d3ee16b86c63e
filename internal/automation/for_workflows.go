package automation

import (
	"context"

	"github.com/dakik-dev/dakik/ent"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// These methods let another domain send commands inside its own transactions. It is never called back.

// ManualEndTopic is notified when a manual run has ended, as those of SendCommands are. A burst leaves it quiet.
const ManualEndTopic = "manual-runs"

// CheckCommand refuses a command that could not be sent. If the payload's values are not known yet, it checks only
// their names.
func (s *Service) CheckCommand(ctx context.Context, tx *postgres.Tx, request *automationv1.SendCommandRequest, valuesKnown bool) error {
	types, err := s.lockCatalog(ctx, tx)
	if err != nil {
		return err
	}

	if err := apierror.Validate(request); err != nil {
		return err
	}

	if kind, known := types.byName[request.GetCommandType()]; known && !valuesKnown {
		return kind.CheckNames(request.GetCommandPayload())
	}

	_, err = types.check(request.GetCommandType(), request.GetCommandPayload())

	return err
}

// SendCommands is SendCommand for up to batchDevices commands, each of which may be refused by itself.
func (s *Service) SendCommands(
	ctx context.Context, tx *postgres.Tx, requests []*automationv1.SendCommandRequest,
) (runIDs []int64, refusals []error, err error) {
	types, err := s.lockCatalog(ctx, tx)
	if err != nil {
		return nil, nil, err
	}

	var (
		jobs   []*ent.Job
		places []int
	)

	runIDs, refusals = make([]int64, len(requests)), make([]error, len(requests))

	for i, request := range requests {

		var row *ent.Job

		if refusals[i] = apierror.Validate(request); refusals[i] == nil {
			row, refusals[i] = oneOffJob(request, types, s.now())
		}

		if refusals[i] == nil {
			jobs, places = append(jobs, row), append(places, i)
		}
	}

	if err := insertJobs(ctx, tx, jobs...); err != nil {
		return nil, nil, err
	}

	if err := lockShards(ctx, tx, shardsOf(jobs)...); err != nil {
		return nil, nil, err
	}

	runs, err := s.openManualRuns(ctx, tx, jobs, s.now())
	for i, r := range runs {
		runIDs[places[i]] = r.ID
	}

	return runIDs, refusals, err
}

// StopRuns is CancelRun for those of the runs that are open.
func (s *Service) StopRuns(ctx context.Context, tx *postgres.Tx, ids []int64, reason string) error {
	var groups []*runsOfShard

	batch := postgres.IndexedBatch()
	postgres.Collect(batch.Queue(selectShardsOfRuns, ids), &groups, runsOfShardFields)

	if err := tx.Send(ctx, batch); err != nil {
		return err
	}

	shards := list.Map(groups, func(group *runsOfShard) int16 { return group.shard })
	if err := lockShards(ctx, tx, shards...); err != nil {
		return err
	}

	now := s.now()

	_, err := s.stopRuns(ctx, tx, ids, now, func(r *run) bool { return r != nil && r.stop(codeCancelled, reason, now) })

	return err
}

// EndedRuns returns those of the runs that have ended, by id. One that has been purged has an unknown outcome.
func (s *Service) EndedRuns(ctx context.Context, ids []int64) (map[int64]*automationv1.Run, error) {
	var notOpen []int64

	batch := postgres.IndexedBatch()
	postgres.CollectColumn(batch.Queue(selectRunsNotOpen, ids), &notOpen)

	if err := s.db.Send(ctx, batch); err != nil || len(notOpen) == 0 {
		return nil, err
	}

	runs, err := loadRuns(ctx, s.db, notOpen)
	if err != nil {
		return nil, err
	}

	ended := make(map[int64]*automationv1.Run, len(notOpen))

	for _, id := range notOpen {
		if r := runs[id]; r != nil {
			ended[id] = encodeRunBriefly(r, convert.Struct(r.CommandPayload))
		} else {
			ended[id] = &automationv1.Run{Id: id, ErrorCode: "RUN_PURGED", ErrorMessage: "the run is no longer on record", OutcomeUnknown: true}
		}
	}

	return ended, nil
}
