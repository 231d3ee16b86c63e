package automationcmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/cli/arg"
	"github.com/dakik-dev/dakik/internal/cli/remote"
	"github.com/dakik-dev/dakik/internal/list"
)

// deviceFlags are what creating and updating share.
type deviceFlags struct {
	Name     *string     `placeholder:"TEXT" help:"What people call the device."`
	Label    arg.Labels  `placeholder:"KEY=VALUE" help:"A label by which lists, holds and keys select; may be repeated."`
	Address  string      `placeholder:"ADDRESS" help:"What gateways and brokers call the device. Default: its id."`
	Timezone string      `placeholder:"ZONE" help:"Where it stands, as in Europe/Istanbul. Jobs with no zone of their own follow it."`
	Location locationArg `placeholder:"LAT,LON" help:"Where it stands, in degrees, as in --location=38.4192,27.1287. Sun schedules with no location of their own follow it."`

	MaxSilence *arg.Duration `placeholder:"DURATION" help:"Open an alert when it has sent no result or heartbeat for this long, as in 1h. Default: never."`
	DryRun     bool          `help:"Check the request and show the device, but change nothing."`
}

// apply writes the flags that were given into the device, and returns the fields that it wrote.
func (f deviceFlags) apply(device *automationv1.Device) (fields []string) {
	if f.Name != nil {
		device.Name, fields = *f.Name, append(fields, "name")
	}

	if len(f.Label) > 0 {
		merged := arg.Labels{}
		maps.Copy(merged, device.GetLabels())
		maps.Copy(merged, f.Label)

		device.Labels, fields = merged, append(fields, "labels")
	}

	if f.Address != "" {
		device.Address, fields = f.Address, append(fields, "address")
	}

	if f.Timezone != "" {
		device.Timezone, fields = f.Timezone, append(fields, "timezone")
	}

	if f.Location.value != nil {
		device.Location, fields = f.Location.value, append(fields, "location")
	}

	if f.MaxSilence != nil {
		device.MaxSilence, fields = f.MaxSilence.Proto(), append(fields, "max_silence")
	}

	return fields
}

// locationArg has no value if its flag was not given.
type locationArg struct{ value *automationv1.Location }

// UnmarshalText implements encoding.TextUnmarshaler.
func (l *locationArg) UnmarshalText(text []byte) error {
	north, east, _ := strings.Cut(string(text), ",")
	latitude, northErr := strconv.ParseFloat(strings.TrimSpace(north), 64)
	longitude, eastErr := strconv.ParseFloat(strings.TrimSpace(east), 64)

	// Without a point, 38,41 may be a latitude alone, with a decimal comma.
	if northErr != nil || eastErr != nil || !strings.Contains(string(text), ".") {
		return fmt.Errorf("%q is not a latitude and a longitude with decimal points, as in 38.4192,27.1287", text)
	}

	l.value = &automationv1.Location{Latitude: latitude, Longitude: longitude}

	return nil
}

type deviceCreateCommand struct {
	ID string `arg:"" help:"Up to 21 letters, digits and the signs _.:- . It cannot change."`

	deviceFlags
}

func (*deviceCreateCommand) Help() string {
	return `For example:

    dakik device create pump-1 --name "North well" --label farm=north --address 400000011D081B70`
}

func (c *deviceCreateCommand) Run(ctx context.Context, server *remote.Server) error {
	device := &automationv1.Device{Id: c.ID}
	c.apply(device)

	response, err := remote.Call(ctx, server, server.Device.CreateDevice, &automationv1.CreateDeviceRequest{Device: device, ValidateOnly: c.DryRun})
	if err != nil {
		return err
	}

	server.NoteDryRun(c.DryRun)

	return server.Show(response, deviceDetails(response.GetDevice()))
}

// deviceRef names the device to change.
type deviceRef struct {
	ID   string `arg:"" help:"The device's id."`
	Etag string `placeholder:"ETAG" help:"Go ahead only if the device still has this etag, which device get shows."`
}

type deviceUpdateCommand struct {
	deviceRef
	deviceFlags

	RemoveLabel []string `placeholder:"KEY" help:"Labels to take off."`
	Clear       []string `placeholder:"FIELD" enum:"name, labels, address, timezone, location, retired, max-silence" help:"Fields to put back to their defaults, before other flags apply: ${enum}."`
	Force       bool     `help:"Change the address even though something may be on. No stop reaches the old controller then."`
}

func (*deviceUpdateCommand) Help() string {
	return `Whatever is not named stays as it is, other labels too. For example, when a controller has been replaced:

    dakik device update pump-1 --address 400000011D081C22`
}

func (c *deviceUpdateCommand) Run(ctx context.Context, server *remote.Server) error {
	// Labels build on the device as it is. Its etag then keeps out a change made in between.
	current, err := remote.Call(ctx, server, server.Device.GetDevice, &automationv1.GetDeviceRequest{Id: c.ID})
	if err != nil {
		return err
	}

	cleared := list.Map(c.Clear, func(name string) string { return strings.ReplaceAll(name, "-", "_") })
	device, mask := current.GetDevice(), &fieldmaskpb.FieldMask{Paths: cleared}
	oldAddress := device.GetAddress()

	for _, key := range c.RemoveLabel {
		if _, found := device.GetLabels()[key]; !found {
			return fmt.Errorf("--remove-label: device %s has no label %q", device.GetId(), key)
		}

		delete(device.GetLabels(), key)

		mask.Paths = append(mask.Paths, "labels")
	}

	for _, name := range cleared {
		device.ProtoReflect().Clear(device.ProtoReflect().Descriptor().Fields().ByName(protoreflect.Name(name)))
	}

	mask.Paths = append(mask.Paths, c.apply(device)...)
	if mask.Normalize(); len(mask.GetPaths()) == 0 {
		return errors.New("give at least one flag that changes the device (see --help)")
	}

	if !c.Force && cmp.Or(device.GetAddress(), device.GetId()) != oldAddress {
		if why, err := whyMayBeOn(ctx, server, device); err != nil {
			return err
		} else if why != "" {
			return fmt.Errorf("device %s was not changed: %s, and no stop could reach its old controller, at %s, afterwards; "+
				"stop it first, or switch it off on site and give --force", c.ID, why, oldAddress)
		}
	}

	return updateDevice(ctx, server,
		&automationv1.UpdateDeviceRequest{Device: device, UpdateMask: mask, Etag: cmp.Or(c.Etag, device.GetEtag()), ValidateOnly: c.DryRun})
}

// whyMayBeOn names the device's activities, or a hold whose command it has yet to acknowledge. It is empty if there is neither.
func whyMayBeOn(ctx context.Context, server *remote.Server, device *automationv1.Device) (string, error) {
	if len(device.GetActivities()) > 0 {
		return "it has " + runningText(device) + " on", nil
	}

	for _, status := range []automationv1.RunStatus{automationv1.RunStatus_RUN_STATUS_QUEUED, automationv1.RunStatus_RUN_STATUS_SENT} {
		listed, err := remote.ListPages(ctx, server, server.Automation.ListRuns, &automationv1.ListRunsRequest{DeviceId: device.GetId(), Status: status}, 0)
		if err != nil {
			return "", err
		}

		for _, run := range listed.GetRuns() {
			if run.GetHoldId() != 0 {
				return fmt.Sprintf("it has not confirmed hold %d, so it may be on", run.GetHoldId()), nil
			}
		}
	}

	return "", nil
}

type deviceRetireCommand struct {
	deviceRef

	Force bool `help:"Retire the device even though something may be on. No stop reaches it then."`
}

func (*deviceRetireCommand) Help() string {
	return `A retired device gets no commands, not even an emergency stop, and another device may take its address.
To put it back in service:

    dakik device update pump-1 --clear retired`
}

func (c *deviceRetireCommand) Run(ctx context.Context, server *remote.Server) error {
	if !c.Force {
		if err := c.refuseWhileOn(ctx, server); err != nil {
			return err
		}
	}

	return updateDevice(ctx, server, &automationv1.UpdateDeviceRequest{Device: &automationv1.Device{Id: c.ID, Retired: true}, Etag: c.Etag})
}

func (c *deviceRetireCommand) refuseWhileOn(ctx context.Context, server *remote.Server) error {
	found, err := remote.Call(ctx, server, server.Device.GetDevice, &automationv1.GetDeviceRequest{Id: c.ID})
	if err != nil || found.GetDevice().GetRetired() {
		return err
	}

	why, err := whyMayBeOn(ctx, server, found.GetDevice())
	if err != nil || why == "" {
		return err
	}

	return fmt.Errorf("device %s was not retired: %s, and no stop could reach it afterwards; "+
		"stop it first, or switch it off on site and give --force", c.ID, why)
}

func updateDevice(ctx context.Context, server *remote.Server, request *automationv1.UpdateDeviceRequest) error {
	response, err := remote.Call(ctx, server, server.Device.UpdateDevice, request)
	if err != nil {
		return err
	}

	server.NoteDryRun(request.GetValidateOnly())

	return server.Show(response, deviceDetails(response.GetDevice()))
}
