package servercmd

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	netmail "net/mail"
	"time"

	"github.com/dakik-dev/dakik/internal/app"
	"github.com/dakik-dev/dakik/internal/mail"
	"github.com/dakik-dev/dakik/internal/mail/smtp"
	"github.com/dakik-dev/dakik/internal/notification"
	"github.com/dakik-dev/dakik/internal/notification/staff"
)

// dryRunSender saves a trial from needing --mail-from.
const dryRunSender = "dakik@localhost"

// mailFlags are the part of serve that connects the daily mail to the world.
type mailFlags struct {
	NotificationTick time.Duration `group:"Daily mail" default:"1m" help:"How often its duties run."`

	SMTPURL     string        `group:"Daily mail" name:"smtp-url" placeholder:"URL" help:"The mail server, as smtp://USER:PASSWORD@HOST:587 or smtps://…; add ?tls=none for no encryption."`
	SMTPTimeout time.Duration `group:"Daily mail" default:"2m" help:"How long a login, and each mail, may take."`
	MailFrom    string        `group:"Daily mail" placeholder:"ADDRESS" help:"The sender, as in \"Personnel <hr@example.org>\"."`
	MailRate    int           `group:"Daily mail" placeholder:"NUMBER" help:"How many mails may go in a minute. Default: no limit."`
	MailDryRun  string        `group:"Daily mail" placeholder:"DIR" help:"Write each mail to an .eml file in this folder, and send nothing."`

	OAuthTokenURL     string   `group:"Daily mail" name:"smtp-oauth-token-url" placeholder:"URL" help:"Log in with XOAUTH2, with client-credentials tokens from here."`
	OAuthClientID     string   `group:"Daily mail" name:"smtp-oauth-client-id" placeholder:"ID" help:"The client that asks for them."`
	OAuthClientSecret string   `group:"Daily mail" name:"smtp-oauth-client-secret" placeholder:"SECRET" help:"Its secret."`
	OAuthScope        []string `group:"Daily mail" name:"smtp-oauth-scope" placeholder:"SCOPE" help:"The scopes to ask for."`

	StaffURL      string            `group:"Staff service" placeholder:"URL" help:"Returns a day's people as a JSON list; {date} stands for the day."`
	StaffToken    string            `group:"Staff service" placeholder:"TOKEN" help:"A bearer token for it."`
	StaffFields   map[string]string `group:"Staff service" mapsep:"," placeholder:"FIELD=KEY" help:"Its keys for name, email, title and unit, as in email=eposta,name=ad."`
	StaffListPath string            `group:"Staff service" placeholder:"PATH" help:"Where the list is in its answer, as in data.items."`
	StaffTimeout  time.Duration     `group:"Staff service" default:"30s" help:"How long all the pages of a day may take."`
}

func (f *mailFlags) mailSetup(logger *slog.Logger) (setup notification.Setup, err error) {
	if min(f.NotificationTick, f.SMTPTimeout, f.StaffTimeout) <= 0 {
		return setup, errors.New("--notification-tick, --smtp-timeout and --staff-timeout must be longer than zero")
	}

	config := app.MailConfig{
		SMTP: smtp.Config{
			URL:           f.SMTPURL,
			Timeout:       f.SMTPTimeout,
			RatePerMinute: f.MailRate,
			OAuth:         smtp.OAuth{TokenURL: f.OAuthTokenURL, ClientID: f.OAuthClientID, ClientSecret: f.OAuthClientSecret, Scopes: f.OAuthScope},
		},
		DryRunFolder: f.MailDryRun,
		Staff:        staff.Config{URL: f.StaffURL, Token: f.StaffToken, ListPath: f.StaffListPath, Fields: f.StaffFields, Timeout: f.StaffTimeout},
	}

	if f.SMTPURL != "" || f.MailDryRun != "" {
		if config.From, err = f.sender(); err != nil {
			return setup, err
		}
	}

	return app.NewMailSetup(config, logger)
}

func (f *mailFlags) sender() (mail.Address, error) {
	if f.MailFrom == "" && f.MailDryRun == "" {
		return mail.Address{}, errors.New("--smtp-url needs --mail-from")
	}

	sender, err := netmail.ParseAddress(cmp.Or(f.MailFrom, dryRunSender))
	if err != nil {
		return mail.Address{}, fmt.Errorf(`--mail-from must be as in "Personnel <hr@example.org>", with quotes round a name that has a comma: %w`, err)
	}

	if sender.Address, err = mail.NormalizeAddress(sender.Address); err != nil {
		return mail.Address{}, fmt.Errorf("--mail-from %w", err)
	}

	return *sender, nil
}
