package notificationcmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/cli/arg"
	"github.com/dakik-dev/dakik/internal/cli/format"
	"github.com/dakik-dev/dakik/internal/cli/output"
	"github.com/dakik-dev/dakik/internal/cli/remote"
)

// greetingFlags give a greeting, to save or to try out.
type greetingFlags struct {
	Language        arg.Enum[notificationv1.Language] `group:"Greeting" placeholder:"LANGUAGE" help:"turkish or english, for all that Dakik itself writes."`
	SubjectTemplate string                            `group:"Greeting" placeholder:"FILE" help:"A file with the subject's one line; - is standard input."`
	BodyTemplate    string                            `group:"Greeting" placeholder:"FILE" help:"A file with the body. Both may use {{.Name}}, {{.Email}}, {{.Title}}, {{.Unit}} or {{.Date}}."`

	BodyFormat arg.Enum[notificationv1.BodyFormat] `group:"Greeting" placeholder:"FORMAT" help:"How the body is written: plain (default) or markdown."`
	SenderName string                              `group:"Greeting" placeholder:"NAME" help:"The name that a greeting comes from. Default: the one in --mail-from."`
	ReplyTo    string                              `group:"Greeting" placeholder:"ADDRESS" help:"Where a reply to a greeting goes. Default: to the sender."`
}

// draft is nil if none of the flags was given.
func (f greetingFlags) draft(input io.Reader) (*notificationv1.Draft, error) {
	if f == (greetingFlags{}) {
		return nil, nil
	}

	if f.SubjectTemplate == "-" && f.BodyTemplate == "-" {
		return nil, errors.New("only one of the templates can come from standard input")
	}

	subject, err := readTemplate(f.SubjectTemplate, input)
	if err != nil {
		return nil, fmt.Errorf("--subject-template: %w", err)
	}

	body, err := readTemplate(f.BodyTemplate, input)
	if err != nil {
		return nil, fmt.Errorf("--body-template: %w", err)
	}

	draft := &notificationv1.Draft{Language: f.Language.Value, SubjectTemplate: subject, BodyTemplate: body, BodyFormat: f.BodyFormat.Value}

	if f.SenderName != "" {
		draft.SenderName = &f.SenderName
	}

	if f.ReplyTo != "" {
		draft.ReplyTo = &f.ReplyTo
	}

	return draft, nil
}

func readTemplate(path string, input io.Reader) (string, error) {
	if path == "" {
		return "", nil
	}

	text, err := arg.ReadText(path, input, arg.MaxSourceBytes)
	if err != nil {
		return "", err
	}

	// The server would take an empty template for one that was not given.
	if strings.TrimSpace(text) == "" {
		return "", errors.New("the file is empty; notification set --clear goes back to the built-in template")
	}

	return strings.TrimRight(text, "\r\n"), nil
}

type greetingPreviewCommand struct {
	HTML      bool   `help:"Print the HTML part, rather than the subject and the text."`
	Recipient arg.ID `placeholder:"ID" help:"This person's mail, from the templates of their day, rather than a placeholder's."`

	greetingFlags
}

func (c *greetingPreviewCommand) Run(ctx context.Context, server *remote.Server) error {
	if c.Recipient != 0 && c.greetingFlags != (greetingFlags{}) {
		return errors.New("--recipient shows a real mail, so it takes no --language, no template and no other flag of the greeting")
	}

	draft, err := c.draft(server.In)
	if err != nil {
		return err
	}

	response, err := remote.Call(ctx, server, server.Notification.PreviewMail,
		&notificationv1.PreviewMailRequest{Draft: draft, RecipientId: int64(c.Recipient)})

	switch mail := response.GetMail(); {
	case err != nil:
		return err
	case server.JSON:
		return server.Show(response, nil)
	case c.HTML:
		return server.ShowText(mail.GetHtml())
	default:
		return server.ShowText(format.Join("\n",
			"Subject: "+mail.GetSubject(),
			format.If(mail.GetSenderName() != "", "From: "+mail.GetSenderName()),
			format.If(mail.GetReplyTo() != "", "Reply-To: "+mail.GetReplyTo()),
		) + "\n\n" + mail.GetText())
	}
}

type greetingTestCommand struct {
	Email string `arg:"" help:"An approver's address, or one in an allowed domain."`

	greetingFlags
}

func (c *greetingTestCommand) Run(ctx context.Context, server *remote.Server) error {
	draft, err := c.draft(server.In)
	if err != nil {
		return err
	}

	response, err := remote.Call(ctx, server, server.Notification.SendTestMail, &notificationv1.SendTestMailRequest{Email: c.Email, Draft: draft})
	if err != nil {
		return err
	}

	return server.Show(response, output.Details(output.Table{
		{"Message-ID", response.GetMessageId()},
		{"Reply", response.GetReply()},
		{"Dry run", format.If(response.GetDryRun(), mailDryRunText)},
	}))
}
