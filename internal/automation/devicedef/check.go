package devicedef

import (
	"cmp"
	"maps"
	"time"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/scope"
	"github.com/dakik-dev/dakik/internal/schedule"
)

// Register checks a new device. A limited caller is refused whatever the id, and so cannot tell which ids are taken.
func Register(wanted *automationv1.Device, caller scope.Scope, now time.Time) (Change, error) {
	if caller.Limited() {
		return Change{}, outOfScope("id", "register one")
	}

	device, err := decode(wanted, now)

	return Change{New: device}, err
}

// Revise checks what a device within the caller's scope is to become.
//
// A limited caller cannot change its labels, which say who reaches it. Nor can they change its address: that would send
// their commands to any controller that no device in service has, whoever owns it. Nor can they retire it, which would end
// the commands of other people's holds.
func Revise(old *Device, wanted *automationv1.Device, caller scope.Scope, now time.Time) (Change, error) {
	device, err := decode(wanted, now)

	switch {
	case err != nil:
		return Change{}, err
	case caller.Limited() && !maps.Equal(old.Labels, device.Labels):
		return Change{}, outOfScope("labels", "change their labels")
	case caller.Limited() && old.Address != device.Address:
		return Change{}, outOfScope("address", "change their addresses")
	case caller.Limited() && device.Retired && !old.Retired:
		return Change{}, outOfScope("retired", "retire one")
	}

	device.Version, device.CreatedAt = old.Version+1, old.CreatedAt

	return Change{Old: old, New: device}, nil
}

// AddressInUse refuses the address that holder has. It names the holder only to a caller who can see it.
func AddressInUse(holder *Device, caller scope.Scope) error {
	const reason = apiv1.ErrorReason_ERROR_REASON_ADDRESS_IN_USE

	if !caller.Includes(holder.Labels) {
		return apierror.Field(reason, "address", "another device has the address %q; ask an admin", holder.Address)
	}

	return apierror.Field(reason, "address", "device %s has the address %q; first retire that one, or give it another", holder.ID, holder.Address)
}

func outOfScope(field, act string) error {
	return apierror.Field(apiv1.ErrorReason_ERROR_REASON_OUT_OF_SCOPE, field, "a caller who is limited to some devices cannot %s", act)
}

// decode checks a device, and returns its first version with the defaults filled in.
func decode(message *automationv1.Device, now time.Time) (*Device, error) {
	if err := apierror.Validate(message); err != nil {
		return nil, err
	}

	if _, err := schedule.LoadZone(message.GetTimezone()); err != nil {
		return nil, apierror.Invalid("timezone", "%v", err).Because(apiv1.ErrorCause_ERROR_CAUSE_NOT_A_ZONE, "text", message.GetTimezone())
	}

	maxSilence := message.GetMaxSilence().AsDuration()
	if maxSilence > 0 && maxSilence < time.Second {
		return nil, apierror.Invalid("max_silence", "must be at least 1s, or zero for a device that is not expected to report")
	}

	device := &Device{
		ID:         message.GetId(),
		Name:       message.GetName(),
		Labels:     map[string]string{},
		Address:    cmp.Or(message.GetAddress(), message.GetId()),
		Timezone:   message.GetTimezone(),
		Retired:    message.GetRetired(),
		MaxSilence: maxSilence,
		Version:    1,
		CreatedAt:  now,
		UpdatedAt:  now,
	}

	maps.Copy(device.Labels, message.GetLabels())

	if location := message.GetLocation(); location != nil {
		device.Latitude, device.Longitude = new(location.GetLatitude()), new(location.GetLongitude())
	}

	return device, nil
}
