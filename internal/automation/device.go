package automation

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/dakik-dev/dakik/ent/device"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/api/fieldmask"
	"github.com/dakik-dev/dakik/internal/api/scope"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/automation/devicedef"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/postgres"
)

var changeableDeviceFields = []string{"name", "labels", "address", "timezone", "location", "retired", "max_silence"}

// CreateDevice registers a device.
func (s *Service) CreateDevice(ctx context.Context, request *automationv1.CreateDeviceRequest) (*automationv1.CreateDeviceResponse, error) {
	id := request.GetDevice().GetId()

	created, err := s.changeDevice(ctx, "CreateDevice", id, request.GetValidateOnly(), func(tx *postgres.Tx) (devicedef.Change, error) {
		change, err := devicedef.Register(request.GetDevice(), scope.From(ctx), s.now())
		if err != nil {
			return change, apierror.Under("device", err)
		}

		taken, err := store.FindDevice(ctx, tx, device.ID(id))
		if taken != nil {
			err = apierror.Field(apiv1.ErrorReason_ERROR_REASON_ALREADY_EXISTS, "device.id",
				"device %s is registered already, perhaps by a job or a command; update it instead", id)
		}

		return change, err
	})

	return &automationv1.CreateDeviceResponse{Device: created}, err
}

// UpdateDevice changes a device. A request that leaves it as it is writes nothing.
func (s *Service) UpdateDevice(ctx context.Context, request *automationv1.UpdateDeviceRequest) (*automationv1.UpdateDeviceResponse, error) {
	id := request.GetDevice().GetId()
	if id == "" {
		return nil, apierror.Invalid("device.id", "is required")
	}

	updated, err := s.changeDevice(ctx, "UpdateDevice", id, request.GetValidateOnly(), func(tx *postgres.Tx) (devicedef.Change, error) {
		old, err := visibleDevice(ctx, tx, id)
		if err != nil {
			return devicedef.Change{}, err
		}

		merged := devicedef.Encode(old)

		if err := cmp.Or(
			apierror.IfStale(cmp.Or(request.GetEtag(), request.GetDevice().GetEtag()), convert.Etag(old.Version),
				"device %s has changed since it was read; read it again", id),
			fieldmask.Merge(merged, request.GetDevice(), request.GetUpdateMask(), changeableDeviceFields),
		); err != nil {
			return devicedef.Change{}, err
		}

		change, err := devicedef.Revise(old, merged, scope.From(ctx), s.now())

		return change, apierror.Under("device", err)
	})

	return &automationv1.UpdateDeviceResponse{Device: updated}, err
}

// changeDevice makes the change that decide returns, with the device's row locked. If another caller takes the id or
// the address first, it begins again, and so finds what to refuse.
func (s *Service) changeDevice(
	ctx context.Context, action, id string, validateOnly bool, decide func(*postgres.Tx) (devicedef.Change, error),
) (changed *automationv1.Device, err error) {
	work := func(tx *postgres.Tx) error {
		if err := store.LockDeviceForChange(ctx, tx, id); err != nil {
			return err
		}

		change, err := decide(tx)
		if err != nil {
			return err
		}

		changed, err = s.applyDeviceChange(ctx, tx, action, change, validateOnly)

		return err
	}

	for {
		switch err := s.retryTxWhileImporting(ctx, work); {
		case err == nil:
			return changed, s.describeDevices(ctx, changed)
		case !errors.Is(err, store.ErrDeviceChanged):
			return nil, err
		}
	}
}

func (s *Service) applyDeviceChange(
	ctx context.Context, tx *postgres.Tx, action string, change devicedef.Change, validateOnly bool,
) (*automationv1.Device, error) {
	if change.Empty() {
		return devicedef.Encode(change.Old), nil
	}

	if err := checkAddressIsFree(ctx, tx, change.New); err != nil {
		return nil, err
	}

	if needed, err := locationsInUse(ctx, tx, change); err != nil || len(needed) > 0 {
		return nil, cmp.Or(err, apierror.Under("device", needed[change.New.ID]))
	}

	if validateOnly {
		// The next etag would let this preview overwrite somebody else's change.
		if change.Old != nil {
			change.New.Version = change.Old.Version
		}

		return devicedef.Encode(change.New), nil
	}

	changes := []devicedef.Change{change}

	if err := writeDevices(ctx, tx, action, changes, change.New.UpdatedAt); err != nil {
		return nil, err
	}

	return devicedef.Encode(change.New), s.followDeviceChanges(ctx, tx, changes)
}

func checkAddressIsFree(ctx context.Context, tx *postgres.Tx, wanted *devicedef.Device) error {
	if wanted.Retired {
		return nil
	}

	holder, err := store.FindDevice(ctx, tx, device.Address(wanted.Address), device.Retired(false), device.IDNEQ(wanted.ID))
	if holder == nil {
		return err
	}

	return apierror.Under("device", devicedef.AddressInUse(holder, scope.From(ctx)))
}

// writeDevices stores and audits changes that are sorted by id.
func writeDevices(ctx context.Context, tx *postgres.Tx, action string, changes []devicedef.Change, now time.Time) error {
	devices, entries := make([]*devicedef.Device, len(changes)), make([]audit.Change, len(changes))

	for i, change := range changes {
		devices[i], entries[i] = change.New, audit.Change{Resource: audit.Resource("devices", change.New.ID), After: devicedef.Encode(change.New)}

		if change.Old != nil {
			entries[i].Before = devicedef.Encode(change.Old)
		}
	}

	if err := store.WriteDevices(ctx, tx, devices, now); err != nil {
		return err
	}

	return audit.Record(ctx, tx, now, action, entries...)
}
