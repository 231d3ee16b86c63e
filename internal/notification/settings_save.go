package notification

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/mailsettings"
	"github.com/dakik-dev/dakik/ent/schema"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/mail"
	"github.com/dakik-dev/dakik/internal/notification/person"
	"github.com/dakik-dev/dakik/internal/notification/render"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/schedule"
)

const (
	defaultApprovalTime     = "09:00"
	defaultNotificationTime = "10:00"
	defaultAlertThreshold   = 5
	defaultRetentionDays    = 62
)

// saveSettings checks the wanted settings, and stores them with their defaults.
func saveSettings(ctx context.Context, tx *postgres.Tx, old settings, wanted *notificationv1.Settings) (*ent.MailSettings, error) {
	if err := apierror.Validate(wanted); err != nil {
		return nil, err
	}

	approval, approvalErr := decodeTimeOfDay("approval_time", cmp.Or(wanted.GetApprovalTime(), defaultApprovalTime))
	notification, notificationErr := decodeTimeOfDay("notification_time", cmp.Or(wanted.GetNotificationTime(), defaultNotificationTime))
	domains, domainsErr := decodeDomains(wanted.GetAllowedDomains())

	zone, zoneErr := schedule.LoadZone(mail.TrimBlanks(wanted.GetTimezone()))
	if zoneErr != nil {
		zoneErr = apierror.Invalid("timezone", "%v", zoneErr).Because(apiv1.ErrorCause_ERROR_CAUSE_NOT_A_ZONE, "text", wanted.GetTimezone())
	}

	reminder, reminderErr := decodeReminderTime(wanted.GetReminderTime(), approval)
	holidays, holidaysErr := decodeHolidays(wanted.GetHolidays())
	replyTo, replyToErr := decodeReplyTo(wanted.GetReplyTo())

	if err := cmp.Or(approvalErr, notificationErr, zoneErr, domainsErr, reminderErr, holidaysErr, replyToErr); err != nil {
		return nil, err
	}

	row, err := tx.MailSettings.UpdateOneID(old.ID).
		SetEnabled(wanted.GetEnabled()).SetAutoApprove(wanted.GetAutoApprove()).
		SetApprovalTime(approval).SetNotificationTime(notification).SetTimezone(zone.String()).
		SetAllowedDomains(domains).
		SetWorkingDays(decodeWorkingDays(wanted.GetWorkingDays())).SetHolidays(holidays).SetReminderTime(reminder).
		SetSenderName(mail.OneLine(wanted.GetSenderName(), person.MaxFieldLength)).SetReplyTo(replyTo).
		SetBodyFormat(cmp.Or(bodyFormats.Decode(wanted.GetBodyFormat()), mailsettings.BodyFormatPlain)).
		SetLanguage(cmp.Or(languages.Decode(wanted.GetLanguage()), mailsettings.LanguageTurkish)).
		SetSubjectTemplate(wanted.GetSubjectTemplate()).SetBodyTemplate(wanted.GetBodyTemplate()).
		SetFailureAlertThreshold(cmp.Or(wanted.GetFailureAlertThreshold(), defaultAlertThreshold)).
		SetRetentionDays(cmp.Or(wanted.GetRetentionDays(), defaultRetentionDays)).
		SetLeapDay(cmp.Or(leapDays.Decode(wanted.GetLeapDay()), mailsettings.LeapDayFebruary28)).
		AddVersion(1).SetUpdatedAt(old.now).
		Save(ctx)
	if errors.Is(err, schema.ErrTimesOutOfOrder) {
		return nil, apierror.Field(apiv1.ErrorReason_ERROR_REASON_TIMES_OUT_OF_ORDER, "notification_time",
			"%s is not after approval_time, which is %s", notification, approval)
	}

	// A long greeting takes a while to check, which the kill switch must not wait for.
	if err != nil || reflect.DeepEqual(settings{MailSettings: row}.greeting(), old.greeting()) {
		return row, err
	}

	if err := render.CheckMergeFields(old.greeting(), settings{MailSettings: row}.greeting()); err != nil {
		return nil, err
	}

	return row, checkGreeting(ctx, tx.Client, row)
}

// decodeTimeOfDay also takes 9:00, and 09.00 as Turkish writes it.
func decodeTimeOfDay(field, text string) (string, error) {
	for _, layout := range []string{timeOfDayLayout, "15.04"} {
		if parsed, err := time.Parse(layout, mail.TrimBlanks(text)); err == nil {
			return parsed.Format(timeOfDayLayout), nil
		}
	}

	return "", apierror.Invalid(field, "%q is not a time of day from 00:00 to 23:59, as in 09:00", text).
		Because(apiv1.ErrorCause_ERROR_CAUSE_NOT_A_TIME)
}

func decodeDomains(texts []string) ([]string, error) {
	domains := []string{}

	for i, text := range texts {
		domain, err := mail.NormalizeAllowedDomain(text)
		if errors.Is(err, mail.ErrDotlessI) {
			return nil, apierror.Invalid(fmt.Sprintf("allowed_domains[%d]", i), "%q %v", text, err).Because(apiv1.ErrorCause_ERROR_CAUSE_DOTLESS_I)
		} else if err != nil {
			return nil, apierror.Invalid(fmt.Sprintf("allowed_domains[%d]", i),
				"%q is not one domain, as in example.org, or its subdomains, as in *.example.org", text).
				Because(apiv1.ErrorCause_ERROR_CAUSE_NOT_A_DOMAIN, "text", text)
		}

		if !slices.Contains(domains, domain) {
			domains = append(domains, domain)
		}
	}

	return domains, nil
}

func decodeReminderTime(text, approval string) (string, error) {
	if mail.TrimBlanks(text) == "" {
		return "", nil
	}

	reminder, err := decodeTimeOfDay("reminder_time", text)
	if err == nil && reminder <= approval {
		return "", apierror.Field(apiv1.ErrorReason_ERROR_REASON_TIMES_OUT_OF_ORDER, "reminder_time",
			"%s is not after approval_time, which is %s", reminder, approval)
	}

	return reminder, err
}

func decodeWorkingDays(wanted []notificationv1.Weekday) []int {
	days := make([]int, len(wanted))
	for i, day := range wanted {
		days[i] = int(day)
	}

	slices.Sort(days)

	return slices.Compact(days)
}

func decodeHolidays(texts []string) ([]string, error) {
	holidays := make([]string, len(texts))

	for i, text := range texts {
		date, err := parseDate(fmt.Sprintf("holidays[%d]", i), text)
		if err != nil {
			return nil, err
		}

		holidays[i] = formatDate(date)
	}

	slices.Sort(holidays)

	return slices.Compact(holidays), nil
}

func decodeReplyTo(text string) (string, error) {
	address, err := mail.NormalizeAddress(text)
	if err != nil && !errors.Is(err, mail.ErrNoAddress) {
		return "", mail.AddressError("reply_to", err)
	}

	return address, nil
}
