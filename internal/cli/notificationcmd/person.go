package notificationcmd

import (
	"cmp"
	"context"
	"slices"
	"strings"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/cli/format"
	"github.com/dakik-dev/dakik/internal/cli/output"
	"github.com/dakik-dev/dakik/internal/cli/remote"
	"github.com/dakik-dev/dakik/internal/list"
)

type personCommand struct {
	Export  personExportCommand  `cmd:"" help:"Show what is stored about an address. With --json, all of it."`
	Erase   personEraseCommand   `cmd:"" help:"Remove a person from every table, for good. The days' counts stay."`
	Readmit personReadmitCommand `cmd:"" help:"Let an erased address be imported and mailed again."`
}

type personExportCommand struct{ emailArgument }

func (c *personExportCommand) Run(ctx context.Context, server *remote.Server) error {
	response, err := remote.Call(ctx, server, server.Notification.ExportPerson, &notificationv1.ExportPersonRequest{Email: c.Email})
	if err != nil {
		return err
	}

	blocked := response.GetBlocklistEntry()

	stored := slices.Concat(
		output.Details(output.Table{
			{"Erased", format.Time(response.GetErasedAt())},
			{"Blocked", format.Join(", ", format.Time(blocked.GetCreatedAt()), blockedText(blocked))},
			{"Approver since", format.Time(response.GetApprover().GetCreatedAt())},
			{"Days decided", strings.Join(response.GetDecidedDates(), ",")},
			{"Signed-in browsers", nonZero(response.GetSignInCount())},
		}),
		section("ROSTER "+rosterHeading, list.Map(response.GetRosterEntries(), rosterRow)),
		section(recipientHeading, list.Map(response.GetRecipients(), recipientRow)),
		section("AUDIT ENTRY,WHEN,ACTION,RESOURCE,ROLE", list.Map(response.GetAuditEntries(), func(entry *notificationv1.PersonAuditEntry) []string {
			return []string{
				format.ID(entry.GetId()), format.Time(entry.GetCreatedAt()), entry.GetAction(), entry.GetResource(),
				cmp.Or(format.If(entry.GetByPerson(), "done by them"), "about them"),
			}
		})),
	)
	if len(stored) == 0 {
		return server.Show(response, output.Table{{"Nothing is stored about " + response.GetEmail() + "."}})
	}

	return server.Show(response, append(output.Table{{"Address:", response.GetEmail()}}, stored...))
}

type personEraseCommand struct {
	emailArgument

	DryRun bool `help:"Show what would be removed, but change nothing."`
	Yes    bool `help:"Do not ask."`
}

func (*personEraseCommand) Help() string {
	return `Only a keyed hash of the address is remembered, so that neither an import nor the staff service brings the person back.
Backups and exports that were made earlier still hold them.`
}

func (c *personEraseCommand) Run(ctx context.Context, server *remote.Server) error {
	asks := !c.Yes && !c.DryRun
	request := &notificationv1.ErasePersonRequest{Email: c.Email, ValidateOnly: c.DryRun || asks}

	response, err := remote.Call(ctx, server, server.Notification.ErasePerson, request)
	if err != nil {
		return err
	}

	if asks {
		for _, row := range erasureDetails(response) {
			server.Note("%s", strings.Join(row, " "))
		}

		if err := remote.Confirm(ctx, server, "Erase "+c.Email+"? This cannot be taken back."); err != nil {
			return err
		}

		request.ValidateOnly = false

		if response, err = remote.Call(ctx, server, server.Notification.ErasePerson, request); err != nil {
			return err
		}
	}

	server.NoteDryRun(c.DryRun)

	return server.Show(response, append(output.Details(output.Table{{"Erased", format.If(!c.DryRun, c.Email)}}), erasureDetails(response)...))
}

func erasureDetails(response *notificationv1.ErasePersonResponse) output.Table {
	return output.Details(output.Table{
		{"Rows of the roster", format.Int(response.GetRosterEntryCount())},
		{"Rows of days", format.Int(response.GetRecipientCount())},
		{"Audit entries", format.Int(response.GetAuditEntryCount())},
		{"On the blocklist", format.If(response.GetWasBlocked(), "yes")},
		{"An approver", format.If(response.GetWasApprover(), "yes")},
	})
}

type personReadmitCommand struct{ emailArgument }

func (c *personReadmitCommand) Run(ctx context.Context, server *remote.Server) error {
	response, err := remote.Call(ctx, server, server.Notification.ReadmitPerson, &notificationv1.ReadmitPersonRequest{Email: c.Email})
	if err != nil {
		return err
	}

	return server.Show(response, output.Table{{c.Email + " can be imported and mailed again. What was erased does not come back."}})
}
