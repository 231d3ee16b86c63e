package notification

import (
	"context"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/day"
	"github.com/dakik-dev/dakik/ent/recipient"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/notification/exclusion"
	"github.com/dakik-dev/dakik/internal/notification/stage"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/schedule"
)

// applyEffects does to the days what a change of the settings implies, and says in the response what that is.
func (s *Service) applyEffects(
	ctx context.Context, tx *postgres.Tx, old settings, row *ent.MailSettings, excludeOverdue bool,
	response *notificationv1.UpdateSettingsResponse,
) (err error) {
	// The kill switch has nothing to report, and must not wait for anything.
	if !row.Enabled && row.Timezone == old.Timezone {
		return nil
	}

	changed := settings{MailSettings: row, now: old.now, doubt: old.doubt}
	if changed.zone, err = schedule.LoadZone(row.Timezone); err != nil {
		return err
	}

	if err := s.compareDays(ctx, tx.Client, old, changed, response); err != nil {
		return err
	}

	switch {
	case row.Enabled && !old.Enabled:
		if excludeOverdue {
			overdue := recipient.HasDayWith(day.DateLT(changed.today()), day.StatusIn(day.StatusApproved, day.StatusSent))

			if _, err := excludePending(ctx, tx, overdue, exclusion.Overdue); err != nil {
				return err
			}
		}

		_, err = recordPastDays(ctx, tx, changed, because(day.CancelReasonSwitchedOff))
	case row.Enabled && !changed.today().Equal(old.today()):
		// The midnight rule would put these down to an outage.
		if row.AutoApprove {
			if err := cancelPassed(ctx, tx, changed, day.CancelReasonZoneChanged, day.DateGTE(old.today()), wouldApproveItself()); err != nil {
				return err
			}
		}

		var skipped []time.Time

		skipped, err = recordPastDays(ctx, tx, changed, because(day.CancelReasonZoneChanged))
		response.LostDates = slices.Sorted(slices.Values(append(response.LostDates, list.Map(skipped, formatDate)...)))
	}

	return err
}

// compareDays finds the days that the change loses, and the people whom it mails at once.
func (s *Service) compareDays(ctx context.Context, client *ent.Client, old, changed settings, response *notificationv1.UpdateSettingsResponse) error {
	open := day.And(day.StatusNEQ(day.StatusCancelled), day.HasRecipientsWith(recipient.StatusEQ(recipient.StatusPending)))

	rows, err := client.Day.Query().Where(open).Order(day.ByDate()).All(ctx)
	if err != nil || len(rows) == 0 {
		return err
	}

	counted, err := countRecipients(ctx, client, rows...)

	for _, row := range rows {
		before, after := encodeDay(old, row, counted[row.ID], false), encodeDay(changed, row, counted[row.ID], false)

		switch {
		case after.GetStage() == notificationv1.RunStage_RUN_STAGE_MISSED && !before.GetPassed():
			response.LostDates = append(response.LostDates, after.GetDate())
		case after.GetPassed() && after.GetApprovedAt() != nil && changed.Enabled && !old.Enabled:
			response.OverdueCount += after.GetCounts().GetPending()
		case stage.GoesNow(after) && !stage.GoesNow(before):
			response.DueCount += after.GetCounts().GetPending()
		}
	}

	return err
}
