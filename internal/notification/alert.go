package notification

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/dakik-dev/dakik/ent/day"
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
		{Cause: cause.MailDayLost, Find: s.findInDays(lostDayItems)},
		{Cause: cause.MailUndelivered, Find: s.findInDays(undeliveredItems)},
	}
}

func (s *Service) failingDutyItems(ctx context.Context, _ []cause.Item) ([]cause.Item, error) {
	duties, err := s.FailingDuties(ctx)

	return list.Map(duties, func(duty *notificationv1.FailingDuty) cause.Item {
		return cause.Item{Key: duty.GetDuty(), Name: duty.GetDuty(), Detail: duty.GetLastError()}
	}), err
}

// findInDays looks at the recent days, and at any older one that has an open item.
func (s *Service) findInDays(itemsOf func(*notificationv1.Run) []cause.Item) func(context.Context, []cause.Item) ([]cause.Item, error) {
	return func(ctx context.Context, open []cause.Item) (found []cause.Item, err error) {
		current, err := s.loadSettings(ctx, s.db.Client)
		if err != nil {
			return nil, err
		}

		chosen := day.DateGTE(current.today().AddDate(0, 0, -alertDays))

		for _, item := range open {
			date, err := time.Parse(time.DateOnly, item.Name)
			if err != nil {
				return nil, err
			}

			chosen = day.Or(chosen, day.Date(date))
		}

		runs, err := s.queryRuns(ctx, s.db.Client, current, chosen)

		for _, run := range runs {
			found = append(found, itemsOf(run)...)
		}

		return found, err
	}
}

func lostDayItems(run *notificationv1.Run) []cause.Item {
	if !stage.Lost(run) {
		return nil
	}

	// A day that has passed is lost a moment before it is cancelled.
	reason := max(run.GetCancelReason(), notificationv1.CancelReason_CANCEL_REASON_NOT_APPROVED)

	return []cause.Item{{Key: run.GetDate(), Name: run.GetDate(), ErrorCode: strings.TrimPrefix(reason.String(), "CANCEL_REASON_")}}
}

// undeliveredItems has one for a day, whose page lists the people.
func undeliveredItems(run *notificationv1.Run) []cause.Item {
	counts := run.GetCounts()
	if counts.GetRejected()+counts.GetUnknown() == 0 {
		return nil
	}

	return []cause.Item{{
		Key: run.GetDate(), Name: run.GetDate(),
		Detail: fmt.Sprintf("%d rejected and %d unknown, of %d", counts.GetRejected(), counts.GetUnknown(), stage.People(run)),
	}}
}
