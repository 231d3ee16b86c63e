package notificationcmd

import (
	"context"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/cli/format"
	"github.com/dakik-dev/dakik/internal/cli/output"
	"github.com/dakik-dev/dakik/internal/cli/remote"
	"github.com/dakik-dev/dakik/internal/cli/transfer"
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

func (c *blocklistAddCommand) Run(ctx context.Context, server *remote.Server) error {
	response, err := remote.Call(ctx, server, server.Notification.AddToBlocklist, &notificationv1.AddToBlocklistRequest{Email: c.Email, Note: c.Note})
	if err != nil {
		return err
	}

	if response.GetNotOnRoster() {
		server.Note("Nobody on the roster has this address, so check its spelling.")
	}

	return server.Show(response, output.Table{{"Blocked " + response.GetEntry().GetEmail() + "."}})
}

type blocklistImportCommand struct{ transfer.UploadFlags }

func (*blocklistImportCommand) Help() string {
	return `The columns are email, and perhaps note. Addresses that are blocked already stay as they are.`
}

func (c *blocklistImportCommand) Run(ctx context.Context, server *remote.Server) error {
	upload, err := c.Upload(server)
	if err != nil {
		return err
	}

	response, err := remote.Call(ctx, server, server.Notification.ImportBlocklist,
		&notificationv1.ImportBlocklistRequest{Upload: upload, ValidateOnly: c.DryRun})
	if err != nil {
		return transfer.ExplainRejection(server.Printer, err)
	}

	transfer.NoteReport(server.Printer, response.GetReport())
	server.NoteDryRun(c.DryRun)

	return server.Show(response, output.Details(output.Table{
		{"New", format.Int(response.GetAddedCount())},
		{"Blocked already, or repeated", format.Int(response.GetUnchangedCount())},
	}))
}

type blocklistRemoveCommand struct{ emailArgument }

func (c *blocklistRemoveCommand) Run(ctx context.Context, server *remote.Server) error {
	response, err := remote.Call(ctx, server, server.Notification.RemoveFromBlocklist, &notificationv1.RemoveFromBlocklistRequest{Email: c.Email})
	if err != nil {
		return err
	}

	return server.Show(response, output.Table{{"Unblocked " + c.Email + ". Where it has already been excluded, it stays so."}})
}

type blocklistListCommand struct{ remote.LimitFlag }

func (c *blocklistListCommand) Run(ctx context.Context, server *remote.Server) error {
	response, err := remote.ListPages(ctx, server, server.Notification.ListBlocklist, &notificationv1.ListBlocklistRequest{}, c.Limit)
	if err != nil {
		return err
	}

	return server.ShowList(response, "blocked addresses", "ID,EMAIL,ADDED,NOTE",
		list.Map(response.GetEntries(), func(entry *notificationv1.BlocklistEntry) []string {
			return []string{format.ID(entry.GetId()), entry.GetEmail(), format.Time(entry.GetCreatedAt()), blockedText(entry)}
		}))
}

func blockedText(entry *notificationv1.BlocklistEntry) string {
	return format.Join("; ", format.If(entry.GetOptedOut(), "opted out through a greeting's link"), entry.GetNote())
}
