package notification

import (
	"context"
	"time"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/day"
	"github.com/dakik-dev/dakik/ent/failingduty"
	"github.com/dakik-dev/dakik/ent/predicate"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/notification/render"
	"github.com/dakik-dev/dakik/internal/notification/store"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// maxLostDays bounds the records that one long pause leaves.
const maxLostDays = 62

// pauseReasons say that Dakik did nothing on a day.
var pauseReasons = []day.CancelReason{
	day.CancelReasonNotRunning, day.CancelReasonPreparationFailed, day.CancelReasonSwitchedOff, day.CancelReasonZoneChanged,
}

// recordLostDays is the part of the duty "prepare" that gives a record to the days which passed without one. It is not
// a duty of its own, since it must read that duty's failures before a success deletes them.
func (s *Service) recordLostDays(ctx context.Context, seen settings) error {
	if seen.RecordedThrough != nil && seen.RecordedThrough.Equal(seen.yesterday()) {
		return nil
	}

	return s.withSettingsLocked(ctx, func(tx *postgres.Tx, current settings) error {
		failing, err := tx.FailingDuty.Query().Where(failingduty.Duty(prepareDuty)).Only(ctx)
		if err = ent.MaskNotFound(err); err != nil || !current.Enabled {
			return err
		}

		// The approval mail that follows gives these days' reasons too.
		if err := cancelPastDays(ctx, tx, current); err != nil {
			return err
		}

		_, err = recordPastDays(ctx, tx, current, func(date time.Time) day.CancelReason {
			if failing != nil && !date.Before(current.dateOf(failing.FirstFailedAt)) && !date.After(current.dateOf(failing.LastFailedAt)) {
				return day.CancelReasonPreparationFailed
			}

			return day.CancelReasonNotRunning
		})

		return err
	})
}

func because(reason day.CancelReason) func(time.Time) day.CancelReason {
	return func(time.Time) day.CancelReason { return reason }
}

// recordPastDays gives a cancelled record to each day without one that has passed since the last call, and returns
// their dates. The first call only notes the date. The transaction must have store.DecisionLock.
func recordPastDays(
	ctx context.Context, tx *postgres.Tx, current settings, reason func(time.Time) day.CancelReason,
) (recorded []time.Time, err error) {
	// A day that is being prepared may be one of these, and waiting for its mail would hold up the kill switch.
	if locked, err := tx.TryLock(ctx, store.PreparationLock); err != nil || !locked {
		return nil, err
	}

	// The clock or the zone has been put back, so these have not passed after all.
	if _, err := tx.Day.Delete().Where(day.DateGTE(current.today()), day.CancelReasonIn(pauseReasons...), day.Not(day.HasRecipients())).Exec(ctx); err != nil {
		return nil, err
	}

	for date := current.today().AddDate(0, 0, -maxLostDays); date.Before(current.today()); date = date.AddDate(0, 0, 1) {
		if current.RecordedThrough == nil || !date.After(*current.RecordedThrough) {
			continue
		}

		created, err := recordPastDay(ctx, tx, current, date, reason(date))
		if err != nil {
			return nil, err
		}

		if created {
			recorded = append(recorded, date)
		}
	}

	return recorded, tx.MailSettings.UpdateOneID(current.ID).SetRecordedThrough(current.yesterday()).Exec(ctx)
}

func recordPastDay(ctx context.Context, tx *postgres.Tx, current settings, date time.Time, reason day.CancelReason) (bool, error) {
	if exists, err := tx.Day.Query().Where(day.Date(date)).Exist(ctx); err != nil || exists {
		return false, err
	}

	create := tx.Day.Create().SetDate(date).SetStatus(day.StatusCancelled).SetCancelReason(reason).
		SetCreatedAt(current.now).SetDecidedAt(current.now)
	if reason == day.CancelReasonWrittenOff {
		create.SetDecidedBy(audit.ActorName(ctx))
	}

	return true, create.Exec(ctx)
}

// troubleSinceLastMail returns the past days that no approval mail has mentioned: those that were lost, and those that
// were approved ahead and did not go on their day. A day's own mail goes before it is lost.
func (s *Service) troubleSinceLastMail(ctx context.Context, client *ent.Client, current settings) (trouble render.Trouble, err error) {
	var since time.Time

	last, err := client.Day.Query().Where(day.DateLT(current.today()), day.AnnouncedAtNotNil()).Order(ent.Desc(day.FieldDate)).First(ctx)
	if err == nil {
		since = last.Date
	} else if !ent.IsNotFound(err) {
		return trouble, err
	}

	runs, err := s.queryRuns(ctx, client, current, day.DateGTE(since), day.DateLT(current.today()))
	if err != nil {
		return trouble, err
	}

	trouble.Lost = list.Filter(runs, hasStage(notificationv1.RunStage_RUN_STAGE_MISSED))
	late, err := s.queryRuns(ctx, client, current, unannouncedApproved(current))
	trouble.Late = list.Filter(late, func(run *notificationv1.Run) bool { return run.GetCounts().GetPending() > 0 })

	return trouble, err
}

// unannouncedApproved are the days that were approved ahead, and passed without their own mail to the approvers.
func unannouncedApproved(current settings) predicate.Day {
	return day.And(day.DateLT(current.today()), day.StatusEQ(day.StatusApproved), day.AnnouncedAtIsNil(), day.PurgedAtIsNil())
}

func hasStage(wanted notificationv1.RunStage) func(*notificationv1.Run) bool {
	return func(run *notificationv1.Run) bool { return run.GetStage() == wanted }
}
