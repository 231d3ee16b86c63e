package main

import (
	"context"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/list"
)

type blocklistCommand struct {
	Add    blocklistAddCommand    `cmd:"" help:"Block an address, also on days that are already approved."`
	Import blocklistImportCommand `cmd:"" help:"Block the addresses in a spreadsheet or a plain list."`
	Remove blocklistRemoveCommand `cmd:"" help:"Unblock an address."`
	List   blocklistListCommand   `cmd:"" help:"List the blocked addresses, oldest first."`
}

type blocklistAddCommand struct {
	emailArgument

	Note string `placeholder:"TEXT" help:"Why it is blocked."`
}

func (c *blocklistAddCommand) Run(ctx context.Context, server *remote) error {
	response, err := call(ctx, server, server.Notification.AddToBlocklist, &notificationv1.AddToBlocklistRequest{Email: c.Email, Note: c.Note})
	if err != nil {
		return err
	}

	return server.show(response, table{{"Blocked " + response.GetEntry().GetEmail() + "."}})
}

type blocklistImportCommand struct{ uploadFlags }

func (*blocklistImportCommand) Help() string {
	return `The columns are email, and perhaps note. Addresses that are blocked already stay as they are.`
}

func (c *blocklistImportCommand) Run(ctx context.Context, server *remote) error {
	upload, err := c.upload(server)
	if err != nil {
		return err
	}

	response, err := call(ctx, server, server.Notification.ImportBlocklist,
		&notificationv1.ImportBlocklistRequest{Upload: upload, ValidateOnly: c.DryRun})
	if err != nil {
		return server.refusedFile(err)
	}

	server.noteReport(response.GetReport())
	server.noteDryRun(c.DryRun)

	return server.show(response, details(table{
		{"New", numberText(response.GetAddedCount())},
		{"Blocked already, or repeated", numberText(response.GetUnchangedCount())},
	}))
}

type blocklistRemoveCommand struct{ emailArgument }

func (c *blocklistRemoveCommand) Run(ctx context.Context, server *remote) error {
	response, err := call(ctx, server, server.Notification.RemoveFromBlocklist, &notificationv1.RemoveFromBlocklistRequest{Email: c.Email})
	if err != nil {
		return err
	}

	return server.show(response, table{{"Unblocked " + c.Email + ". Where it has already been excluded, it stays so."}})
}

type blocklistListCommand struct{ limitFlag }

func (c *blocklistListCommand) Run(ctx context.Context, server *remote) error {
	response, err := listPages(ctx, server, server.Notification.ListBlocklist, &notificationv1.ListBlocklistRequest{}, c.Limit)
	if err != nil {
		return err
	}

	return server.showList(response, "blocked addresses", "ID,EMAIL,ADDED,NOTE",
		list.Map(response.GetEntries(), func(entry *notificationv1.BlocklistEntry) []string {
			return []string{idText(entry.GetId()), entry.GetEmail(), timeText(entry.GetCreatedAt()), entry.GetNote()}
		}))
}
