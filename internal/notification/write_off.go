package notification

import (
	"context"

	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/day"
	"github.com/dakik-dev/dakik/ent/notice"
	"github.com/dakik-dev/dakik/ent/predicate"
	"github.com/dakik-dev/dakik/ent/recipient"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/postgres"
)

const writeOffReply = "the database went back in time, and this may have been sent in the time that it lost"

// WrittenOff is what WriteOff did.
type WrittenOff struct {
	SwitchedOff bool
	// People were still to be mailed, and are now unknown.
	People int
	// CancelledToday says that today may have been approved and sent, and now cannot be.
	CancelledToday bool
}

// WriteOff is for a database that has gone back in time, while no replica serves it. It switches the daily mail off,
// and ensures that no mail which may have gone since the backup goes by itself once that is switched on again.
func (s *Service) WriteOff(ctx context.Context) (done WrittenOff, err error) {
	err = s.withSettingsLocked(ctx, func(tx *postgres.Tx, current settings) (err error) {
		done.SwitchedOff = current.Enabled

		if done.People, err = writeOffPeople(ctx, tx, current); err != nil {
			return err
		}

		// The midnight rule would say of these that nobody approved them.
		if err := writeOffPendingDays(ctx, tx, current, day.DateLT(current.today())); err != nil {
			return err
		}

		if current.Enabled {
			if _, err := recordPastDays(ctx, tx, current, because(day.CancelReasonWrittenOff)); err != nil {
				return err
			}
		}

		if done.CancelledToday, err = writeOffToday(ctx, tx, current); err != nil {
			return err
		}

		return tx.Notice.Update().Where(notice.StatusIn(notice.StatusPending, notice.StatusSending)).SetStatus(notice.StatusUnknown).Exec(ctx)
	})
	if err != nil || !done.SwitchedOff {
		return done, err
	}

	_, err = s.UpdateSettings(ctx, &notificationv1.UpdateSettingsRequest{
		Settings: &notificationv1.Settings{}, UpdateMask: &fieldmaskpb.FieldMask{Paths: []string{"enabled"}},
	})

	return done, err
}

func writeOffPeople(ctx context.Context, tx *postgres.Tx, current settings) (int, error) {
	begun := day.DateLT(current.today())
	if current.hasReached(current.today(), current.NotificationTime) {
		begun = day.DateLTE(current.today())
	}

	// The database lets nobody become unknown who was never claimed.
	err := tx.Recipient.Update().
		Where(recipient.StatusEQ(recipient.StatusPending),
			recipient.HasDayWith(day.Or(day.StatusEQ(day.StatusSent), day.And(day.StatusEQ(day.StatusApproved), begun)))).
		SetStatus(recipient.StatusSending).ClearFailure().SetClaimedUntil(current.now).Exec(ctx)
	if err != nil {
		return 0, err
	}

	return abandonClaims(ctx, tx, recipient.StatusEQ(recipient.StatusSending), writeOffReply)
}

// writeOffToday creates today if it has no record, so that it is not prepared again. A day that has passed never is.
func writeOffToday(ctx context.Context, tx *postgres.Tx, current settings) (cancelled bool, err error) {
	if neverSetUp := current.UpdatedAt == nil; neverSetUp || !current.hasReached(current.today(), current.NotificationTime) {
		return false, nil
	}

	row, err := tx.Day.Query().Where(day.Date(current.today())).Only(ctx)
	if ent.IsNotFound(err) {
		row, err = tx.Day.Create().SetDate(current.today()).SetStatus(day.StatusPendingApproval).
			SetCreatedAt(current.now).SetAnnouncedAt(current.now).Save(ctx)
	}

	if err != nil {
		return false, err
	}

	// Somebody may have been added or put back, and mailed.
	if row.Status != day.StatusPendingApproval {
		return false, tx.Day.UpdateOne(row).SetLostWrites(true).Exec(ctx)
	}

	return true, writeOffPendingDays(ctx, tx, current, day.ID(row.ID))
}

// writeOffPendingDays cancels days that may have been approved and sent. Their people stay pending, since the database
// lets nobody be claimed on a day that it has no approval for.
func writeOffPendingDays(ctx context.Context, tx *postgres.Tx, current settings, chosen predicate.Day) error {
	pending := day.And(chosen, day.StatusEQ(day.StatusPendingApproval), day.PurgedAtIsNil())

	err := tx.Recipient.Update().Where(recipient.StatusEQ(recipient.StatusPending), recipient.HasDayWith(pending)).SetReply(writeOffReply).Exec(ctx)
	if err != nil {
		return err
	}

	return tx.Day.Update().Where(pending).SetStatus(day.StatusCancelled).SetCancelReason(day.CancelReasonWrittenOff).
		SetDecidedAt(current.now).SetDecidedBy(audit.ActorName(ctx)).Exec(ctx)
}

func mayHaveBeenMailed(row *ent.Day) bool {
	return row.CancelReason == day.CancelReasonWrittenOff
}

// SkipLostIDs queues the statements that keep a restored database from giving out an id again.
func SkipLostIDs(batch *pgx.Batch) {
	postgres.SkipIDs(batch, postgres.SmallGap, recipient.Table)
}
