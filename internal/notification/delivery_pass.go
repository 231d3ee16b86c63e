package notification

import (
	"cmp"
	"context"
	"fmt"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/day"
	"github.com/dakik-dev/dakik/ent/recipient"
	"github.com/dakik-dev/dakik/internal/mail"
	"github.com/dakik-dev/dakik/internal/notification/render"
	"github.com/dakik-dev/dakik/internal/notification/retry"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// deliveryPass sends one tick's greetings, and judges their refusals.
type deliveryPass struct {
	service   *Service
	settings  settings
	days      dueDays
	greetings map[int64]*render.Greeting

	anyAccepted bool
	// refused have had a permanent refusal since the last mail that was accepted.
	refused        []refusedPerson
	failuresInARow int
}

type refusedPerson struct {
	row     *ent.Recipient
	receipt mail.Receipt
}

func (s *Service) newPass(current settings, days dueDays) *deliveryPass {
	return &deliveryPass{service: s, settings: current, days: days, greetings: map[int64]*render.Greeting{}}
}

// send tries each person once. It fails if it had to stop early.
func (p *deliveryPass) send(ctx context.Context, pending []*ent.Recipient) error {
	session, err := p.service.newSession()
	if err != nil {
		return err
	}
	defer session.Close()

	for _, row := range pending {
		receipt, err := p.sendTo(ctx, session, row)
		if err == nil {
			err = p.note(ctx, row, receipt)
		}

		if err != nil {
			return err
		}

		if p.failuresInARow == retry.MaxFailuresInARow {
			return cmp.Or(p.judgeRefusals(ctx, false),
				fmt.Errorf("%d mails in a row failed; for recipient %d, %s", p.failuresInARow, row.ID, receipt.Cause))
		}
	}

	return p.judgeRefusals(ctx, false)
}

func (p *deliveryPass) sendTo(ctx context.Context, session mail.Session, row *ent.Recipient) (receipt mail.Receipt, err error) {
	dayRow := p.days[row.RunID]

	if p.greetings[dayRow.ID] == nil {
		if p.greetings[dayRow.ID], err = p.service.greetingOfDay(ctx, dayRow); err != nil {
			return receipt, fmt.Errorf("read the greeting of %s: %w", formatDate(dayRow.Date), err)
		}
	}

	return p.service.sendClaimed(ctx, session,
		&greetingClaim{service: p.service, settings: p.settings, greeting: p.greetings[dayRow.ID], date: dayRow.Date, row: row})
}

func (p *deliveryPass) note(ctx context.Context, row *ent.Recipient, receipt mail.Receipt) error {
	if receipt.Outcome == mail.Accepted {
		p.anyAccepted, p.failuresInARow = true, 0

		return p.judgeRefusals(ctx, true)
	}

	if receipt.Permanent {
		p.refused = append(p.refused, refusedPerson{row: row, receipt: receipt})
	}

	// Once the server has taken a mail, a run of dead mailboxes is no reason to stop.
	if attempted := receipt.Outcome != ""; attempted && (receipt.Outcome != mail.Rejected || !p.anyAccepted) {
		p.failuresInARow++
	}

	return nil
}

// judgeRefusals rejects those of the refused whose refusal is final. The others stay pending.
func (p *deliveryPass) judgeRefusals(ctx context.Context, acceptedAfter bool) error {
	for _, refused := range p.refused {
		err := p.service.db.Tx(ctx, func(tx *postgres.Tx) error { return p.judge(ctx, tx, refused, acceptedAfter) })
		if err != nil {
			return err
		}
	}

	p.refused = nil

	return nil
}

func (p *deliveryPass) judge(ctx context.Context, tx *postgres.Tx, refused refusedPerson, acceptedAfter bool) (err error) {
	refusal := retry.Refusal{NamesMailbox: refused.receipt.Outcome == mail.Rejected, AcceptedAfter: acceptedAfter}
	alike := recipient.And(
		recipient.RunID(refused.row.RunID), recipient.StatusEQ(recipient.StatusPending), recipient.Failure(refused.receipt.Cause))

	if !acceptedAfter {
		refusal.AcceptedBefore, err = tx.Day.Query().
			Where(day.DateGTE(p.days[refused.row.RunID].Date), day.HasRecipientsWith(recipient.StatusEQ(recipient.StatusSent))).Exist(ctx)
		if err != nil {
			return err
		}

		refusal.Alike, err = tx.Recipient.Query().Where(alike).Count(ctx)
	}

	if err != nil || !refusal.IsFinal() {
		return err
	}

	_, err = endPending(ctx, tx, recipient.And(recipient.ID(refused.row.ID), alike),
		tx.Recipient.Update().SetStatus(recipient.StatusRejected))

	return err
}
