package notificationcmd

import (
	"context"
	"fmt"
	"time"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/cli/format"
	"github.com/dakik-dev/dakik/internal/cli/output"
	"github.com/dakik-dev/dakik/internal/cli/remote"
	"github.com/dakik-dev/dakik/internal/list"
)

const (
	rosterHeading    = "DAY,EMAIL,NAME,TITLE,UNIT"
	unusedRosterNote = "The server has a staff service (--staff-url), so it does not use a roster."
)

type rosterCommand struct {
	Import rosterImportCommand `cmd:"" help:"Replace the roster with the people in a spreadsheet."`
	Get    rosterGetCommand    `cmd:"" help:"Show the roster in figures."`
	List   rosterListCommand   `cmd:"" help:"List its people."`
	Delete rosterDeleteCommand `cmd:"" help:"Delete it."`
}

type rosterGetCommand struct{}

func (*rosterGetCommand) Run(ctx context.Context, server *remote.Server) error {
	response, err := remote.Call(ctx, server, server.Notification.GetRoster, &notificationv1.GetRosterRequest{})
	if err != nil {
		return err
	}

	if response.GetStaffService() {
		server.Note(unusedRosterNote)
	}

	if response.GetRoster() == nil {
		return server.Show(response, output.Table{{"There is no roster."}})
	}

	return server.Show(response, append(rosterDetails(response.GetRoster()), []string{"Uploaded:", format.Time(response.GetRoster().GetUploadedAt())}))
}

type rosterListCommand struct {
	Search string `placeholder:"WORDS" help:"Only those who have each word in their name, address, title or unit."`
	Date   string `placeholder:"DATE" help:"Only those whose day this is, as in 2026-12-25."`

	remote.LimitFlag
}

func (c *rosterListCommand) Run(ctx context.Context, server *remote.Server) error {
	response, err := remote.ListPages(ctx, server, server.Notification.ListRosterEntries,
		&notificationv1.ListRosterEntriesRequest{Search: c.Search, Date: c.Date}, c.Limit)
	if err != nil {
		return err
	}

	return server.ShowList(response, "people", rosterHeading, list.Map(response.GetEntries(), rosterRow))
}

type rosterDeleteCommand struct{}

func (*rosterDeleteCommand) Run(ctx context.Context, server *remote.Server) error {
	response, err := remote.Call(ctx, server, server.Notification.DeleteRoster, &notificationv1.DeleteRosterRequest{})
	if err != nil {
		return err
	}

	return server.Show(response, output.Table{{"Deleted the roster. Days that are already prepared keep their people."}})
}

func rosterDetails(roster *notificationv1.Roster) output.Table {
	return output.Details(output.Table{
		{"People", format.Int(roster.GetPeopleCount())},
		{"With no usable address", format.Int(roster.GetNoAddressCount())},
		{"On 29 February", format.Int(roster.GetLeapDayCount())},
	})
}

func rosterRow(entry *notificationv1.RosterEntry) []string {
	return []string{
		fmt.Sprint(entry.GetDay(), " ", time.Month(entry.GetMonth())),
		format.OrDash(entry.GetEmail()), entry.GetName(), format.OrDash(entry.GetTitle()), format.OrDash(entry.GetUnit()),
	}
}
