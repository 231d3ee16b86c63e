package automationcmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/dakik-dev/dakik/client"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/cli/arg"
	"github.com/dakik-dev/dakik/internal/cli/format"
	"github.com/dakik-dev/dakik/internal/cli/output"
	"github.com/dakik-dev/dakik/internal/cli/remote"
)

// stopCommand goes with --stop, for the pumps that something other than Dakik has started.
const stopCommand = "PUMP_STOP"

// holdFlags are what creating and importing share.
type holdFlags struct {
	Device     []string   `group:"What it covers (give one)" xor:"cover" placeholder:"ID" help:"These devices."`
	Label      arg.Labels `group:"What it covers (give one)" xor:"cover" placeholder:"KEY=VALUE" help:"The devices and the jobs that have all of these labels."`
	All        bool       `group:"What it covers (give one)" xor:"cover" help:"Everything."`
	AllowEmpty bool       `help:"Accept labels that cover no device yet, and ids that are not registered."`

	Stop       bool          `group:"What it sends" help:"An emergency stop: end all that is on, pumps first, and cancel the workflows that use these devices."`
	Command    string        `group:"What it sends" placeholder:"TYPE" help:"A safe command for each device, repeated until it is acknowledged. With --stop, the default is PUMP_STOP."`
	Payload    arg.Payload   `group:"What it sends" placeholder:"JSON" help:"That command's arguments."`
	AckTimeout *arg.Duration `group:"What it sends" placeholder:"DURATION" help:"How long to wait for an answer before sending again. Default: 60s."`
}

func (f *holdFlags) hold(reason string) (*automationv1.Hold, error) {
	if len(f.Device) == 0 && len(f.Label) == 0 && !f.All {
		return nil, errors.New("say what the hold covers: --device, --label or --all")
	}

	return &automationv1.Hold{
		DeviceIds:      f.Device,
		Labels:         f.Label,
		All:            f.All,
		AllowEmpty:     f.AllowEmpty,
		Reason:         reason,
		Stop:           f.Stop,
		CommandType:    cmp.Or(f.Command, format.If(f.Stop, stopCommand)),
		CommandPayload: f.Payload.Value,
		AckTimeout:     f.AckTimeout.Proto(),
	}, nil
}

func offerAllowEmpty(err error) error {
	if client.Reason(err) == apiv1.ErrorReason_ERROR_REASON_HOLD_COVERS_NOTHING {
		return fmt.Errorf("%w (if that is no typo, give --allow-empty)", err)
	}

	return err
}

type holdCreateCommand struct {
	Reason string `required:"" placeholder:"TEXT" help:"Why; it is repeated in each run that the hold ends."`

	holdFlags

	From     *string       `group:"When (default: from now until released)" aliases:"starts-at" placeholder:"TIME" help:"Start at this time, or at the start of this date."`
	For      *arg.Duration `group:"When (default: from now until released)" xor:"end" placeholder:"DURATION" help:"This long from its start, as in 6h or 2d."`
	Until    *string       `group:"When (default: from now until released)" xor:"end" placeholder:"TIME" help:"Until this time, or until the end of this date."`
	Timezone string        `group:"When (default: from now until released)" placeholder:"ZONE" help:"The zone of the times shown, and of one given with no offset, as in Europe/Istanbul."`

	DryRun bool `help:"Check the request and show the hold, but change nothing."`

	holdWaitFlag
	remote.RequestFlags
}

func (*holdCreateCommand) Help() string {
	return `Only safe commands, such as PUMP_STOP, get through a hold. It stops nothing that is on, unless you give --stop or --command.

    dakik hold create --all --reason rain --for 1d
    dakik hold create --label canal=east --reason cleaning --from 2027-04-05 --until 2027-04-09 --timezone Europe/Istanbul
    dakik hold create --label well=w07 --stop --reason "burst pipe" --wait`
}

func (c *holdCreateCommand) Run(ctx context.Context, server *remote.Server) error {
	hold, err := c.timedHold()
	if err != nil {
		return err
	}

	response, err := remote.Call(ctx, server, server.Automation.CreateHold,
		&automationv1.CreateHoldRequest{Hold: hold, RequestId: c.RequestIDOrRandom(), ValidateOnly: c.DryRun, Duration: c.For.Proto()})
	if err != nil {
		return offerAllowEmpty(err)
	}

	switch hold = response.GetHold(); {
	case c.DryRun:
		server.NoteDryRun(true)
	case c.Wait:
		report := newHoldReport(server, hold)
		report.zone = shownZone(c.Timezone)

		return report.wait(ctx)
	case response.GetCommandedDeviceCount() > 0 && hold.GetActive():
		server.Note("The hold is in force, but its devices have yet to confirm. To follow them: dakik hold get %d --wait", hold.GetId())
	}

	return server.Show(response, append(holdDetails(hold, nil, shownZone(c.Timezone)), output.Details(output.Table{
		{"Devices covered", format.Int(response.GetCoveredDeviceCount())},
		{"Devices commanded", format.If(sendsCommands(hold), format.Int(response.GetCommandedDeviceCount()))},
		{"Runs ended, or sent and not to be retried", format.If(response.GetStoppedRunCount() > 0, format.Int(response.GetStoppedRunCount()))},
	})...))
}

func (c *holdCreateCommand) timedHold() (*automationv1.Hold, error) {
	hold, err := c.hold(c.Reason)

	switch {
	case err != nil:
		return nil, err
	case c.Wait && !sendsCommands(hold):
		return nil, errors.New("--wait needs --stop or --command: without them a hold sends nothing, and what is on stays on")
	case c.Wait && c.From != nil:
		return nil, errors.New("--wait cannot go with --from; once the hold has started, follow it with dakik hold get ID --wait")
	}

	hold.StartsAt, hold.Until, err = parsePeriod(c.From, c.Until, c.Timezone)

	return hold, err
}
