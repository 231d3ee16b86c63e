package automationcmd

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/cli/arg"
	"github.com/dakik-dev/dakik/internal/cli/format"
	"github.com/dakik-dev/dakik/internal/cli/output"
	"github.com/dakik-dev/dakik/internal/cli/remote"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/schedule"
)

// Hold is the command "dakik hold".
type Hold struct {
	remote.Flags

	Create  holdCreateCommand  `cmd:"" help:"Put devices or jobs on hold, and end the runs that wait for them."`
	List    holdListCommand    `cmd:"" help:"List the holds in force, newest first."`
	Release holdReleaseCommand `cmd:"" help:"End a hold. What it kept back is not made up."`
}

type holdCreateCommand struct {
	Reason string `required:"" placeholder:"TEXT" help:"Why; it is repeated in each run that the hold ends."`

	Device []string   `group:"What it covers (give one)" xor:"cover" placeholder:"ID" help:"These devices."`
	Label  arg.Labels `group:"What it covers (give one)" xor:"cover" placeholder:"KEY=VALUE" help:"The jobs that have all of these labels."`
	All    bool       `group:"What it covers (give one)" xor:"cover" help:"Everything."`

	For      *arg.Duration `group:"How long (default: until released)" xor:"end" placeholder:"DURATION" help:"This long from now, as in 6h or 2d."`
	Until    *string       `group:"How long (default: until released)" xor:"end" placeholder:"TIME" help:"Until this time, or until the end of this date."`
	Timezone string        `group:"How long (default: until released)" placeholder:"ZONE" help:"The zone of an --until that has no offset, as in Europe/Istanbul."`

	Command string      `placeholder:"TYPE" help:"A safe command to send once to each covered device, as in PUMP_STOP."`
	Payload arg.Payload `placeholder:"JSON" help:"That command's arguments."`
	DryRun  bool        `help:"Check the request and show the hold, but change nothing."`

	remote.RequestFlags
}

func (*holdCreateCommand) Help() string {
	return `Only safe commands, such as PUMP_STOP, get through a hold. It stops no pump by itself: give --command for that.

    dakik hold create --all --reason rain --for 1d --command PUMP_STOP`
}

func (c *holdCreateCommand) Run(ctx context.Context, server *remote.Server) error {
	if len(c.Device) == 0 && len(c.Label) == 0 && !c.All {
		return errors.New("say what the hold covers: --device, --label or --all")
	}

	until, err := arg.ParseTime("--until", c.Until, c.Timezone, schedule.EndOfDay)
	if err != nil {
		return err
	}

	if c.For != nil {
		until = timestamppb.New(time.Now().Add(time.Duration(*c.For)))
	}

	response, err := remote.Call(ctx, server, server.Automation.CreateHold, &automationv1.CreateHoldRequest{
		Hold: &automationv1.Hold{
			DeviceIds:      c.Device,
			Labels:         c.Label,
			All:            c.All,
			Reason:         c.Reason,
			Until:          until,
			CommandType:    c.Command,
			CommandPayload: c.Payload.Value,
		},
		RequestId:    c.RequestIDOrRandom(),
		ValidateOnly: c.DryRun,
	})
	if err != nil {
		return err
	}

	server.NoteDryRun(c.DryRun)

	return server.Show(response, append(holdDetails(response.GetHold()), output.Details(output.Table{
		{"Devices commanded", format.If(c.Command != "", format.Int(response.GetCommandedDeviceCount()))},
		{"Runs stopped", format.If(!c.DryRun, format.Int(response.GetStoppedRunCount()))},
	})...))
}

type holdListCommand struct {
	IncludeEnded bool `help:"Also the holds that were released or ran out."`

	remote.LimitFlag
}

func (c *holdListCommand) Run(ctx context.Context, server *remote.Server) error {
	response, err := remote.ListPages(ctx, server, server.Automation.ListHolds, &automationv1.ListHoldsRequest{IncludeEnded: c.IncludeEnded}, c.Limit)
	if err != nil {
		return err
	}

	return server.ShowList(response, "holds"+format.If(!c.IncludeEnded, " in force"), "ID,STATE,COVERS,SINCE,UNTIL,COMMAND,REASON",
		list.Map(response.GetHolds(), func(hold *automationv1.Hold) []string {
			return []string{
				format.ID(hold.GetId()), holdState(hold), holdScope(hold), format.Time(hold.GetCreatedAt()), holdEnd(hold),
				format.OrDash(hold.GetCommandType()), hold.GetReason(),
			}
		}))
}

type holdReleaseCommand struct {
	ID arg.ID `arg:"" help:"The hold's number."`
}

func (c *holdReleaseCommand) Run(ctx context.Context, server *remote.Server) error {
	response, err := remote.Call(ctx, server, server.Automation.ReleaseHold, &automationv1.ReleaseHoldRequest{Id: int64(c.ID)})
	if err != nil {
		return err
	}

	return server.Show(response, holdDetails(response.GetHold()))
}

func holdDetails(hold *automationv1.Hold) output.Table {
	return output.Details(output.Table{
		{"Hold", format.ID(hold.GetId())},
		{"State", format.If(hold.GetId() != 0, holdState(hold))},
		{"Covers", holdScope(hold)},
		{"Reason", hold.GetReason()},
		{"Until", holdEnd(hold)},
		{"Command", format.Command(hold.GetCommandType(), hold.GetCommandPayload())},
	})
}

func holdState(hold *automationv1.Hold) string {
	switch {
	case hold.GetActive():
		return "in force"
	case hold.GetReleasedAt() != nil:
		return "released"
	default:
		return "ran out"
	}
}

func holdScope(hold *automationv1.Hold) string {
	return cmp.Or(strings.Join(hold.GetDeviceIds(), ","), format.Labels(hold.GetLabels()), "everything")
}

func holdEnd(hold *automationv1.Hold) string {
	return cmp.Or(format.Time(hold.GetReleasedAt()), format.Time(hold.GetUntil()), "it is released")
}
