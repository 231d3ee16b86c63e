package notification

import (
	"cmp"
	"context"
	"time"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/day"
	"github.com/dakik-dev/dakik/ent/recipient"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/mail"
	"github.com/dakik-dev/dakik/internal/notification/report"
)

const monthLayout = "2006-01"

// GetReport returns a month's report.
func (s *Service) GetReport(ctx context.Context, request *notificationv1.GetReportRequest) (*notificationv1.GetReportResponse, error) {
	built, err := s.buildReport(ctx, request.GetMonth())

	return &notificationv1.GetReportResponse{Report: built}, err
}

// ExportReport sends a month's report as CSV. It names nobody, so it is not audited.
func (s *Service) ExportReport(
	ctx context.Context, request *notificationv1.ExportReportRequest, send func(*notificationv1.ExportReportResponse) error,
) error {
	built, err := s.buildReport(ctx, request.GetMonth())
	if err != nil {
		return err
	}

	return report.WriteCSV(built, request.GetSeparator(), func(chunk []byte) error {
		return send(&notificationv1.ExportReportResponse{Chunk: chunk})
	})
}

func (s *Service) buildReport(ctx context.Context, month string) (*notificationv1.Report, error) {
	current, err := s.loadSettings(ctx, s.db.Client)
	if err != nil {
		return nil, err
	}

	first, err := parseMonth(cmp.Or(month, current.today().Format(monthLayout)))
	if err != nil {
		return nil, err
	}

	rows, err := s.db.Day.Query().Where(day.DateGTE(first), day.DateLT(first.AddDate(0, 1, 0))).Order(day.ByDate()).All(ctx)
	if err != nil {
		return nil, err
	}

	runs, err := s.encodeDays(ctx, s.db.Client, current, rows...)
	if err != nil {
		return nil, err
	}

	hideNamesFromViewers(ctx, runs...)

	// These come after the days' counts, so that somebody who is excluded in between is not left without a reason.
	exclusions, err := countExclusions(ctx, s.db.Client, rows)
	if err != nil {
		return nil, err
	}

	days := make([]*notificationv1.ReportDay, len(rows))
	for i, row := range rows {
		days[i] = report.Day(runs[i], exclusions[row.ID])
	}

	return report.Sum(first.Format(monthLayout), days...), nil
}

// parseMonth returns the first day of a month that is written as in 2026-12 or, as Turkish writes it, 12.2026.
func parseMonth(text string) (time.Time, error) {
	for _, layout := range []string{monthLayout, "1.2006"} {
		if first, err := time.Parse(layout, mail.TrimBlanks(text)); err == nil {
			return first, nil
		}
	}

	return time.Time{}, apierror.Invalid("month", "%q is not a month written as in 2026-12", text)
}

// countExclusions counts the rows of the days that still have people, and takes what the purge kept of the others.
func countExclusions(ctx context.Context, client *ent.Client, days []*ent.Day) (map[int64]report.Exclusions, error) {
	counted := make(map[int64]report.Exclusions, len(days))

	for _, row := range days {
		counted[row.ID] = report.Exclusions{}
		for reason, count := range row.FinalExclusions {
			counted[row.ID][exclusionReasons.Encode(recipient.ExclusionReason(reason))] = count
		}
	}

	var groups []struct {
		RunID  int64                     `json:"run_id"`
		Reason recipient.ExclusionReason `json:"exclusion_reason"`
		Count  int32                     `json:"count"`
	}

	err := client.Recipient.Query().
		Where(recipient.RunIDIn(list.Map(days, func(row *ent.Day) int64 { return row.ID })...), recipient.StatusEQ(recipient.StatusExcluded)).
		GroupBy(recipient.FieldRunID, recipient.FieldExclusionReason).Aggregate(ent.Count()).Scan(ctx, &groups)

	for _, group := range groups {
		counted[group.RunID][exclusionReasons.Encode(group.Reason)] = group.Count
	}

	return counted, err
}
