package notification

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/day"
	"github.com/dakik-dev/dakik/ent/predicate"
	"github.com/dakik-dev/dakik/ent/recipient"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/alert"
	"github.com/dakik-dev/dakik/internal/alert/cause"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/notification/stage"
)

// alertDays is how far back a day opens an alert. It must be less than alert.Memory.
const alertDays = 7

// AlertChecks find what is wrong with the daily mail. They name no person.
func (s *Service) AlertChecks() []alert.Check {
	return []alert.Check{
		{Cause: cause.MailDutyFailing, Find: s.failingDutyItems},
		{Cause: cause.MailDayLost, Find: s.lostDays},
		{Cause: cause.MailUndelivered, Find: s.undeliveredMails},
	}
}

func (s *Service) failingDutyItems(ctx context.Context, _ []cause.Item) ([]cause.Item, error) {
	duties, err := s.FailingDuties(ctx)

	return list.Map(duties, func(duty *notificationv1.FailingDuty) cause.Item {
		return cause.Item{Key: duty.GetDuty(), Name: duty.GetDuty(), Detail: duty.GetLastError()}
	}), err
}

// watchedDays chooses the recent days, and any older one that has an open item.
func watchedDays(current settings, open []cause.Item) predicate.Day {
	chosen := []predicate.Day{day.DateGTE(current.today().AddDate(0, 0, -alertDays))}

	for _, name := range list.Distinct(list.Map(open, func(item cause.Item) string { return item.Name })) {
		date, _ := time.Parse(time.DateOnly, name) // formatDate wrote it.
		chosen = append(chosen, day.Date(date))
	}

	return day.Or(chosen...)
}

func (s *Service) lostDays(ctx context.Context, open []cause.Item) ([]cause.Item, error) {
	current, err := s.loadSettings(ctx, s.db.Client)
	if err != nil {
		return nil, err
	}

	runs, err := s.queryRuns(ctx, s.db.Client, current, watchedDays(current, open), day.StatusNEQ(day.StatusSent))

	return list.Map(list.Filter(runs, stage.Lost), func(run *notificationv1.Run) cause.Item {
		// A day that has passed is lost a moment before it is cancelled.
		reason := cmp.Or(run.GetCancelReason(), notificationv1.CancelReason_CANCEL_REASON_NOT_APPROVED)

		return cause.Item{Key: run.GetDate(), Name: run.GetDate(), ErrorCode: strings.TrimPrefix(reason.String(), "CANCEL_REASON_")}
	}), err
}

// undeliveredMails names each only by its day. One that is resent resolves, and is a new item if that fails too.
func (s *Service) undeliveredMails(ctx context.Context, open []cause.Item) (found []cause.Item, err error) {
	current, err := s.loadSettings(ctx, s.db.Client)
	if err != nil {
		return nil, err
	}

	days, err := s.db.Day.Query().Where(watchedDays(current, open)).WithRecipients(func(query *ent.RecipientQuery) {
		query.Where(recipient.StatusIn(recipient.StatusRejected, recipient.StatusUnknown)).Order(recipient.ByID())
	}).All(ctx)

	for _, row := range days {
		date := formatDate(row.Date)

		// Deleting a day's people makes no loss good.
		if row.PurgedAt != nil {
			found = append(found, list.Filter(open, func(item cause.Item) bool { return item.Name == date })...)
		}

		for _, person := range row.Edges.Recipients {
			found = append(found, cause.Item{Key: fmt.Sprint(person.ID, "/", person.Resends), Name: date, ErrorCode: strings.ToUpper(string(person.Status))})
		}
	}

	return found, err
}
