package automationcmd

import (
	"context"
	"fmt"
	"strings"

	"google.golang.org/protobuf/types/known/timestamppb"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/cli/arg"
	"github.com/dakik-dev/dakik/internal/cli/format"
	"github.com/dakik-dev/dakik/internal/cli/output"
	"github.com/dakik-dev/dakik/internal/cli/remote"
	"github.com/dakik-dev/dakik/internal/schedule"
)

const maxCalendarBytes = 2 << 20

type holdImportCommand struct {
	File string `arg:"" help:"An .ics file of at most 2 MiB, or - for standard input."`

	holdFlags

	Reason   string `placeholder:"TEXT" help:"The reason of every hold. Default: its event's title."`
	Timezone string `placeholder:"ZONE" help:"The zone of all-day events, and of times that name none. Default: the calendar's, or else the devices'."`
	DryRun   bool   `help:"Check the file and show what would change, but change nothing."`
}

func (*holdImportCommand) Help() string {
	return `A repeating event gets its holds for a year ahead. Import the file again to add what is new, and to follow events that
have been moved or cancelled.

    dakik hold import closures.ics --label canal=east --command PUMP_STOP --dry-run`
}

func (c *holdImportCommand) Run(ctx context.Context, server *remote.Server) error {
	hold, err := c.hold(c.Reason)
	if err != nil {
		return err
	}

	content, name, err := arg.ReadBytes(c.File, server.In, maxCalendarBytes)
	if err != nil {
		return err
	}

	if len(content) == 0 {
		return fmt.Errorf("%s is empty", name)
	}

	response, err := remote.Call(ctx, server, server.Automation.ImportHolds,
		&automationv1.ImportHoldsRequest{Calendar: content, Hold: hold, Timezone: c.Timezone, ValidateOnly: c.DryRun})
	if err != nil {
		return offerAllowEmpty(err)
	}

	server.NoteDryRun(c.DryRun)

	return server.Show(response, importedHolds(response))
}

func importedHolds(response *automationv1.ImportHoldsResponse) output.Table {
	// Whole days are easier to check in the zone that they were read in.
	timeText := format.Time
	if zone, err := schedule.LoadZone(response.GetTimezone()); err == nil && response.GetTimezone() != "" {
		timeText = func(instant *timestamppb.Timestamp) string { return format.TimeIn(instant, zone) }
	}

	details := output.Table{
		{"New holds", format.Int(int64(len(response.GetHolds())))},
		{"Already there", format.Int(response.GetExistingCount())},
		{"Moved or cancelled", format.Int(int64(len(response.GetReleased())))},
		{"Skipped", format.Int(response.GetSkippedCount()) + " (over, cancelled or released)"},
		{"Time zone", response.GetTimezone()},
	}

	if count := len(response.GetLeftOut()); count > 0 {
		details = append(details, []string{"Not in the file", format.Int(int64(count)) + " (kept; if an event was deleted, use dakik hold release ID)"})
	}

	if cutAt := response.GetImportAgainBefore(); cutAt != nil {
		details = append(details, []string{"Import again before", timeText(cutAt) + " (a repeating event has no holds from then on)"})
	}

	rows := output.Details(details)

	if len(response.GetHolds())+len(response.GetReleased())+len(response.GetLeftOut()) > 0 {
		rows = append(rows, nil, strings.Split("ID,CHANGE,FROM,UNTIL,REASON", ","))
	}

	add := func(change string, holds []*automationv1.Hold) {
		for _, hold := range holds {
			rows = append(rows, []string{
				format.OrDash(format.ID(hold.GetId())), change, timeText(hold.GetStartsAt()), timeText(hold.GetUntil()), hold.GetReason(),
			})
		}
	}

	add("create", response.GetHolds())
	add("release", response.GetReleased())
	add("keep", response.GetLeftOut())

	return rows
}
