package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/list"
)

const mailDryRunText = "yes: mails are written to files, and NOT SENT"

var remedies = map[notificationv1.Prerequisite]string{
	notificationv1.Prerequisite_PREREQUISITE_APPROVER:       "an approver (dakik notification approver add)",
	notificationv1.Prerequisite_PREREQUISITE_ALLOWED_DOMAIN: "an allowed domain (dakik notification set --allowed-domains)",
	notificationv1.Prerequisite_PREREQUISITE_MAIL_SERVER:    "a mail server (dakik serve --smtp-url or --mail-dry-run)",
	notificationv1.Prerequisite_PREREQUISITE_STAFF_SOURCE:   "a staff source (dakik notification roster import, or dakik serve --staff-url)",
}

type mailSettingsCommand struct{}

func (*mailSettingsCommand) Run(ctx context.Context, server *remote) error {
	response, err := call(ctx, server, server.Notification.GetSettings, &notificationv1.GetSettingsRequest{})
	if err != nil {
		return err
	}

	readiness := response.GetReadiness()

	missing := list.Map(readiness.GetMissing(), func(lacked notificationv1.Prerequisite) string {
		return cmp.Or(remedies[lacked], word(lacked))
	})

	return server.show(response, slices.Concat(
		details(table{{"Today", readiness.GetToday()}, {"Dry run", when(readiness.GetDryRun(), mailDryRunText)}}),
		linesUnder("Missing", strings.Join(missing, "\n")),
		settingsDetails(response.GetSettings()),
		failingDutyRows(response.GetFailingDuties()),
	))
}

func settingsDetails(settings *notificationv1.Settings) table {
	return slices.Concat(
		details(table{
			{"Enabled", cmp.Or(when(settings.GetEnabled(), "yes"), "NO: the daily mail is off, so only test mails go out")},
			{"Auto-approve", cmp.Or(when(settings.GetAutoApprove(), "ON: each day's mails go out without anybody's approval"), "off")},
			{"Approval time", settings.GetApprovalTime()},
			{"Notification time", settings.GetNotificationTime()},
			{"Time zone", settings.GetTimezone()},
			{"Allowed domains", cmp.Or(strings.Join(settings.GetAllowedDomains(), ","), "none")},
			{"Language", word(settings.GetLanguage())},
			{"Failures to alert", numberText(settings.GetFailureAlertThreshold())},
			{"Retention", fmt.Sprintf("%d days", settings.GetRetentionDays())},
			{"Leap day", word(settings.GetLeapDay())},
			{"Updated", timeText(settings.GetUpdatedAt())},
			{"Etag", settings.GetEtag()},
		}),
		linesUnder("Subject", cmp.Or(settings.GetSubjectTemplate(), "built in")),
		linesUnder("Body", cmp.Or(settings.GetBodyTemplate(), "built in")),
	)
}

// linesUnder is details for one value of several lines.
func linesUnder(label, text string) (rows table) {
	for line := range strings.Lines(text) {
		rows = append(rows, []string{when(len(rows) == 0, label+":"), strings.TrimRight(line, "\r\n")})
	}

	return rows
}

// failingDutyRows are a table of their own, if any duty is failing.
func failingDutyRows(duties []*notificationv1.FailingDuty) table {
	if len(duties) == 0 {
		return nil
	}

	return append(table{nil, {"FAILING MAIL DUTY", "FAILURES", "SINCE", "ALERT QUEUED", "LAST ERROR"}},
		list.Map(duties, func(duty *notificationv1.FailingDuty) []string {
			return []string{
				duty.GetDuty(), numberText(duty.GetFailures()), timeText(duty.GetFirstFailedAt()),
				cell(timeText(duty.GetAlertedAt())), duty.GetLastError(),
			}
		})...)
}
