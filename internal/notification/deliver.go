package notification

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/day"
	"github.com/dakik-dev/dakik/ent/recipient"
	"github.com/dakik-dev/dakik/internal/mail"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// patience is how many mails in a row may get no final answer before the rest are left for the next tick.
const patience = 10

var errSwitchedOff = errors.New("the daily mail is off")

// deliver is the duty that mails the people of approved days, and marks those days as sent.
func (s *Service) deliver(ctx context.Context) error {
	current, err := s.loadSettings(ctx, s.db.Client)
	if err != nil {
		return err
	}

	// A day that has been sent still takes resends.
	rows, err := s.db.Day.Query().Where(day.StatusIn(day.StatusApproved, day.StatusSent), day.PurgedAtIsNil()).All(ctx)
	if err != nil {
		return err
	}

	days := map[int64]*ent.Day{}

	for _, row := range rows {
		if row.Status == day.StatusSent || current.hasCome(row.Date, current.NotificationTime) {
			days[row.ID] = row
		}
	}

	if err := s.closeBooks(ctx, days); err != nil || !current.Enabled {
		return err
	}

	// Whoever has been tried least goes first, so that a few who keep failing cannot starve the rest.
	pending, err := s.db.Recipient.Query().
		Where(recipient.RunIDIn(slices.Collect(maps.Keys(days))...), recipient.StatusEQ(recipient.StatusPending)).
		Order(recipient.ByAttempts(), recipient.ByID()).All(ctx)
	if err != nil || len(pending) == 0 {
		return err
	}

	return errors.Join(s.blameNewestDay(ctx, days, s.greet(ctx, days, pending)), s.closeBooks(ctx, days))
}

// blameNewestDay keeps one mailbox that fails for weeks from hiding the failures of later days.
func (s *Service) blameNewestDay(ctx context.Context, days map[int64]*ent.Day, failure error) error {
	if failure == nil {
		return nil
	}

	newest, err := s.db.Day.Query().
		Where(day.IDIn(slices.Collect(maps.Keys(days))...), day.HasRecipientsWith(recipient.StatusEQ(recipient.StatusPending))).
		Order(ent.Desc(day.FieldDate)).First(ctx)
	if err != nil {
		return failure
	}

	return dayFailure{date: newest.Date, cause: failure}
}

// greet tries each person once. It fails if anybody is left pending by a fault.
func (s *Service) greet(ctx context.Context, days map[int64]*ent.Day, pending []*ent.Recipient) error {
	line, err := s.openLine()
	if err != nil {
		return err
	}
	defer line.Close()

	var (
		greetings        = map[int64]*greeting{}
		failure          error
		deferred, inARow int
	)

	for _, person := range pending {
		of := days[person.RunID]

		if greetings[of.ID] == nil {
			if greetings[of.ID], err = s.greetingOfDay(ctx, of); err != nil {
				return fmt.Errorf("read the greeting of %s: %w", dateText(of.Date), err)
			}
		}

		content := greetings[of.ID].render(personOf(person), of.Date)
		item := &greetingClaim{id: person.ID, dryRun: s.setup.DryRun, message: s.address(content, mail.Address{Name: person.Name, Address: person.Email})}

		receipt, err := s.attempt(ctx, line, item)

		switch {
		case errors.Is(err, errSwitchedOff):
			return failure
		case err != nil:
			return err
		case receipt.Outcome == mail.NotSent:
			deferred, inARow = deferred+1, inARow+1
			failure = fmt.Errorf("%d of the mails could not be sent; for recipient %d, %s", deferred, person.ID, receipt.Cause)
		case receipt.Outcome == mail.Unanswered:
			inARow++
		default:
			inARow = 0
		}

		if inARow == patience {
			return fmt.Errorf("%d mails in a row failed; for recipient %d, %s", inARow, person.ID, receipt.Cause)
		}
	}

	return failure
}

// closeBooks calls the claims that have run out unknown, keeps the days of a dry run from a real mail server, and marks
// as sent the days that have nobody left to mail.
func (s *Service) closeBooks(ctx context.Context, days map[int64]*ent.Day) error {
	if len(days) == 0 {
		return nil
	}

	ids := slices.Collect(maps.Keys(days))

	return s.db.Tx(ctx, func(tx *postgres.Tx) error {
		now := s.now()

		err := tx.Recipient.Update().
			Where(recipient.RunIDIn(ids...), recipient.StatusEQ(recipient.StatusSending), recipient.ClaimedUntilLTE(now)).
			SetStatus(recipient.StatusUnknown).ClearClaimedUntil().SetReply("the replica that was sending it did not report back").
			Exec(ctx)
		if err != nil {
			return err
		}

		if !s.setup.DryRun && s.setup.Mailer != nil {
			rehearsed := slices.DeleteFunc(slices.Clone(ids), func(id int64) bool { return !days[id].DryRun })

			if err := exclude(ctx, tx, recipient.RunIDIn(rehearsed...), recipient.ExclusionReasonDryRun); err != nil {
				return err
			}
		}

		return tx.Day.Update().
			Where(day.IDIn(ids...), day.StatusEQ(day.StatusApproved), day.PurgedAtIsNil(),
				day.Not(day.HasRecipientsWith(recipient.StatusIn(recipient.StatusPending, recipient.StatusSending)))).
			SetStatus(day.StatusSent).SetSentAt(now).Exec(ctx)
	})
}

// greetingClaim is one person's greeting.
type greetingClaim struct {
	id      int64
	dryRun  bool
	message mail.Message
	attempt int32
}

func (*greetingClaim) kind() string { return "greeting" }

func (c *greetingClaim) claim(ctx context.Context, db *postgres.DB, now, until time.Time) (*mail.Message, error) {
	batch := postgres.IndexedBatch()
	batch.Queue(claimRecipient, c.id, now, until, c.message.MessageID, c.dryRun).Query(func(rows pgx.Rows) error {
		_, err := pgx.ForEachRow(rows, []any{&c.attempt, &c.message.MessageID}, func() error { return nil })

		return err
	})

	if err := db.Commit(ctx, batch); err != nil {
		return nil, err
	}

	if c.attempt > 0 {
		return &c.message, nil
	}

	var enabled bool

	batch = postgres.IndexedBatch()
	batch.Queue(excludeIfBlocked, c.id)
	postgres.CollectRow(batch.Queue(selectEnabled), &enabled)

	if err := db.Commit(ctx, batch); err != nil || enabled {
		return nil, err
	}

	return nil, errSwitchedOff
}

func (c *greetingClaim) settle(batch *pgx.Batch, status recipient.Status, reply string, now time.Time) {
	batch.Queue(settleRecipient, c.id, c.attempt, string(status), reply, now)
}
