package notification

import (
	"cmp"
	"context"
	"errors"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/fieldmask"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/postgres"
)

const settingsResource = "notification-settings"

var updatableSettings = []string{
	"enabled", "auto_approve", "approval_time", "notification_time", "timezone", "allowed_domains", "language",
	"subject_template", "body_template", "failure_alert_threshold", "retention_days", "leap_day",
	"working_days", "holidays", "reminder_time", "body_format", "sender_name", "reply_to",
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
