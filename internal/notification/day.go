package notification

import (
	"cmp"
	"context"
	"time"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/day"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/page"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/auth"
	"github.com/dakik-dev/dakik/internal/mail"
)

// GetRun returns a day.
func (s *Service) GetRun(ctx context.Context, request *notificationv1.GetRunRequest) (*notificationv1.GetRunResponse, error) {
	current, err := s.loadSettings(ctx, s.db.Client)
	if err != nil {
		return nil, err
	}

	row, err := findDay(ctx, s.db.Client, cmp.Or(request.GetDate(), formatDate(current.today())))
	if err != nil {
		return nil, err
	}

	run, err := s.encodeOneDay(ctx, s.db.Client, current, row)
	if err != nil {
		return nil, err
	}

	hideNamesFromViewers(ctx, run)

	return &notificationv1.GetRunResponse{Run: run}, nil
}

// ListRuns lists days, newest first.
func (s *Service) ListRuns(ctx context.Context, request *notificationv1.ListRunsRequest) (*notificationv1.ListRunsResponse, error) {
	wanted, err := page.Parse[time.Time](request)
	if err != nil {
		return nil, err
	}

	current, err := s.loadSettings(ctx, s.db.Client)
	if err != nil {
		return nil, err
	}

	query := s.db.Day.Query().Order(ent.Desc(day.FieldDate)).Limit(wanted.Limit())

	if wanted.After != nil {
		query.Where(day.DateLT(*wanted.After))
	}

	if status := dayStatuses.Decode(request.GetStatus()); status != "" {
		query.Where(day.StatusEQ(status))
	}

	if request.GetUpcoming() {
		query.Where(day.DateGTE(current.today()))
	}

	rows, err := query.All(ctx)
	if err != nil {
		return nil, err
	}

	encode, err := s.dayEncoder(ctx, s.db.Client, current, rows)
	if err != nil {
		return nil, err
	}

	runs, next := page.Fill(wanted, rows, func(row *ent.Day) time.Time { return row.Date }, encode)
	hideNamesFromViewers(ctx, runs...)

	return &notificationv1.ListRunsResponse{Runs: runs, NextPageToken: next, Today: formatDate(current.today()), Enabled: current.Enabled}, nil
}

// hideNamesFromViewers leaves a viewer the counts, and no person's data: not even who decided on the day.
func hideNamesFromViewers(ctx context.Context, runs ...*notificationv1.Run) {
	if auth.CallerFrom(ctx).HasAny([]apiv1.Role{apiv1.Role_ROLE_ADMIN, apiv1.Role_ROLE_MAIL_ADMIN, apiv1.Role_ROLE_APPROVER}) {
		return
	}

	for _, run := range runs {
		run.ApprovedBy, run.CancelledBy = "", ""
	}
}

// parseDate takes a field of a request, written as in 2026-12-25 or, as Turkish writes it, 25.12.2026.
func parseDate(field, text string) (time.Time, error) {
	for _, layout := range []string{time.DateOnly, "2.1.2006"} {
		if date, err := time.Parse(layout, mail.TrimBlanks(text)); err == nil {
			return date, nil
		}
	}

	return time.Time{}, apierror.Invalid(field, "%q is not a date written as in 2026-12-25", text).
		Because(apiv1.ErrorCause_ERROR_CAUSE_NOT_A_DATE, "text", text)
}

// findDay takes the date field of a request.
func findDay(ctx context.Context, client *ent.Client, text string) (*ent.Day, error) {
	date, err := parseDate("date", text)
	if err != nil {
		return nil, err
	}

	return findDayOn(ctx, client, date)
}

func findDayOn(ctx context.Context, client *ent.Client, date time.Time) (*ent.Day, error) {
	row, err := client.Day.Query().Where(day.Date(date)).Only(ctx)
	if ent.IsNotFound(err) {
		return nil, apierror.New(apiv1.ErrorReason_ERROR_REASON_NOT_FOUND, "%s has no record", formatDate(date))
	}

	return row, err
}

func formatDate(date time.Time) string {
	return date.Format(time.DateOnly)
}

func dayResource(row *ent.Day) string {
	return audit.Resource("notification-runs", formatDate(row.Date))
}
