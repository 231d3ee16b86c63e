package workflow

import (
	"context"
	"math"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/missedoccurrence"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/api/page"
)

var missReasons = convert.NewEnum[missedoccurrence.Reason, workflowv1.MissReason]()

// ListMissedOccurrences lists the occurrences that started no execution, newest first.
func (s *Service) ListMissedOccurrences(
	ctx context.Context, request *workflowv1.ListMissedOccurrencesRequest,
) (*workflowv1.ListMissedOccurrencesResponse, error) {
	wanted, err := page.Parse[int64](request)
	if err != nil {
		return nil, err
	}

	workflow, err := findWorkflow(ctx, s.db.Client, request.GetWorkflow())
	if err != nil {
		return nil, err
	}

	rows, err := s.db.MissedOccurrence.Query().
		Where(missedoccurrence.WorkflowID(workflow.ID), missedoccurrence.IDLT(wanted.AfterOr(math.MaxInt64))).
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
