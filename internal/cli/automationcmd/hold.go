package automationcmd

import (
	"cmp"
	"context"
	"fmt"
	"time"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/cli/arg"
	"github.com/dakik-dev/dakik/internal/cli/format"
	"github.com/dakik-dev/dakik/internal/cli/remote"
	"github.com/dakik-dev/dakik/internal/list"
)

// Hold is the command "dakik hold".
type Hold struct {
	remote.Flags

	Create      holdCreateCommand      `cmd:"" help:"Put devices or jobs on hold or, with --stop, stop them."`
	Import      holdImportCommand      `cmd:"" help:"Create a hold for each coming event of an .ics calendar."`
	List        holdListCommand        `cmd:"" help:"List the holds that are in force or upcoming, newest first."`
	Get         holdGetCommand         `cmd:"" help:"Show a hold, and which of its devices have not confirmed."`
	Unconfirmed holdUnconfirmedCommand `cmd:"" help:"List the devices that have not confirmed a hold's commands."`
	Release     holdReleaseCommand     `cmd:"" help:"End a hold, or call off an upcoming one. What it kept back is not made up."`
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

	return server.ShowList(response, "holds"+format.If(!c.IncludeEnded, " in force or upcoming"), "ID,STATE,PROGRESS,COVERS,SINCE,UNTIL,COMMAND,REASON",
		list.Map(response.GetHolds(), func(hold *automationv1.Hold) []string {
			return []string{
				format.ID(hold.GetId()), holdState(hold), format.OrDash(startedProgressText(hold, response.GetProgress()[hold.GetId()])),
				holdScope(hold), format.Time(cmp.Or(hold.GetStartsAt(), hold.GetCreatedAt())), holdEnd(hold, time.Local),
				format.OrDash(format.Join(", ", format.If(hold.GetStop(), "emergency stop"), hold.GetCommandType())), hold.GetReason(),
			}
		}))
}

type holdGetCommand struct {
	ID arg.ID `arg:"" help:"The hold's number."`

	holdWaitFlag
}

func (c *holdGetCommand) Run(ctx context.Context, server *remote.Server) error {
	report := newHoldReport(server, &automationv1.Hold{Id: int64(c.ID)})
	if err := report.readProgress(ctx); err != nil {
		return err
	}

	switch {
	case c.Wait && !sendsCommands(report.found.GetHold()):
		return fmt.Errorf("hold %d sends no command, so no device will confirm it, and what is on stays on", c.ID)
	case c.Wait && report.found.GetHold().GetUpcoming():
		return fmt.Errorf("hold %d starts at %s, and no device can confirm it before", c.ID, format.Time(report.found.GetHold().GetStartsAt()))
	case c.Wait:
		return report.wait(ctx)
	}

	if err := report.readUnconfirmed(ctx, devicesShown); err != nil {
		return err
	}

	return report.show()
}

type holdUnconfirmedCommand struct {
	ID arg.ID `arg:"" help:"The hold's number."`

	remote.LimitFlag
}

func (c *holdUnconfirmedCommand) Run(ctx context.Context, server *remote.Server) error {
	response, err := listUnconfirmed(ctx, server, int64(c.ID), c.Limit)
	if err != nil {
		return err
	}

	return server.ShowList(response, "unconfirmed devices", unconfirmedHeading, list.Map(response.GetDevices(), unconfirmedRow))
}

func listUnconfirmed(ctx context.Context, server *remote.Server, holdID int64, limit uint32) (*automationv1.ListUnconfirmedDevicesResponse, error) {
	return remote.ListPages(ctx, server, server.Automation.ListUnconfirmedDevices, &automationv1.ListUnconfirmedDevicesRequest{HoldId: holdID}, limit)
}

type holdReleaseCommand struct {
	ID    arg.ID `arg:"" help:"The hold's number."`
	Force bool   `help:"Release an emergency stop even though devices have not confirmed it. Its commands are then repeated no more."`
}

func (c *holdReleaseCommand) Run(ctx context.Context, server *remote.Server) error {
	if !c.Force {
		if err := c.refuseUnconfirmedStop(ctx, server); err != nil {
			return err
		}
	}

	response, err := remote.Call(ctx, server, server.Automation.ReleaseHold, &automationv1.ReleaseHoldRequest{Id: int64(c.ID)})
	if err != nil {
		return err
	}

	// The hold is released, so a progress that cannot be read is no failure.
	report := newHoldReport(server, response.GetHold())
	if sendsCommands(response.GetHold()) && report.readProgress(ctx) == nil && unconfirmedCount(report.found.GetProgress()) > 0 {
		server.Note("Not every device has confirmed, and the hold repeats its commands no more. See dakik hold get %d.", c.ID)
	}

	return server.Show(response, holdDetails(response.GetHold(), report.found.GetProgress(), time.Local))
}

// refuseUnconfirmedStop counts failed devices too, since their other commands may still be being repeated.
func (c *holdReleaseCommand) refuseUnconfirmedStop(ctx context.Context, server *remote.Server) error {
	found, err := remote.Call(ctx, server, server.Automation.GetHold, &automationv1.GetHoldRequest{Id: int64(c.ID)})
	hold, progress := found.GetHold(), found.GetProgress()

	switch {
	case err != nil:
		return err
	case hold.GetStop() && hold.GetActive() && unconfirmedCount(progress) > 0:
		return fmt.Errorf("hold %d was not released: %d of %d devices have not confirmed the emergency stop, and may still be on; "+
			"once it is released, Dakik no longer repeats its commands; see dakik hold unconfirmed %[1]d, or release it anyway with --force",
			c.ID, unconfirmedCount(progress), progress.GetConfirmed()+unconfirmedCount(progress))
	default:
		return nil
	}
}
