package automationcmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/cli/arg"
	"github.com/dakik-dev/dakik/internal/cli/remote"
)

// deviceFlags are what creating and updating share.
type deviceFlags struct {
	Name     *string     `placeholder:"TEXT" help:"What people call the device."`
	Label    arg.Labels  `placeholder:"KEY=VALUE" help:"A label by which lists, holds and keys select; may be repeated."`
	Address  string      `placeholder:"ADDRESS" help:"What gateways and brokers call the device. Default: its id."`
	Timezone string      `placeholder:"ZONE" help:"Where it stands, as in Europe/Istanbul."`
	Location locationArg `placeholder:"LAT,LON" help:"Where it stands, in degrees, as in --location=38.4192,27.1287."`
	DryRun   bool        `help:"Check the request and show the device, but change nothing."`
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
	Clear       []string `placeholder:"FIELD" enum:"name, labels, address, timezone, location, retired" help:"Fields to put back to their defaults, before other flags apply: ${enum}."`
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

	device, mask := current.GetDevice(), &fieldmaskpb.FieldMask{Paths: slices.Clone(c.Clear)}
	oldAddress := device.GetAddress()

	for _, key := range c.RemoveLabel {
		if _, found := device.GetLabels()[key]; !found {
			return fmt.Errorf("--remove-label: device %s has no label %q", device.GetId(), key)
		}

		delete(device.GetLabels(), key)

		mask.Paths = append(mask.Paths, "labels")
	}

	for _, name := range c.Clear {
		device.ProtoReflect().Clear(device.ProtoReflect().Descriptor().Fields().ByName(protoreflect.Name(name)))
	}

	mask.Paths = append(mask.Paths, c.apply(device)...)
	if mask.Normalize(); len(mask.GetPaths()) == 0 {
		return errors.New("give at least one flag that changes the device (see --help)")
	}

	// Asked before the change, after which the new controller may answer at once.
	mayBeOn := false
	if cmp.Or(device.GetAddress(), device.GetId()) != oldAddress {
		if mayBeOn, err = isOnOrStopping(ctx, server, device); err != nil {
			return err
		}
	}

	err = updateDevice(ctx, server,
		&automationv1.UpdateDeviceRequest{Device: device, UpdateMask: mask, Etag: cmp.Or(c.Etag, device.GetEtag()), ValidateOnly: c.DryRun})
	if err == nil && mayBeOn {
		server.Note("Warning: the old controller of %s, at %s, may still be running. No stop can reach it once the address is changed, "+
			"and the new one's answer confirms a stop all the same. Switch it off on site.", device.GetId(), oldAddress)
	}

	return err
}

// isOnOrStopping reports whether the device has an activity, or a hold's command that it has yet to answer.
func isOnOrStopping(ctx context.Context, server *remote.Server, device *automationv1.Device) (bool, error) {
	if len(device.GetActivities()) > 0 {
		return true, nil
	}

	for _, status := range []automationv1.RunStatus{automationv1.RunStatus_RUN_STATUS_QUEUED, automationv1.RunStatus_RUN_STATUS_SENT} {
		listed, err := remote.ListPages(ctx, server, server.Automation.ListRuns, &automationv1.ListRunsRequest{DeviceId: device.GetId(), Status: status}, 0)
		if err != nil {
			return false, err
		}

		if slices.ContainsFunc(listed.GetRuns(), func(run *automationv1.Run) bool { return run.GetHoldId() != 0 }) {
			return true, nil
		}
	}

	return false, nil
}

type deviceRetireCommand struct{ deviceRef }

func (*deviceRetireCommand) Help() string {
	return `A retired device gets no commands, not even an emergency stop, and another device may take its address.
To put it back in service:

    dakik device update pump-1 --clear retired`
}

func (c *deviceRetireCommand) Run(ctx context.Context, server *remote.Server) error {
	return updateDevice(ctx, server, &automationv1.UpdateDeviceRequest{Device: &automationv1.Device{Id: c.ID, Retired: true}, Etag: c.Etag})
}

func updateDevice(ctx context.Context, server *remote.Server, request *automationv1.UpdateDeviceRequest) error {
	response, err := remote.Call(ctx, server, server.Device.UpdateDevice, request)
	if err != nil {
		return err
	}

	server.NoteDryRun(request.GetValidateOnly())

	if device := response.GetDevice(); device.GetRetired() && len(device.GetActivities()) > 0 {
		server.Note("Warning: %s may still be running, and no stop can reach it while it is retired.", device.GetId())
	}

	return server.Show(response, deviceDetails(response.GetDevice()))
}
