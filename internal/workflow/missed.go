package workflow

import (
	"context"
	"math"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/missedoccurrence"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/api/page"
	"github.com/dakik-dev/dakik/internal/postgres"
)

var missReasons = convert.NewEnum[missedoccurrence.Reason, workflowv1.MissReason]()

// ListMissedOccurrences lists what a workflow's schedules passed over, newest first.
func (s *Service) ListMissedOccurrences(
	ctx context.Context, request *workflowv1.ListMissedOccurrencesRequest,
) (*workflowv1.ListMissedOccurrencesResponse, error) {
	wanted, err := page.Parse[int64](request)
	if err != nil {
		return nil, err
	}

	of, err := findWorkflow(ctx, s.db.Client, request.GetWorkflow())
	if err != nil {
		return nil, err
	}

	rows, err := s.db.MissedOccurrence.Query().
		Where(missedoccurrence.WorkflowID(of.ID), missedoccurrence.IDLT(wanted.AfterOr(math.MaxInt64))).
		Order(ent.Desc(missedoccurrence.FieldID)).Limit(wanted.Limit()).All(ctx)

	missed, next := page.Fill(wanted, rows,
		func(row *ent.MissedOccurrence) int64 { return row.ID },
		func(row *ent.MissedOccurrence) *workflowv1.MissedOccurrences {
			return &workflowv1.MissedOccurrences{
				ScheduleId: row.ScheduleID, FirstAt: timestamppb.New(row.FirstAt), MissedCount: row.Count,
				Reason: missReasons.Encode(row.Reason), RecordedAt: timestamppb.New(row.RecordedAt),
			}
		})

	return &workflowv1.ListMissedOccurrencesResponse{MissedOccurrences: missed, NextPageToken: next}, err
}

// recordMissed gives up count occurrences, from the schedule's next one on.
func recordMissed(
	ctx context.Context, tx *postgres.Tx, row *ent.WorkflowSchedule, count int64, reason missedoccurrence.Reason, now time.Time,
) error {
	return tx.MissedOccurrence.Create().
		SetWorkflowID(row.WorkflowID).SetScheduleID(row.ID).SetFirstAt(*row.NextAt).SetCount(count).SetReason(reason).SetRecordedAt(now).
		Exec(ctx)
}
