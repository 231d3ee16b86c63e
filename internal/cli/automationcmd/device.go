package automationcmd

import (
	"context"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/cli/arg"
	"github.com/dakik-dev/dakik/internal/cli/format"
	"github.com/dakik-dev/dakik/internal/cli/remote"
	"github.com/dakik-dev/dakik/internal/cli/transfer"
	"github.com/dakik-dev/dakik/internal/list"
)

// Device is the command "dakik device".
type Device struct {
	remote.Flags

	Create deviceCreateCommand `cmd:"" help:"Register a device."`
	List   deviceListCommand   `cmd:"" help:"List devices by id, with what is running and when each was last seen."`
	Get    deviceGetCommand    `cmd:"" help:"Show a device."`
	Update deviceUpdateCommand `cmd:"" help:"Change the fields whose flags are given."`
	Retire deviceRetireCommand `cmd:"" help:"Take a device out of service. Its jobs and its history stay."`
	Import deviceImportCommand `cmd:"" help:"Register and change devices from a spreadsheet: all of its rows or none."`
	Export deviceExportCommand `cmd:"" help:"Write devices as a CSV file that imports again unchanged."`
}

// deviceFilterFlags are what listing and exporting share.
type deviceFilterFlags struct {
	Label     arg.Labels    `placeholder:"KEY=VALUE" help:"Only devices with all of these labels."`
	Search    string        `placeholder:"TEXT" help:"Only devices whose id, name or address contains this."`
	SilentFor *arg.Duration `placeholder:"DURATION" help:"Only devices in service that have not been seen for this long, or never."`
	Running   *bool         `negatable:"" help:"Only devices on which something is on, or may be; or only the others."`
	Retired   *bool         `negatable:"" help:"Only retired devices; or only those in service."`
}

type deviceListCommand struct {
	deviceFilterFlags
	remote.LimitFlag
}

func (c *deviceListCommand) Run(ctx context.Context, server *remote.Server) error {
	response, err := remote.ListPages(ctx, server, server.Device.ListDevices, &automationv1.ListDevicesRequest{
		Labels: c.Label, Search: c.Search, SilentFor: c.SilentFor.Proto(), Running: c.Running, Retired: c.Retired,
	}, c.Limit)
	if err != nil {
		return err
	}

	return server.ShowList(response, "devices", "ID,STATE,RUNNING,LAST SEEN,LABELS,NAME", list.Map(response.GetDevices(), deviceRow))
}

type deviceExportCommand struct {
	deviceFilterFlags
	transfer.ExportFlags
}

func (c *deviceExportCommand) Run(ctx context.Context, server *remote.Server) error {
	return transfer.Export(ctx, server, c.ExportFlags, server.Device.ExportDevices, &automationv1.ExportDevicesRequest{
		Separator: c.Separator.Value, Labels: c.Label, Search: c.Search, SilentFor: c.SilentFor.Proto(), Running: c.Running, Retired: c.Retired,
	})
}

type deviceGetCommand struct {
	ID string `arg:"" help:"The device's id."`
}

func (c *deviceGetCommand) Run(ctx context.Context, server *remote.Server) error {
	response, err := remote.Call(ctx, server, server.Device.GetDevice, &automationv1.GetDeviceRequest{Id: c.ID})
	if err != nil {
		return err
	}

	return server.Show(response, deviceDetails(response.GetDevice()))
}

type deviceImportCommand struct{ importFlags }

func (*deviceImportCommand) Help() string {
	return `A row matches a device by id, and otherwise registers one. A device keeps the fields that have no column, and an
empty cell stands for the default. dakik device export shows every column. Any other, such as farm or well, becomes a
label, unless you leave it unread with --column label:farm= . For example:

    dakik device import devices.xlsx --dry-run`
}

func (c *deviceImportCommand) Run(ctx context.Context, server *remote.Server) error {
	upload, err := c.Upload(server)
	if err != nil {
		return err
	}

	request := &automationv1.ImportDevicesRequest{Upload: upload, ValidateOnly: c.DryRun, Etag: c.Etag}

	return followImport(server, remote.Responses(ctx, server, server.Device.ImportDevices, request), c.DryRun, importTable{
		heading: []string{"DEVICE", "NAME"},
		subject: func(device *automationv1.ImportedJob) []string {
			return []string{device.GetDeviceId(), format.OrDash(device.GetName())}
		},
		created: func(change *automationv1.ColumnChange) string {
			switch change.GetColumn() {
			case "retired":
				return format.If(change.GetAfter() == "true", "retired")
			case "labels", "timezone":
				return change.GetAfter()
			default:
				return change.GetColumn() + " " + change.GetAfter()
			}
		},
	})
}
