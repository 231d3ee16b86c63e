package notification

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/day"
	"github.com/dakik-dev/dakik/ent/recipient"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/notification/exclusion"
	"github.com/dakik-dev/dakik/internal/notification/person"
	"github.com/dakik-dev/dakik/internal/notification/stage"
	"github.com/dakik-dev/dakik/internal/notification/store"
	"github.com/dakik-dev/dakik/internal/notification/volume"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// staffList is the people of one date, as their source gave them.
type staffList struct {
	date   time.Time
	people []person.Person
}

// prepare is the duty that, once the approval time has come, makes the records of today and of the days off after it,
// and sends today's mail to the approvers.
func (s *Service) prepare(ctx context.Context) error {
	current, err := s.loadSettings(ctx, s.db.Client)
	if err != nil || !current.Enabled || !current.dateIsSure() {
		return err
	}

	if err := s.recordLostDays(ctx, current); err != nil || !current.hasReached(current.today(), current.ApprovalTime) {
		return err
	}

	// A day ahead that cannot be fetched fails the duty, and does not keep today waiting.
	lists, fetchErr := s.fetchUnprepared(ctx, current.calendar().DaysToAskFor(current.today()))

	if len(lists) == 0 {
		unannounced, err := s.db.Day.Query().Where(day.Date(current.today()), day.AnnouncedAtIsNil()).Exist(ctx)
		if err != nil || !unannounced {
			return cmp.Or(err, fetchErr)
		}
	}

	// Once a copy of the mail has gone, losing the lease is no reason to lose the record.
	detached := postgres.Unfenced(context.WithoutCancel(ctx))

	err = s.db.Tx(detached, func(tx *postgres.Tx) error {
		_, err := s.createDays(ctx, tx, lists, current.today())

		return err
	})

	if apierror.HasReason(err, apiv1.ErrorReason_ERROR_REASON_ALREADY_EXISTS, apiv1.ErrorReason_ERROR_REASON_BEING_PREPARED,
		apiv1.ErrorReason_ERROR_REASON_MAIL_DISABLED) {
		err = nil
	}

	return cmp.Or(err, fetchErr)
}

// fetchUnprepared fetches those of the dates that have no record. With an error, it returns the lists before it.
func (s *Service) fetchUnprepared(ctx context.Context, dates []time.Time) (lists []staffList, err error) {
	rows, err := s.db.Day.Query().Where(day.DateIn(dates...)).All(ctx)
	if err != nil {
		return nil, err
	}

	for _, date := range dates {
		if slices.ContainsFunc(rows, func(row *ent.Day) bool { return row.Date.Equal(date) }) {
			continue
		}

		people, err := s.fetchPeople(ctx, date)
		if err != nil {
			return lists, err
		}

		lists = append(lists, staffList{date: date, people: people})
	}

	return lists, nil
}

// createDays writes the lists' records, and sends the approval mail of the date: for today, it also covers the days off
// that follow. If it fails, the transaction must not commit. The end of ctx cuts the mailing short, but not the writing.
func (s *Service) createDays(ctx context.Context, tx *postgres.Tx, lists []staffList, date time.Time) (*ent.Day, error) {
	if locked, err := tx.TryLock(ctx, store.PreparationLock); err != nil || !locked {
		return nil, cmp.Or[error](err,
			apierror.New(apiv1.ErrorReason_ERROR_REASON_BEING_PREPARED, "%s or another day is being prepared; try again shortly", formatDate(date)))
	}

	current, err := s.loadSettings(ctx, tx.Client)
	if err != nil {
		return nil, err
	}

	if err := current.requireEnabled(); err != nil {
		return nil, err
	}

	// Read under the lock, the rules cannot miss an erasure.
	rules, err := loadRules(ctx, tx.Client, current)
	if err != nil {
		return nil, err
	}

	for _, fetched := range lists {
		if err := s.createDay(ctx, tx, current, fetched.date, rules.Apply(fetched.people)); err != nil {
			return nil, err
		}
	}

	tx.Notify(tickTopic)

	return s.askApprovers(ctx, tx, current, date, list.Map(lists, func(fetched staffList) time.Time { return fetched.date }))
}

func (s *Service) createDay(ctx context.Context, tx *postgres.Tx, current settings, date time.Time, entries []exclusion.Entry) error {
	if err := requireNoRecord(ctx, tx.Client, date); err != nil {
		return err
	}

	unusual, err := s.isUnusuallyLarge(ctx, tx.Client, current, date, entries)
	if err != nil {
		return err
	}

	row, err := tx.Day.Create().SetDate(date).SetStatus(day.StatusPendingApproval).
		SetDryRun(s.setup.DryRun).SetUnusuallyLarge(unusual).SetCreatedAt(current.now).Save(ctx)
	if err != nil {
		return err
	}

	return store.InsertRecipients(ctx, tx, row.ID, entries)
}

func (s *Service) isUnusuallyLarge(
	ctx context.Context, client *ent.Client, current settings, date time.Time, entries []exclusion.Entry,
) (bool, error) {
	earlier, err := s.queryRuns(ctx, client, current, day.DateLT(date), day.DateGTE(date.AddDate(0, 0, -volume.HistoryDays)))

	history := list.Map(earlier, func(run *notificationv1.Run) volume.Day {
		return volume.Day{People: stage.People(run), UnusuallyLarge: run.GetUnusuallyLarge(), Approved: run.GetApprovedAt() != nil}
	})

	return volume.IsUnusual(countByStatus(entries).of(recipient.StatusPending), history), err
}

func requireNoRecord(ctx context.Context, client *ent.Client, date time.Time) error {
	if exists, err := client.Day.Query().Where(day.Date(date)).Exist(ctx); err != nil || !exists {
		return err
	}

	return recordExistsError(date)
}

func recordExistsError(date time.Time) error {
	return apierror.New(apiv1.ErrorReason_ERROR_REASON_ALREADY_EXISTS, "%s already has a record", formatDate(date)).
		Because(apiv1.ErrorCause_ERROR_CAUSE_DAY_HAS_RECORD)
}
