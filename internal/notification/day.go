package notification

import (
	"cmp"
	"context"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/day"
	"github.com/dakik-dev/dakik/ent/recipient"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/api/page"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/auth"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/mail"
)

var dayStatuses = convert.NewEnum[day.Status, notificationv1.RunStatus]()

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

	run, err := encodeDayWithCounts(ctx, s.db.Client, row)
	hideNamesFromViewers(ctx, run)

	return &notificationv1.GetRunResponse{Run: run}, err
}

// ListRuns lists days, newest first.
func (s *Service) ListRuns(ctx context.Context, request *notificationv1.ListRunsRequest) (*notificationv1.ListRunsResponse, error) {
	wanted, err := page.Parse[time.Time](request)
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

	rows, err := query.All(ctx)
	if err != nil {
		return nil, err
	}

	counted, err := countRecipients(ctx, s.db.Client, rows...)

	runs, next := page.Fill(wanted, rows,
		func(row *ent.Day) time.Time { return row.Date },
		func(row *ent.Day) *notificationv1.Run { return encodeDay(row, counted[row.ID]) })
	hideNamesFromViewers(ctx, runs...)

	return &notificationv1.ListRunsResponse{Runs: runs, NextPageToken: next}, err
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

	return time.Time{}, apierror.Invalid(field, "%q is not a date written as in 2026-12-25", text)
}

// findDay takes the date field of a request.
func findDay(ctx context.Context, client *ent.Client, text string) (*ent.Day, error) {
	date, err := parseDate("date", text)
	if err != nil {
		return nil, err
	}

	row, err := client.Day.Query().Where(day.Date(date)).Only(ctx)
	if ent.IsNotFound(err) {
		return nil, apierror.New(apiv1.ErrorReason_ERROR_REASON_NOT_FOUND, "%s has no record", formatDate(date))
	}

	return row, err
}

// encodeDays returns the days with their counts and stages.
func (s *Service) encodeDays(ctx context.Context, client *ent.Client, _ settings, rows ...*ent.Day) ([]*notificationv1.Run, error) {
	counted, err := countRecipients(ctx, client, rows...)

	return list.Map(rows, func(row *ent.Day) *notificationv1.Run { return encodeDay(row, counted[row.ID]) }), err
}

func encodeDayWithCounts(ctx context.Context, client *ent.Client, row *ent.Day) (*notificationv1.Run, error) {
	counted, err := countRecipients(ctx, client, row)

	return encodeDay(row, counted[row.ID]), err
}

func encodeDay(row *ent.Day, counted counts) *notificationv1.Run {
	run := &notificationv1.Run{
		Date:   formatDate(row.Date),
		Status: dayStatuses.Encode(row.Status),
		Counts: &notificationv1.RecipientCounts{
			Pending:  counted.of(recipient.StatusPending),
			Sending:  counted.of(recipient.StatusSending),
			Sent:     counted.of(recipient.StatusSent),
			Rejected: counted.of(recipient.StatusRejected),
			Unknown:  counted.of(recipient.StatusUnknown),
			Excluded: counted.of(recipient.StatusExcluded),
		},
		CreatedAt:       timestamppb.New(row.CreatedAt),
		ApproversMailed: row.ApproversMailed,
		ApproversMissed: row.ApproversMissed,
		DryRun:          row.DryRun,
		SentAt:          convert.Timestamp(row.SentAt),
		PurgedAt:        convert.Timestamp(row.PurgedAt),
	}

	for _, count := range counted {
		run.Counts.Total += count
	}

	at, by, automatic := convert.Timestamp(row.DecidedAt), *cmp.Or(row.DecidedBy, new("")), row.DecidedBy == nil

	switch row.Status {
	case day.StatusApproved, day.StatusSent:
		run.ApprovedAt, run.ApprovedBy, run.AutoApproved = at, by, automatic
	case day.StatusCancelled:
		run.CancelledAt, run.CancelledBy, run.AutoCancelled = at, by, automatic
		run.OutcomeUnknown = mayHaveBeenMailed(row)
	case day.StatusPendingApproval:
	}

	return run
}

func formatDate(date time.Time) string {
	return date.Format(time.DateOnly)
}

func dayResource(row *ent.Day) string {
	return audit.Resource("notification-runs", formatDate(row.Date))
}
