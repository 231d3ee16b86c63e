package notification

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"google.golang.org/protobuf/proto"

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

		merged := encodeSettings(old.MailSettings)
		if err := fieldmask.Merge(merged, request.GetSettings(), request.GetUpdateMask(), updatableSettings); err != nil {
			return err
		}

		if err := checkEtag(request, before); err != nil {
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

		if err := s.applyEffects(ctx, tx, old, row, request.GetExcludeOverdue(), response); err != nil {
			return err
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

// checkEtag lets the kill switch through, since whoever reaches for it means it whatever else has changed.
func checkEtag(request *notificationv1.UpdateSettingsRequest, stored *notificationv1.Settings) error {
	wanted, paths := request.GetSettings(), request.GetUpdateMask().GetPaths()

	onlySwitchesOff := slices.Equal(paths, []string{"enabled"}) && !wanted.GetEnabled() ||
		len(paths) == 0 && proto.Equal(wanted, &notificationv1.Settings{Enabled: new(false), Etag: wanted.GetEtag()})
	if onlySwitchesOff {
		return nil
	}

	return apierror.IfStale(cmp.Or(request.GetEtag(), wanted.GetEtag()), stored.GetEtag(),
		"the settings have changed since they were read; read them again")
}
