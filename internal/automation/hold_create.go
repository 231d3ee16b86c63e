package automation

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/hold"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/idempotency"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// maxHoldWait is for how long a hold is tried after its caller has asked for it.
const maxHoldWait = time.Minute

// errCoversNothing rolls a hold or an adjustment back, so that the likely typo is looked for with no shard locked.
var errCoversNothing = errors.New("it covers nothing")

// CreateHold creates a hold, stops the open runs that it covers, and queues its commands. It has every shard locked
// meanwhile, so once it has returned, no covered command is sent. For one that starts later, the leader does all that then.
func (s *Service) CreateHold(ctx context.Context, request *automationv1.CreateHoldRequest) (*automationv1.CreateHoldResponse, error) {
	// Whoever asks for a stop wants it, even if they cannot wait for the answer.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), maxHoldWait)
	defer cancel()

	response, err := idempotency.Tx(ctx, s.dbFor(!request.GetValidateOnly()), request, "",
		func(tx *postgres.Tx) (*automationv1.CreateHoldResponse, idempotency.Made, error) {
			response, err := s.createHold(ctx, tx, request)

			return response, idempotency.MadeRows(hold.Table, response.GetHold().GetId()), err
		})
	if errors.Is(err, errCoversNothing) {
		return nil, s.explainEmptyHold(ctx, request.GetHold())
	}

	return response, err
}

func (s *Service) createHold(
	ctx context.Context, tx *postgres.Tx, request *automationv1.CreateHoldRequest,
) (*automationv1.CreateHoldResponse, error) {
	// It waits for no change of command type, which may be checking many jobs.
	catalog, err := s.catalogs.ReadIn(ctx, tx)
	if err != nil {
		return nil, err
	}

	row, err := s.decodeHold(ctx, request.GetHold(), catalog.Types, s.now())
	if err != nil {
		return nil, apierror.Under("hold", err)
	}

	if request.GetDuration() != nil {
		if err := s.setDuration(row, request.GetDuration().AsDuration()); err != nil {
			return nil, err
		}
	}

	// The locks come before the list, so that no device can be started between the two and get no stop.
	if !request.GetValidateOnly() {
		if err := s.registerAllowed(ctx, tx, row); err != nil {
			return nil, err
		}

		if err := store.LockShardsToHold(ctx, tx); err != nil {
			return nil, err
		}
	}

	now := s.now()
	row.CreatedAt = now

	devices, err := touchedDevices(ctx, tx, row, s.doubt(now).Earliest(now))
	if err != nil {
		return nil, err
	}

	response := &automationv1.CreateHoldResponse{Hold: s.encodeHold(row, now), CoveredDeviceCount: int32(len(devices))}
	if holdOf(row).Commands() {
		response.CommandedDeviceCount = response.GetCoveredDeviceCount()
	}

	if request.GetValidateOnly() {
		return response, nil
	}

	if response.Hold, response.StoppedRunCount, err = s.placeHold(ctx, tx, row, devices, now); err != nil {
		return nil, err
	}

	return response, audit.Record(ctx, tx, now, "CreateHold", holdCreation(response.GetHold()))
}

func holdCreation(created *automationv1.Hold) audit.Change {
	return audit.Change{Resource: audit.Resource("holds", created.GetId()), After: created}
}

func (s *Service) setDuration(row *ent.Hold, duration time.Duration) error {
	if row.Until != nil {
		return apierror.Invalid("duration", "give duration or hold.until, and not both")
	}

	row.Until = new(cmp.Or(row.StartsAt, &row.CreatedAt).Add(duration).Truncate(time.Microsecond))

	switch {
	case !row.Until.Before(store.Forever):
		return apierror.Invalid("duration", "the hold would end after the year 9999")
	case row.StartsAt != nil && s.ended(row, row.CreatedAt):
		return apierror.Invalid("duration", "the hold would have ended at %s", row.Until.Format(time.RFC3339))
	default:
		return nil
	}
}

// registerAllowed registers the new devices that the hold is allowed to command.
func (s *Service) registerAllowed(ctx context.Context, tx *postgres.Tx, row *ent.Hold) error {
	if !row.AllowEmpty || row.CommandType == "" || len(row.DeviceIds) == 0 || len(row.Scope) > 0 {
		return nil
	}

	refused, err := store.RegisterDevices(ctx, tx, row.DeviceIds, s.now())
	if err == nil && len(refused) > 0 {
		return errCoversNothing
	}

	return err
}

// touchedDevices returns errCoversNothing for what looks like a typo. A hold on all cannot be one.
func touchedDevices(ctx context.Context, tx *postgres.Tx, row *ent.Hold, now time.Time) ([]string, error) {
	devices, err := store.TouchedDevices(ctx, tx, holdOf(row), now)
	if err != nil || row.AllowEmpty || len(row.DeviceIds)+len(row.Labels) == 0 {
		return devices, err
	}

	if len(devices) == 0 {
		return nil, errCoversNothing
	}

	if len(row.DeviceIds) == 0 || slices.Equal(devices, row.DeviceIds) {
		return devices, nil
	}

	// A retired device among others is no typo.
	known, err := store.RetiredByDevice(ctx, tx, row.DeviceIds, row.Scope)
	if err == nil && len(known) < len(row.DeviceIds) {
		err = errCoversNothing
	}

	return devices, err
}

// placeHold stores a hold and, unless it is upcoming, has it reach its devices. Every shard must be locked.
func (s *Service) placeHold(
	ctx context.Context, tx *postgres.Tx, row *ent.Hold, devices []string, now time.Time,
) (placed *automationv1.Hold, stopped int32, err error) {
	row, err = insertHold(ctx, tx, row, holdOf(row).Upcoming(now))
	if err != nil {
		return nil, 0, err
	}

	if row.AwaitsStart {
		store.NotifyAllShards(tx)
	} else {
		store.IndexHold(tx, holdOf(row))
		stopped, err = s.dispatcher.ApplyHold(ctx, tx, holdOf(row), devices, now)
	}

	return s.encodeHold(row, now), stopped, err
}

func insertHold(ctx context.Context, tx *postgres.Tx, row *ent.Hold, awaitsStart bool) (*ent.Hold, error) {
	return tx.Hold.Create().
		SetDeviceIds(row.DeviceIds).SetLabels(row.Labels).SetReason(row.Reason).SetNillableUntil(row.Until).
		SetCommandType(row.CommandType).SetCommandPayload(row.CommandPayload).SetStop(row.Stop).SetAckTimeout(row.AckTimeout).
		SetAllowEmpty(row.AllowEmpty).SetActorID(row.ActorID).SetActor(row.Actor).SetScope(row.Scope).SetCreatedAt(row.CreatedAt).
		SetNillableStartsAt(row.StartsAt).SetAwaitsStart(awaitsStart).SetEventUID(row.EventUID).
		Save(ctx)
}
