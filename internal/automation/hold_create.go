package automation

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/hold"
	"github.com/dakik-dev/dakik/ent/job"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/api/idempotency"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// CreateHold creates a hold, stops the open runs that it covers, and queues its command. It holds every shard's lock
// meanwhile, so once it has returned, no covered command is sent.
func (s *Service) CreateHold(ctx context.Context, request *automationv1.CreateHoldRequest) (*automationv1.CreateHoldResponse, error) {
	return idempotency.Tx(ctx, s.shareFor(!request.GetValidateOnly()), request, "",
		func(tx *postgres.Tx) (*automationv1.CreateHoldResponse, idempotency.Made, error) {
			response, err := s.createHold(ctx, tx, request)

			return response, idempotency.MadeRows(hold.Table, response.GetHold().GetId()), err
		})
}

func (s *Service) createHold(
	ctx context.Context, tx *postgres.Tx, request *automationv1.CreateHoldRequest,
) (*automationv1.CreateHoldResponse, error) {
	types, err := s.lockCatalog(ctx, tx)
	if err != nil {
		return nil, err
	}

	row, err := decodeHold(request.GetHold(), types, s.now())
	if err != nil {
		return nil, apierror.Under("hold", err)
	}

	// The locks come before the list, so that no device can be started between the two and get no stop.
	if !request.GetValidateOnly() {
		if err := lockShards(ctx, tx, everyShard()...); err != nil {
			return nil, err
		}
	}

	devices, err := commandedDevices(ctx, tx, row)
	if err != nil {
		return nil, err
	}

	response := &automationv1.CreateHoldResponse{Hold: encodeHold(row, row.CreatedAt), CommandedDeviceCount: int32(len(devices))}
	if request.GetValidateOnly() {
		return response, nil
	}

	if row, err = insertHold(ctx, tx, row); err != nil {
		return nil, err
	}

	now := s.now()
	response.Hold = encodeHold(row, now)

	if response.StoppedRunCount, err = s.stopCoveredRuns(ctx, tx, row, types, now); err != nil {
		return nil, err
	}

	if err := s.sendHoldCommand(ctx, tx, row, devices, types); err != nil {
		return nil, err
	}

	return response, audit.Record(ctx, tx, now, "CreateHold",
		audit.Change{Resource: audit.Resource("holds", row.ID), After: response.GetHold()})
}

func insertHold(ctx context.Context, tx *postgres.Tx, row *ent.Hold) (*ent.Hold, error) {
	return tx.Hold.Create().
		SetDeviceIds(row.DeviceIds).SetLabels(row.Labels).SetReason(row.Reason).SetNillableUntil(row.Until).
		SetCommandType(row.CommandType).SetCommandPayload(row.CommandPayload).SetCreatedAt(row.CreatedAt).
		Save(ctx)
}

// commandedDevices counts deleted and one-off jobs too: what they started may still be running.
func commandedDevices(ctx context.Context, tx *postgres.Tx, row *ent.Hold) ([]string, error) {
	switch {
	case row.CommandType == "":
		return nil, nil
	case len(row.DeviceIds) > 0:
		return row.DeviceIds, nil
	}

	query := tx.Job.Query()
	if len(row.Labels) > 0 {
		query.Where(postgres.Contains(job.FieldLabels, row.Labels))
	}

	return query.Unique(true).Select(job.FieldDeviceID).Strings(ctx)
}

func (s *Service) stopCoveredRuns(ctx context.Context, tx *postgres.Tx, row *ent.Hold, types *catalog, now time.Time) (int32, error) {
	covered := map[int64]int64{}
	batch := &pgx.Batch{}

	if len(row.DeviceIds) > 0 {
		postgres.CollectPairs(batch.Queue(selectOpenRunsOfDevices, row.DeviceIds), covered)
	} else {
		postgres.CollectPairs(batch.Queue(selectOpenRunsWithLabels, row.Labels), covered)
	}

	if err := tx.Send(ctx, batch); err != nil {
		return 0, err
	}

	held := rules{holds: []*ent.Hold{row}, types: types}

	// The statement has matched the labels already.
	return s.stopRuns(ctx, tx, slices.Collect(maps.Keys(covered)), now, func(r *run) bool { return held.applyHolds(r, row.Labels, now) })
}

// sendHoldCommand gives each device a one-off job, ahead of those with the default priority.
func (s *Service) sendHoldCommand(ctx context.Context, tx *postgres.Tx, row *ent.Hold, devices []string, types *catalog) error {
	for some := range slices.Chunk(devices, batchDevices) {
		now := s.now()

		template, err := oneOffJob(&automationv1.SendCommandRequest{
			CommandType: row.CommandType, CommandPayload: convert.Struct(row.CommandPayload), Priority: new(int32(0)),
		}, types, now)
		if err != nil {
			return err
		}

		jobs := list.Map(some, func(deviceID string) *ent.Job {
			made := *template
			made.DeviceID, made.Shard, made.Name = deviceID, shardOf(deviceID), fmt.Sprintf("hold %d", row.ID)

			return &made
		})

		if err := insertJobs(ctx, tx, jobs...); err != nil {
			return err
		}

		if _, err := s.openManualRuns(ctx, tx, jobs, now); err != nil {
			return err
		}
	}

	return nil
}
