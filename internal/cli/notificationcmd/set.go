package notificationcmd

import (
	"context"
	"errors"
	"strings"

	"google.golang.org/protobuf/types/known/fieldmaskpb"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/cli/arg"
	"github.com/dakik-dev/dakik/internal/cli/remote"
	"github.com/dakik-dev/dakik/internal/list"
)

// settingsUpdateFlags is part of each command that changes the settings.
type settingsUpdateFlags struct {
	Etag   string `placeholder:"ETAG" help:"Go ahead only if the settings still have this etag, which notification settings shows."`
	DryRun bool   `help:"Check the request and show the settings, but change nothing."`
}

type mailSetCommand struct {
	AutoApprove           *bool    `negatable:"" help:"Whether each day approves itself. The approvers are told of a change."`
	ApprovalTime          string   `placeholder:"HH:MM" help:"When the approvers are asked. Default: 09:00."`
	NotificationTime      string   `placeholder:"HH:MM" help:"When an approved day's mails start to go. Default: 10:00."`
	Timezone              string   `placeholder:"ZONE" help:"The zone of both times and of every date, as in Europe/Istanbul. Default: UTC."`
	AllowedDomains        []string `placeholder:"DOMAIN" help:"All the domains that may be mailed; *.example.org stands for its subdomains."`
	FailureAlertThreshold *int32   `placeholder:"NUMBER" help:"After how many failures in a row the approvers are told. Default: 5."`
	RetentionDays         *int32   `placeholder:"NUMBER" help:"How long a day's people are kept. The default, 62, is also the most."`

	LeapDay arg.Enum[notificationv1.LeapDay] `placeholder:"DAY" help:"Where the roster's 29 February falls in other years: february-28 (default) or march-1."`

	greetingFlags

	Clear []string `placeholder:"FIELD" enum:"approval-time, notification-time, timezone, allowed-domains, failure-alert-threshold, retention-days, leap-day, language, subject-template, body-template" help:"Settings to put back to their defaults, before other flags apply: ${enum}."`

	settingsUpdateFlags
}

func (*mailSetCommand) Help() string {
	return `Whatever is not named stays as it is. For example:

    dakik notification set --notification-time 09:30 --body-template greeting.txt --clear subject-template`
}

func (c *mailSetCommand) Run(ctx context.Context, server *remote.Server) error {
	draft, err := c.draft(server.In)
	if err != nil {
		return err
	}

	return c.update(ctx, server, &notificationv1.Settings{
		AutoApprove:           c.AutoApprove,
		ApprovalTime:          c.ApprovalTime,
		NotificationTime:      c.NotificationTime,
		Timezone:              c.Timezone,
		AllowedDomains:        c.AllowedDomains,
		FailureAlertThreshold: c.FailureAlertThreshold,
		RetentionDays:         c.RetentionDays,
		LeapDay:               c.LeapDay.Value,
		Language:              draft.GetLanguage(),
		SubjectTemplate:       draft.GetSubjectTemplate(),
		BodyTemplate:          draft.GetBodyTemplate(),
	}, c.Clear...)
}

type mailEnableCommand struct{ settingsUpdateFlags }

func (c *mailEnableCommand) Run(ctx context.Context, server *remote.Server) error {
	return c.update(ctx, server, &notificationv1.Settings{Enabled: new(true)})
}

type mailDisableCommand struct{ settingsUpdateFlags }

func (c *mailDisableCommand) Run(ctx context.Context, server *remote.Server) error {
	return c.update(ctx, server, &notificationv1.Settings{Enabled: new(false)})
}

// update changes the fields that are set, and those that are cleared.
func (v settingsUpdateFlags) update(ctx context.Context, server *remote.Server, settings *notificationv1.Settings, cleared ...string) error {
	mask := &fieldmaskpb.FieldMask{Paths: list.Map(cleared, strings.NewReplacer("-", "_").Replace)}
	for field := range settings.ProtoReflect().Range {
		mask.Paths = append(mask.Paths, string(field.Name()))
	}

	if mask.Normalize(); len(mask.GetPaths()) == 0 {
		return errors.New("give at least one flag that changes the settings (see --help)")
	}

	response, err := remote.Call(ctx, server, server.Notification.UpdateSettings,
		&notificationv1.UpdateSettingsRequest{Settings: settings, UpdateMask: mask, Etag: v.Etag, ValidateOnly: v.DryRun})
	if err != nil {
		return err
	}

	server.NoteDryRun(v.DryRun)

	return server.Show(response, settingsDetails(response.GetSettings()))
}
