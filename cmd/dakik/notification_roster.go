package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/list"
)

const (
	rosterHeading = "DAY,EMAIL,NAME,TITLE,UNIT"
	unusedRoster  = "The server has a staff service (--staff-url), so it does not use a roster."
)

type rosterCommand struct {
	Import rosterImportCommand `cmd:"" help:"Replace the roster with the people in a spreadsheet."`
	Get    rosterGetCommand    `cmd:"" help:"Show the roster in figures."`
	List   rosterListCommand   `cmd:"" help:"List its people."`
	Delete rosterDeleteCommand `cmd:"" help:"Delete it."`
}

type rosterImportCommand struct{ uploadFlags }

func (*rosterImportCommand) Help() string {
	return `The columns are name (or first_name and last_name), email and date, and perhaps title and unit; their usual
Turkish headers work too. Only the day and the month of each date are kept.

    dakik notification roster import staff.xlsx --column date="Hired on" --dry-run`
}

func (c *rosterImportCommand) Run(ctx context.Context, server *remote) error {
	upload, err := c.upload(server)
	if err != nil {
		return err
	}

	response, err := call(ctx, server, server.Notification.ImportRoster,
		&notificationv1.ImportRosterRequest{Upload: upload, ValidateOnly: c.DryRun})
	if err != nil {
		return server.refusedFile(err)
	}

	server.noteReport(response.GetReport())
	server.noteDryRun(c.DryRun)

	if response.GetStaffService() {
		server.note(unusedRoster)
	}

	return server.show(response, slices.Concat(
		rosterDetails(response.GetRoster()),
		details(table{{"People before", when(response.GetReplaced() != nil, numberText(response.GetReplaced().GetPeopleCount()))}}),
		table{nil, strings.Split(rosterHeading, ",")},
		list.Map(response.GetFirstEntries(), rosterRow),
	))
}

type rosterGetCommand struct{}

func (*rosterGetCommand) Run(ctx context.Context, server *remote) error {
	response, err := call(ctx, server, server.Notification.GetRoster, &notificationv1.GetRosterRequest{})
	if err != nil {
		return err
	}

	if response.GetStaffService() {
		server.note(unusedRoster)
	}

	if response.GetRoster() == nil {
		return server.show(response, table{{"There is no roster."}})
	}

	return server.show(response, append(rosterDetails(response.GetRoster()), []string{"Uploaded:", timeText(response.GetRoster().GetUploadedAt())}))
}

type rosterListCommand struct {
	Search string `placeholder:"WORDS" help:"Only those who have each word in their name, address, title or unit."`

	limitFlag
}

func (c *rosterListCommand) Run(ctx context.Context, server *remote) error {
	response, err := listPages(ctx, server, server.Notification.ListRosterEntries,
		&notificationv1.ListRosterEntriesRequest{Search: c.Search}, c.Limit)
	if err != nil {
		return err
	}

	return server.showList(response, "people", rosterHeading, list.Map(response.GetEntries(), rosterRow))
}

type rosterDeleteCommand struct{}

func (*rosterDeleteCommand) Run(ctx context.Context, server *remote) error {
	response, err := call(ctx, server, server.Notification.DeleteRoster, &notificationv1.DeleteRosterRequest{})
	if err != nil {
		return err
	}

	return server.show(response, table{{"Deleted the roster. Days that are already prepared keep their people."}})
}

func rosterDetails(roster *notificationv1.Roster) table {
	return details(table{
		{"People", numberText(roster.GetPeopleCount())},
		{"With no usable address", numberText(roster.GetNoAddressCount())},
		{"On 29 February", numberText(roster.GetLeapDayCount())},
	})
}

func rosterRow(entry *notificationv1.RosterEntry) []string {
	return []string{
		fmt.Sprint(entry.GetDay(), " ", time.Month(entry.GetMonth())),
		cell(entry.GetEmail()), entry.GetName(), cell(entry.GetTitle()), cell(entry.GetUnit()),
	}
}
