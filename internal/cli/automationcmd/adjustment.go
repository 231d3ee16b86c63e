package automationcmd

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/cli/arg"
	"github.com/dakik-dev/dakik/internal/cli/format"
	"github.com/dakik-dev/dakik/internal/cli/output"
	"github.com/dakik-dev/dakik/internal/cli/remote"
	"github.com/dakik-dev/dakik/internal/list"
)

// Adjustment is the command "dakik adjustment".
type Adjustment struct {
	remote.Flags

	Create adjustmentCreateCommand `cmd:"" help:"Scale the durations of some devices' jobs for a period."`
	List   adjustmentListCommand   `cmd:"" help:"List the adjustments that are not over, oldest first."`
	Delete adjustmentDeleteCommand `cmd:"" help:"Delete an adjustment. Runs that exist keep their durations."`
}

type adjustmentCreateCommand struct {
	Name    string `required:"" placeholder:"TEXT" help:"What people call the adjustment."`
	Percent int32  `required:"" placeholder:"NUMBER" help:"The share of a job's duration that its runs get, from 1 to 500."`

	Device []string   `group:"What it applies to" xor:"devices" placeholder:"ID" help:"These devices."`
	Label  arg.Labels `group:"What it applies to" xor:"labels" placeholder:"KEY=VALUE" help:"The devices and the jobs that have all of these labels."`
	All    bool       `group:"What it applies to" xor:"devices,labels" help:"Everything."`

	From     *string `group:"When (default: from now until deleted)" aliases:"starts-at" placeholder:"TIME" help:"From this time, or from the start of this date."`
	Until    *string `group:"When (default: from now until deleted)" placeholder:"TIME" help:"Until this time, or until the end of this date."`
	Timezone string  `group:"When (default: from now until deleted)" placeholder:"ZONE" help:"The zone of the times shown, and of one given with no offset, as in Europe/Istanbul."`

	DryRun bool `help:"Check the request and show the adjustment, but change nothing."`

	remote.RequestFlags
}

func (*adjustmentCreateCommand) Help() string {
	return `The jobs keep their own values. Adjustments that overlap multiply.

    dakik adjustment create --name September --percent 70 --label crop=peach \
      --from 2027-09-01 --until 2027-09-30 --timezone Europe/Istanbul`
}

func (c *adjustmentCreateCommand) Run(ctx context.Context, server *remote.Server) error {
	if len(c.Device) == 0 && len(c.Label) == 0 && !c.All {
		return errors.New("say what the adjustment applies to: --device, --label or --all")
	}

	from, until, err := parsePeriod(c.From, c.Until, c.Timezone)
	if err != nil {
		return err
	}

	response, err := remote.Call(ctx, server, server.Automation.CreateAdjustment, &automationv1.CreateAdjustmentRequest{
		Adjustment: &automationv1.Adjustment{Name: c.Name, Percent: c.Percent, DeviceIds: c.Device, Labels: c.Label, StartsAt: from, Until: until},
		RequestId:  c.RequestIDOrRandom(), ValidateOnly: c.DryRun,
	})
	if err != nil {
		return err
	}

	server.NoteDryRun(c.DryRun)

	created, zone := response.GetAdjustment(), shownZone(c.Timezone)

	return server.Show(response, output.Details(output.Table{
		{"Adjustment", format.ID(created.GetId())},
		{"Name", created.GetName()},
		{"Percent", format.Int(created.GetPercent())},
		{"Applies to", adjustmentScope(created)},
		{"From", format.TimeIn(created.GetStartsAt(), zone)},
		{"Until", adjustmentEnd(created, zone)},
		{"Devices covered", format.Int(response.GetCoveredDeviceCount())},
	}))
}

type adjustmentListCommand struct {
	IncludeEnded bool `help:"Also those that are over."`

	remote.LimitFlag
}

func (c *adjustmentListCommand) Run(ctx context.Context, server *remote.Server) error {
	response, err := remote.ListPages(ctx, server, server.Automation.ListAdjustments,
		&automationv1.ListAdjustmentsRequest{IncludeEnded: c.IncludeEnded}, c.Limit)
	if err != nil {
		return err
	}

	return server.ShowList(response, "adjustments", "ID,NAME,PERCENT,ACTIVE,APPLIES TO,FROM,UNTIL",
		list.Map(response.GetAdjustments(), func(a *automationv1.Adjustment) []string {
			return []string{
				format.ID(a.GetId()), a.GetName(), format.Int(a.GetPercent()), cmp.Or(format.If(a.GetActive(), "yes"), "no"),
				adjustmentScope(a), format.Time(a.GetStartsAt()), adjustmentEnd(a, time.Local),
			}
		}))
}

type adjustmentDeleteCommand struct {
	ID arg.ID `arg:"" help:"The adjustment's number."`
}

func (c *adjustmentDeleteCommand) Run(ctx context.Context, server *remote.Server) error {
	response, err := remote.Call(ctx, server, server.Automation.DeleteAdjustment, &automationv1.DeleteAdjustmentRequest{Id: int64(c.ID)})
	if err != nil {
		return err
	}

	return server.Show(response, output.Table{{"Deleted adjustment " + format.ID(int64(c.ID)) + "."}})
}

func adjustmentScope(a *automationv1.Adjustment) string {
	return cmp.Or(format.Join(" with ", strings.Join(a.GetDeviceIds(), ","), format.Labels(a.GetLabels())), "everything")
}

func adjustmentEnd(a *automationv1.Adjustment, zone *time.Location) string {
	return cmp.Or(format.TimeIn(a.GetUntil(), zone), "it is deleted")
}
