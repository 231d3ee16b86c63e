package notificationcmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/cli/arg"
	"github.com/dakik-dev/dakik/internal/cli/format"
	"github.com/dakik-dev/dakik/internal/cli/output"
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
	ReminderTime          string   `placeholder:"HH:MM" help:"When the approvers are reminded of days that still wait. Default: never."`
	Timezone              string   `placeholder:"ZONE" help:"The zone of the times and of every date, as in Europe/Istanbul. Default: UTC."`
	AllowedDomains        []string `placeholder:"DOMAIN" help:"All the domains that may be mailed; *.example.org stands for its subdomains."`
	FailureAlertThreshold *int32   `placeholder:"NUMBER" help:"After how many failures in a row the approvers are told. Default: 5."`
	RetentionDays         *int32   `placeholder:"NUMBER" help:"How long a day's people are kept. The default, 62, is also the most."`

	WorkingDays weekdays `placeholder:"DAYS" help:"When the approvers work, as in mon-fri or mon,tue,thu. The last working day asks for the days until the next. Default: every day."`
	Holidays    holidays `placeholder:"DATES" help:"All the dates on which they do not, as in 2027-03-09..2027-03-11,2027-04-23."`

	LeapDay arg.Enum[notificationv1.LeapDay] `placeholder:"DAY" help:"Where the roster's 29 February falls in other years: february-28 (default) or march-1."`

	greetingFlags

	Clear []string `placeholder:"FIELD" enum:"approval-time, notification-time, reminder-time, timezone, working-days, holidays, allowed-domains, failure-alert-threshold, retention-days, leap-day, language, subject-template, body-template, body-format, sender-name, reply-to" help:"Settings to put back to their defaults, before other flags apply: ${enum}."`

	ConfirmLostDays bool `help:"Change the time zone even if that ends a day which is not approved, whose mails are then lost."`

	settingsUpdateFlags
}

func (*mailSetCommand) Help() string {
	return `Whatever is not named stays as it is. For example:

    dakik notification set --notification-time 09:30 --body-template greeting.txt --clear subject-template
    dakik notification set --working-days mon-fri --holidays 2027-04-23,2027-05-16..2027-05-19`
}

func (c *mailSetCommand) Run(ctx context.Context, server *remote.Server) error {
	draft, err := c.draft(server.In)
	if err != nil {
		return err
	}

	request := c.request(&notificationv1.Settings{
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
		BodyFormat:            draft.GetBodyFormat(),
		SenderName:            draft.GetSenderName(),
		ReplyTo:               draft.GetReplyTo(),
		ReminderTime:          c.ReminderTime,
		WorkingDays:           c.WorkingDays,
		Holidays:              c.Holidays,
	}, c.Clear...)

	paths := request.GetUpdateMask().GetPaths()
	if len(paths) == 0 {
		return errors.New("give at least one flag that changes the settings (see --help)")
	}

	if slices.Contains(paths, "timezone") && !c.ConfirmLostDays && !c.DryRun {
		effects, err := tryUpdate(ctx, server, request)
		if err != nil {
			return err
		}

		if lost := effects.GetLostDates(); len(lost) > 0 {
			return fmt.Errorf("nothing was changed: in that time zone %s would be over without approval, and nobody would be mailed for it; "+
				"approve it first, or add --confirm-lost-days", strings.Join(lost, " and "))
		}
	}

	return update(ctx, server, request)
}

type mailEnableCommand struct {
	Overdue *string `placeholder:"ACTION" enum:"send,exclude" help:"What to do with people who are still pending on approved days that have passed: send or exclude."`

	settingsUpdateFlags
}

func (c *mailEnableCommand) Run(ctx context.Context, server *remote.Server) error {
	request := c.request(&notificationv1.Settings{Enabled: new(true)})
	request.ExcludeOverdue = c.Overdue != nil && *c.Overdue == "exclude"

	if c.Overdue == nil {
		effects, err := tryUpdate(ctx, server, request)
		if err != nil {
			return err
		}

		if overdue := effects.GetOverdueCount(); overdue > 0 {
			return fmt.Errorf("the daily mail stays off: approved days have passed with greetings unsent (%d); "+
				"add --overdue send to mail them late, or --overdue exclude to leave them out", overdue)
		}
	}

	return update(ctx, server, request)
}

type mailDisableCommand struct{ settingsUpdateFlags }

func (c *mailDisableCommand) Run(ctx context.Context, server *remote.Server) error {
	return update(ctx, server, c.request(&notificationv1.Settings{Enabled: new(false)}))
}

// request changes the fields that are set, and those that are cleared.
func (v settingsUpdateFlags) request(settings *notificationv1.Settings, cleared ...string) *notificationv1.UpdateSettingsRequest {
	mask := &fieldmaskpb.FieldMask{Paths: list.Map(cleared, strings.NewReplacer("-", "_").Replace)}
	for field := range settings.ProtoReflect().Range {
		mask.Paths = append(mask.Paths, string(field.Name()))
	}

	mask.Normalize()

	return &notificationv1.UpdateSettingsRequest{Settings: settings, UpdateMask: mask, Etag: v.Etag, ValidateOnly: v.DryRun}
}

// tryUpdate asks what a request would do.
func tryUpdate(ctx context.Context, server *remote.Server, request *notificationv1.UpdateSettingsRequest) (*notificationv1.UpdateSettingsResponse, error) {
	trial := proto.CloneOf(request)
	trial.ValidateOnly = true

	return remote.Call(ctx, server, server.Notification.UpdateSettings, trial)
}

func update(ctx context.Context, server *remote.Server, request *notificationv1.UpdateSettingsRequest) error {
	response, err := remote.Call(ctx, server, server.Notification.UpdateSettings, request)
	if err != nil {
		return err
	}

	server.NoteDryRun(request.GetValidateOnly())

	overdue := cmp.Or(format.If(request.GetExcludeOverdue(), "Overdue people excluded"), "Overdue people mailed late")

	return server.Show(response, append(settingsDetails(response.GetSettings()), output.Details(output.Table{
		{"DAYS LOST", strings.Join(response.GetLostDates(), ",")},
		{overdue, nonZero(response.GetOverdueCount())},
		{"People mailed at once", nonZero(response.GetDueCount())},
	})...))
}
