package notification

import (
	"cmp"
	"context"
	"slices"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/day"
	"github.com/dakik-dev/dakik/ent/failingduty"
	"github.com/dakik-dev/dakik/ent/predicate"
	"github.com/dakik-dev/dakik/ent/recipient"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/notification/stage"
)

var (
	dayStatuses   = convert.NewEnum[day.Status, notificationv1.RunStatus]()
	cancelReasons = convert.NewEnum[day.CancelReason, notificationv1.CancelReason]()
)

// dayEncoder reads what those days' counts and stages need.
func (s *Service) dayEncoder(
	ctx context.Context, client *ent.Client, current settings, rows []*ent.Day,
) (func(*ent.Day) *notificationv1.Run, error) {
	counted, err := countRecipients(ctx, client, rows...)
	if err != nil {
		return nil, err
	}

	failing, err := client.FailingDuty.Query().Where(failingduty.Duty(deliverDuty)).Only(ctx)

	return func(row *ent.Day) *notificationv1.Run {
		return encodeDay(current, row, counted[row.ID], failing != nil && !row.Date.After(failing.Date))
	}, ent.MaskNotFound(err)
}

// encodeDays returns the days with their counts and stages.
func (s *Service) encodeDays(ctx context.Context, client *ent.Client, current settings, rows ...*ent.Day) ([]*notificationv1.Run, error) {
	encode, err := s.dayEncoder(ctx, client, current, rows)
	if err != nil {
		return nil, err
	}

	return list.Map(rows, encode), nil
}

func (s *Service) encodeOneDay(ctx context.Context, client *ent.Client, current settings, row *ent.Day) (*notificationv1.Run, error) {
	runs, err := s.encodeDays(ctx, client, current, row)
	if err != nil {
		return nil, err
	}

	return runs[0], nil
}

// queryRuns returns the days that are chosen, oldest first.
func (s *Service) queryRuns(ctx context.Context, client *ent.Client, current settings, chosen ...predicate.Day) ([]*notificationv1.Run, error) {
	rows, err := client.Day.Query().Where(chosen...).Order(day.ByDate()).All(ctx)
	if err != nil || len(rows) == 0 {
		return nil, err
	}

	return s.encodeDays(ctx, client, current, rows...)
}

func encodeDay(current settings, row *ent.Day, counted counts, failing bool) *notificationv1.Run {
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
		UnusuallyLarge:  row.UnusuallyLarge,
		Due:             current.isDue(row),
		Passed:          row.Date.Before(current.today()),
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
		run.CancelReason, run.OutcomeUnknown = cancelReasons.Encode(row.CancelReason), mayHaveBeenMailed(row)
		run.NeverPrepared = run.GetCounts().GetTotal() == 0 && slices.Contains(pauseReasons, row.CancelReason)
	case day.StatusPendingApproval:
	}

	run.Stage = stage.Of(run, stage.Conditions{Enabled: current.Enabled, AutoApprove: current.AutoApprove, Failing: failing})

	return run
}
