package notificationcmd

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/cli/format"
	"github.com/dakik-dev/dakik/internal/cli/output"
	"github.com/dakik-dev/dakik/internal/cli/remote"
	"github.com/dakik-dev/dakik/internal/list"
)

const mailDryRunText = "yes: mails are written to files, and NOT SENT"

var prerequisiteHints = map[notificationv1.Prerequisite]string{
	notificationv1.Prerequisite_PREREQUISITE_APPROVER:       "an approver (dakik notification approver add)",
	notificationv1.Prerequisite_PREREQUISITE_ALLOWED_DOMAIN: "an allowed domain (dakik notification set --allowed-domains)",
	notificationv1.Prerequisite_PREREQUISITE_MAIL_SERVER:    "a mail server (dakik serve --smtp-url or --mail-dry-run)",
	notificationv1.Prerequisite_PREREQUISITE_STAFF_SOURCE:   "a staff source (dakik notification roster import, or dakik serve --staff-url)",
}

type mailSettingsCommand struct{}

func (*mailSettingsCommand) Run(ctx context.Context, server *remote.Server) error {
	response, err := remote.Call(ctx, server, server.Notification.GetSettings, &notificationv1.GetSettingsRequest{})
	if err != nil {
		return err
	}

	readiness := response.GetReadiness()

	missing := list.Map(readiness.GetMissing(), func(prerequisite notificationv1.Prerequisite) string {
		return cmp.Or(prerequisiteHints[prerequisite], format.Enum(prerequisite))
	})

	return server.Show(response, slices.Concat(
		output.Details(output.Table{
			{"Today", readiness.GetToday()},
			{"Dry run", format.If(readiness.GetDryRun(), mailDryRunText)},
			{"Opt-out links", cmp.Or(format.If(readiness.GetOptOutLinks(), "yes"), "none: they need dakik serve --public-url")},
		}),
		multilineDetails("Missing", strings.Join(missing, "\n")),
		settingsDetails(response.GetSettings()),
		FailingDutyRows(response.GetFailingDuties()),
	))
}

func settingsDetails(settings *notificationv1.Settings) output.Table {
	return slices.Concat(
		output.Details(output.Table{
			{"Enabled", cmp.Or(format.If(settings.GetEnabled(), "yes"), "NO: the daily mail is off, so only test mails go out")},
			{"Auto-approve", cmp.Or(format.If(settings.GetAutoApprove(), "ON: each day's mails go out without anybody's approval"), "off")},
			{"Approval time", settings.GetApprovalTime()},
			{"Notification time", settings.GetNotificationTime()},
			{"Reminder time", cmp.Or(settings.GetReminderTime(), "none")},
			{"Time zone", settings.GetTimezone()},
			{"Working days", cmp.Or(weekdays(settings.GetWorkingDays()).String(), "every day")},
			{"Holidays", cmp.Or(holidays(settings.GetHolidays()).String(), "none")},
			{"Allowed domains", cmp.Or(strings.Join(settings.GetAllowedDomains(), ","), "none")},
			{"Language", format.Enum(settings.GetLanguage())},
			{"Failures to alert", format.Int(settings.GetFailureAlertThreshold())},
			{"Retention", fmt.Sprintf("%d days", settings.GetRetentionDays())},
			{"Leap day", format.Enum(settings.GetLeapDay())},
			{"Updated", format.Time(settings.GetUpdatedAt())},
			{"Etag", settings.GetEtag()},
			{"Sender name", settings.GetSenderName()},
			{"Reply to", settings.GetReplyTo()},
			{"Body format", format.Enum(settings.GetBodyFormat())},
		}),
		multilineDetails("Subject", cmp.Or(settings.GetSubjectTemplate(), "built in")),
		multilineDetails("Body", cmp.Or(settings.GetBodyTemplate(), "built in")),
	)
}

// FailingDutyRows are a table of their own, if any duty is failing.
func FailingDutyRows(duties []*notificationv1.FailingDuty) output.Table {
	return section("FAILING MAIL DUTY,FAILURES,SINCE,ALERT QUEUED,LAST ERROR",
		list.Map(duties, func(duty *notificationv1.FailingDuty) []string {
			return []string{
				duty.GetDuty(), format.Int(duty.GetFailures()), format.Time(duty.GetFirstFailedAt()),
				format.OrDash(format.Time(duty.GetAlertedAt())), duty.GetLastError(),
			}
		}))
}
