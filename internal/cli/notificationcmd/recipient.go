package notificationcmd

import (
	"cmp"
	"context"
	"errors"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/cli/arg"
	"github.com/dakik-dev/dakik/internal/cli/format"
	"github.com/dakik-dev/dakik/internal/cli/output"
	"github.com/dakik-dev/dakik/internal/cli/remote"
	"github.com/dakik-dev/dakik/internal/cli/transfer"
	"github.com/dakik-dev/dakik/internal/list"
)

const recipientHeading = "ID,DATE,STATUS,EMAIL,NAME,UNIT,DETAIL"

// recipientFilterFlags are what listing and exporting share.
type recipientFilterFlags struct {
	Status arg.Enum[notificationv1.RecipientStatus] `placeholder:"STATUS" help:"Only pending, sending, sent, rejected, unknown or excluded."`
	Search string                                   `placeholder:"WORDS" help:"Only those who have each word in their name, address, title or unit."`
}

type recipientListCommand struct {
	Date  string `arg:"" optional:"" help:"The day, as in 2026-12-25. Default: today, or with --email every day."`
	Email string `placeholder:"ADDRESS" help:"Only this address."`

	recipientFilterFlags
	remote.LimitFlag
}

func (c *recipientListCommand) Run(ctx context.Context, server *remote.Server) error {
	request := &notificationv1.ListRecipientsRequest{Date: c.Date, Email: c.Email, Status: c.Status.Value, Search: c.Search}

	// Only the server knows which day it is in the settings' zone.
	if c.Date == "" && c.Email == "" {
		today, err := remote.Call(ctx, server, server.Notification.GetRun, &notificationv1.GetRunRequest{})
		if err != nil {
			return err
		}

		request.Date = today.GetRun().GetDate()
	}

	response, err := remote.ListPages(ctx, server, server.Notification.ListRecipients, request, c.Limit)
	if err != nil {
		return err
	}

	return server.ShowList(response, "recipients", recipientHeading, list.Map(response.GetRecipients(), recipientRow))
}

func recipientRow(person *notificationv1.Recipient) []string {
	status := cmp.Or(format.If(person.GetDayOutcomeUnknown(), mayHaveBeenMailed), format.Enum(person.GetStatus()))

	return []string{
		format.ID(person.GetId()), person.GetDate(), status, format.OrDash(person.GetEmail()),
		format.OrDash(cmp.Or(person.GetName(), format.If(person.GetErased(), "(erased)"))), format.OrDash(person.GetUnit()),
		format.Join("; ",
			cmp.Or(exclusionReason(person), person.GetReply()),
			format.If(person.GetRetryAt() != nil, "next try from "+format.Time(person.GetRetryAt())),
			format.If(person.GetEarlierOutcomeUnknown(), "an earlier mail may have arrived"),
		),
	}
}

func exclusionReason(person *notificationv1.Recipient) string {
	return format.If(person.GetStatus() == notificationv1.RecipientStatus_RECIPIENT_STATUS_EXCLUDED, format.Enum(person.GetExclusionReason()))
}

type recipientExportCommand struct {
	Date string `arg:"" optional:"" help:"The day, as in 2026-12-25. Default: today."`

	recipientFilterFlags
	transfer.ExportFlags
}

func (c *recipientExportCommand) Run(ctx context.Context, server *remote.Server) error {
	return transfer.Export(ctx, server, c.ExportFlags, server.Notification.ExportRecipients,
		&notificationv1.ExportRecipientsRequest{Date: c.Date, Separator: c.Separator.Value, Status: c.Status.Value, Search: c.Search})
}

type recipientExcludeCommand struct {
	dateArgument

	ID         []arg.ID `arg:"" optional:"" help:"The people's numbers, which notification recipients shows."`
	AllPending bool     `help:"Everybody who has not been mailed yet. This is how to stop an approved day."`
}

func (c *recipientExcludeCommand) Run(ctx context.Context, server *remote.Server) error {
	if c.AllPending == (len(c.ID) > 0) {
		return errors.New("say whom to leave out: either their numbers or --all-pending")
	}

	response, err := remote.Call(ctx, server, server.Notification.ExcludeRecipients, &notificationv1.ExcludeRecipientsRequest{
		Date:         c.Date,
		RecipientIds: list.Map(c.ID, func(id arg.ID) int64 { return int64(id) }),
		AllPending:   c.AllPending,
	})
	if err != nil {
		return err
	}

	return server.Show(response, append(dayDetails(response.GetRun()), []string{"Excluded now:", format.Int(response.GetExcludedCount())}))
}

type recipientArgument struct {
	ID arg.ID `arg:"" help:"The person's number, which notification recipients shows."`
}

type recipientIncludeCommand struct{ recipientArgument }

func (*recipientIncludeCommand) Help() string {
	return `Unblock the address, or put the roster right, first. On an approved day this approves their mail, which goes at once if the day's time has come.`
}

func (c *recipientIncludeCommand) Run(ctx context.Context, server *remote.Server) error {
	response, err := remote.Call(ctx, server, server.Notification.IncludeRecipient, &notificationv1.IncludeRecipientRequest{Id: int64(c.ID)})
	if err != nil {
		return err
	}

	person := response.GetRecipient()

	return server.Show(response, output.Table{{person.GetEmail() + " is back on the list of " + person.GetDate() + "."}})
}

type recipientMissingCommand struct{ dateArgument }

func (c *recipientMissingCommand) Run(ctx context.Context, server *remote.Server) error {
	response, err := remote.Call(ctx, server, server.Notification.ListMissingPeople, &notificationv1.ListMissingPeopleRequest{Date: c.Date})
	if err != nil {
		return err
	}

	if response.GetStaffService() {
		return errors.New("only a roster is compared with a day, and this server has a staff service; add a person by their address")
	}

	return server.ShowList(response, "missing people", "EMAIL,NAME,EARLIER ROW", list.Map(response.GetPeople(), missingRow))
}

func missingRow(who *notificationv1.MissingPerson) []string {
	earlier := "-"
	if old := who.GetEarlier(); old != nil {
		earlier = format.Join(", ", old.GetDate(), old.GetEmail(), format.Enum(old.GetStatus()), exclusionReason(old))
	}

	return []string{who.GetEntry().GetEmail(), who.GetEntry().GetName(), earlier}
}

type recipientAddCommand struct {
	dateArgument

	Email string `arg:"" help:"The person's address."`
}

func (*recipientAddCommand) Help() string {
	return `Correct the roster or the staff service first. On an approved day this approves their mail, which goes at once if the day's time has come.
Any other day must still be approved.`
}

func (c *recipientAddCommand) Run(ctx context.Context, server *remote.Server) error {
	response, err := remote.Call(ctx, server, server.Notification.AddRecipient, &notificationv1.AddRecipientRequest{Date: c.Date, Email: c.Email})
	if err != nil {
		return err
	}

	person := response.GetRecipient()

	return server.Show(response, output.Table{{person.GetEmail() + " is on the list of " + person.GetDate() + "."}})
}

type recipientCorrectCommand struct {
	recipientArgument

	Name  *string `placeholder:"TEXT" help:"The right name."`
	Title *string `placeholder:"TEXT" help:"The right title; an empty one removes it."`
}

func (*recipientCorrectCommand) Help() string {
	return `This changes one day's mail. Correct the roster or the staff service too.`
}

func (c *recipientCorrectCommand) Run(ctx context.Context, server *remote.Server) error {
	if c.Name == nil && c.Title == nil {
		return errors.New("say what to correct: --name, --title or both")
	}

	response, err := remote.Call(ctx, server, server.Notification.UpdateRecipient,
		&notificationv1.UpdateRecipientRequest{Id: int64(c.ID), Name: c.Name, Title: c.Title})
	if err != nil {
		return err
	}

	person := response.GetRecipient()

	return server.Show(response, output.Details(output.Table{
		{"Day", person.GetDate()}, {"Address", person.GetEmail()}, {"Name", person.GetName()}, {"Title", person.GetTitle()},
	}))
}

type recipientResendCommand struct {
	recipientArgument

	remote.RequestFlags
}

func (*recipientResendCommand) Help() string {
	return `An unknown mail may have arrived. Look first for its Message-ID, which recipients --json shows, in the mail server's log.`
}

func (c *recipientResendCommand) Run(ctx context.Context, server *remote.Server) error {
	response, err := remote.Call(ctx, server, server.Notification.ResendRecipient,
		&notificationv1.ResendRecipientRequest{Id: int64(c.ID), RequestId: c.RequestIDOrRandom()})
	if err != nil {
		return err
	}

	person := response.GetRecipient()

	return server.Show(response, output.Table{{"The mail of " + person.GetDate() + " to " + person.GetEmail() + " is queued once more."}})
}
