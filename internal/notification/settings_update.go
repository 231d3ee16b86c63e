package notification

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/mailsettings"
	"github.com/dakik-dev/dakik/ent/schema"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/fieldmask"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/mail"
	"github.com/dakik-dev/dakik/internal/notification/render"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/schedule"
)

const (
	defaultApprovalTime     = "09:00"
	defaultNotificationTime = "10:00"
	defaultAlertThreshold   = 5
	defaultRetentionDays    = 62

	settingsResource = "notification-settings"
)

var updatableSettings = []string{
	"enabled", "auto_approve", "approval_time", "notification_time", "timezone", "allowed_domains", "language",
	"subject_template", "body_template", "failure_alert_threshold", "retention_days", "leap_day",
}

// errValidateOnly rolls back a change that has passed every check, of which some are made as it is written.
var errValidateOnly = errors.New("the request is valid")

// UpdateSettings changes the settings.
func (s *Service) UpdateSettings(
	ctx context.Context, request *notificationv1.UpdateSettingsRequest,
) (*notificationv1.UpdateSettingsResponse, error) {
	response := &notificationv1.UpdateSettingsResponse{}

	err := s.withSettingsLocked(ctx, func(tx *postgres.Tx, old settings) error {
		before := encodeSettings(old.MailSettings)

		etag := cmp.Or(request.GetEtag(), request.GetSettings().GetEtag())
		if err := apierror.IfStale(etag, before.GetEtag(), "the settings have changed since they were read; read them again"); err != nil {
			return err
		}

		merged := encodeSettings(old.MailSettings)
		if err := fieldmask.Merge(merged, request.GetSettings(), request.GetUpdateMask(), updatableSettings); err != nil {
			return err
		}

		row, err := saveSettings(ctx, tx, old, merged)
		if err != nil {
			return apierror.Under("settings", err)
		}

		// Other changes go through, so that a replica without the flags can still switch auto-approve off.
		if row.Enabled && (!old.Enabled || len(row.AllowedDomains) == 0) {
			if err := s.requirePrerequisites(ctx, tx.Client, row); err != nil {
				return err
			}
		}

		if response.Settings = encodeSettings(row); request.GetValidateOnly() {
			response.Settings.Etag = before.GetEtag()

			return errValidateOnly
		}

		if row.AutoApprove != old.AutoApprove {
			news := column.News{AutoApprove: &column.Switch{On: row.AutoApprove, By: audit.ActorName(ctx)}}
			if err := queueNotices(ctx, tx, news, old.now); err != nil {
				return err
			}
		}

		tx.Notify(tickTopic)
		tx.Notify(noticeTopic)

		return audit.Record(ctx, tx, old.now, "UpdateSettings",
			audit.Change{Resource: settingsResource, Before: before, After: response.GetSettings()})
	})
	if errors.Is(err, errValidateOnly) {
		return response, nil
	}

	return response, err
}

func saveSettings(ctx context.Context, tx *postgres.Tx, old settings, wanted *notificationv1.Settings) (*ent.MailSettings, error) {
	if err := apierror.Validate(wanted); err != nil {
		return nil, err
	}

	approval, approvalErr := decodeTimeOfDay("approval_time", cmp.Or(wanted.GetApprovalTime(), defaultApprovalTime))
	notification, notificationErr := decodeTimeOfDay("notification_time", cmp.Or(wanted.GetNotificationTime(), defaultNotificationTime))
	domains, domainsErr := decodeDomains(wanted.GetAllowedDomains())

	zone, zoneErr := schedule.LoadZone(mail.TrimBlanks(wanted.GetTimezone()))
	if zoneErr != nil {
		zoneErr = apierror.Invalid("timezone", "%v", zoneErr)
	}

	language := cmp.Or(languages.Decode(wanted.GetLanguage()), mailsettings.LanguageTurkish)
	_, greetingErr := render.ParseGreeting(
		column.Greeting{Language: string(language), Subject: wanted.GetSubjectTemplate(), Body: wanted.GetBodyTemplate()})

	if err := cmp.Or(approvalErr, notificationErr, zoneErr, domainsErr, greetingErr); err != nil {
		return nil, err
	}

	row, err := tx.MailSettings.UpdateOneID(old.ID).
		SetEnabled(wanted.GetEnabled()).SetAutoApprove(wanted.GetAutoApprove()).
		SetApprovalTime(approval).SetNotificationTime(notification).SetTimezone(zone.String()).
		SetAllowedDomains(domains).
		SetLanguage(language).SetSubjectTemplate(wanted.GetSubjectTemplate()).SetBodyTemplate(wanted.GetBodyTemplate()).
		SetFailureAlertThreshold(cmp.Or(wanted.GetFailureAlertThreshold(), defaultAlertThreshold)).
		SetRetentionDays(cmp.Or(wanted.GetRetentionDays(), defaultRetentionDays)).
		SetLeapDay(cmp.Or(leapDays.Decode(wanted.GetLeapDay()), mailsettings.LeapDayFebruary28)).
		AddVersion(1).SetUpdatedAt(old.now).
		Save(ctx)
	if errors.Is(err, schema.ErrTimesOutOfOrder) {
		return nil, apierror.Field(apiv1.ErrorReason_ERROR_REASON_TIMES_OUT_OF_ORDER, "notification_time",
			"%s is not after approval_time, which is %s", notification, approval)
	}

	return row, err
}

// decodeTimeOfDay also takes 9:00, and 09.00 as Turkish writes it.
func decodeTimeOfDay(field, text string) (string, error) {
	for _, layout := range []string{timeOfDayLayout, "15.04"} {
		if parsed, err := time.Parse(layout, mail.TrimBlanks(text)); err == nil {
			return parsed.Format(timeOfDayLayout), nil
		}
	}

	return "", apierror.Invalid(field, "%q is not a time of day from 00:00 to 23:59, as in 09:00", text)
}

func decodeDomains(texts []string) ([]string, error) {
	domains := []string{}

	for i, text := range texts {
		domain, err := mail.NormalizeAllowedDomain(text)
		if err != nil {
			return nil, apierror.Invalid(fmt.Sprintf("allowed_domains[%d]", i),
				"%q is not one domain, as in example.org, or its subdomains, as in *.example.org", text)
		}

		if !slices.Contains(domains, domain) {
			domains = append(domains, domain)
		}
	}

	return domains, nil
}
