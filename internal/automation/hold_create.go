package automation

import (
	"context"
	"fmt"
	"slices"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/hold"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/api/idempotency"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// CreateHold creates a hold, stops the open runs that it covers, and queues its command. It has every shard locked
// meanwhile, so once it has returned, no covered command is sent.
func (s *Service) CreateHold(ctx context.Context, request *automationv1.CreateHoldRequest) (*automationv1.CreateHoldResponse, error) {
	return idempotency.Tx(ctx, s.dbFor(!request.GetValidateOnly()), request, "",
		func(tx *postgres.Tx) (*automationv1.CreateHoldResponse, idempotency.Made, error) {
			response, err := s.createHold(ctx, tx, request)

			return response, idempotency.MadeRows(hold.Table, response.GetHold().GetId()), err
		})
}

func (s *Service) createHold(
	ctx context.Context, tx *postgres.Tx, request *automationv1.CreateHoldRequest,
) (*automationv1.CreateHoldResponse, error) {
	catalog, err := s.catalogs.Lock(ctx, tx)
	if err != nil {
		return nil, err
	}

	row, err := decodeHold(request.GetHold(), catalog.Types, s.now())
	if err != nil {
		return nil, apierror.Under("hold", err)
	}

	// The locks come before the list, so that no device can be started between the two and get no stop.
	if !request.GetValidateOnly() {
		if err := store.LockShards(ctx, tx, store.AllShards()...); err != nil {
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

	if response.StoppedRunCount, err = s.dispatcher.ApplyHold(ctx, tx, holdOf(row), catalog.Types, now); err != nil {
		return nil, err
	}

	if err := s.sendHoldCommand(ctx, tx, row, devices, catalog.Types); err != nil {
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

// commandedDevices returns those that get the hold's command.
func commandedDevices(ctx context.Context, tx *postgres.Tx, row *ent.Hold) ([]string, error) {
	switch {
	case row.CommandType == "":
		return nil, nil
	case len(row.DeviceIds) > 0:
		return row.DeviceIds, nil
	default:
		return store.DevicesWithLabels(ctx, tx, row.Labels)
	}
}

// sendHoldCommand gives each device a one-off job, ahead of those with the default priority.
func (s *Service) sendHoldCommand(ctx context.Context, tx *postgres.Tx, row *ent.Hold, devices []string, types jobdef.CommandTypes) error {
	for some := range slices.Chunk(devices, store.BatchSize) {
		now := s.now()

		template, err := jobdef.OneOff(&automationv1.SendCommandRequest{
			CommandType: row.CommandType, CommandPayload: convert.Struct(row.CommandPayload), Priority: new(int32(0)),
		}, types, now)
		if err != nil {
			return err
		}

		jobs := list.Map(some, func(deviceID string) *jobdef.Job {
			job := *template
			job.DeviceID, job.Name = deviceID, fmt.Sprintf("hold %d", row.ID)

			return &job
		})

		if err := store.InsertJobs(ctx, tx, jobs...); err != nil {
			return err
		}

		if _, err := s.dispatcher.CreateManualRuns(ctx, tx, jobs, now); err != nil {
			return err
		}
	}

	return nil
}
