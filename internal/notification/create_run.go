package notification

import (
	"context"
	"time"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/day"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/idempotency"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/notification/calendar"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// CreateRun prepares a day now. Today brings the days off after it along, as it does at the approval time.
func (s *Service) CreateRun(ctx context.Context, request *notificationv1.CreateRunRequest) (*notificationv1.CreateRunResponse, error) {
	current, err := s.loadSettings(ctx, s.db.Client)
	if err != nil {
		return nil, err
	}

	// An error is returned only inside the transaction, since this may be the repeat of a request that succeeded.
	lists, fetchErr := s.fetchRequested(ctx, current, request)
	detached := context.WithoutCancel(ctx)

	return idempotency.Tx(detached, s.db, request, "", func(tx *postgres.Tx) (*notificationv1.CreateRunResponse, idempotency.Made, error) {
		if len(lists) == 0 {
			return nil, idempotency.Made{}, fetchErr
		}

		if request.GetValidateOnly() {
			run, err := s.previewDay(ctx, tx.Client, current, lists[0])

			return &notificationv1.CreateRunResponse{Run: run}, idempotency.Made{}, err
		}

		row, err := s.createDays(ctx, tx, lists, lists[0].date)
		if err != nil {
			return nil, idempotency.Made{}, err
		}

		run, err := s.encodeOneDay(detached, tx.Client, current, row)
		if err == nil {
			err = audit.Record(detached, tx, row.CreatedAt, "CreateRun", audit.Change{Resource: dayResource(row), After: run})
		}

		return &notificationv1.CreateRunResponse{Run: run}, idempotency.MadeRows(day.Table, row.ID), err
	})
}

// fetchRequested returns the requested day's list first, or no list and an error.
func (s *Service) fetchRequested(ctx context.Context, current settings, request *notificationv1.CreateRunRequest) ([]staffList, error) {
	date, err := preparableDate(current, request.GetDate())
	if err != nil {
		return nil, err
	}

	if err := requireNoRecord(ctx, s.db.Client, date); err != nil {
		return nil, err
	}

	dates := []time.Time{date}

	if !request.GetValidateOnly() {
		if err := current.requireEnabled(); err != nil {
			return nil, err
		}

		if date.Equal(current.today()) {
			dates = current.calendar().DaysToAskFor(date)
		}
	}

	lists, err := s.fetchUnprepared(ctx, dates)
	if len(lists) == 0 && err != nil || len(lists) > 0 && lists[0].date.Equal(date) {
		return lists, err
	}

	return nil, recordExistsError(date)
}

func preparableDate(current settings, text string) (time.Time, error) {
	if text == "" {
		return current.today(), nil
	}

	date, err := parseDate("date", text)

	switch last := calendar.LastPreparable(current.today()); {
	case err != nil:
		return date, err
	case date.Before(current.today()):
		return date, apierror.Field(apiv1.ErrorReason_ERROR_REASON_DAY_PASSED, "date", "%s has passed", formatDate(date))
	case date.After(last):
		return date, apierror.Invalid("date", "%s is more than %d days ahead; the last day that can be prepared now is %s",
			formatDate(date), calendar.MaxDaysAhead, formatDate(last)).Because(apiv1.ErrorCause_ERROR_CAUSE_TOO_FAR_AHEAD, "limit", calendar.MaxDaysAhead)
	default:
		return date, nil
	}
}

func (s *Service) previewDay(ctx context.Context, client *ent.Client, current settings, fetched staffList) (*notificationv1.Run, error) {
	rules, err := loadRules(ctx, client, current)
	if err != nil {
		return nil, err
	}

	entries := rules.Apply(fetched.people)
	row := &ent.Day{Date: fetched.date, Status: day.StatusPendingApproval, CreatedAt: current.now}
	row.UnusuallyLarge, err = s.isUnusuallyLarge(ctx, client, current, fetched.date, entries)

	return encodeDay(current, row, countByStatus(entries), false), err
}
