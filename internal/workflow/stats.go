package workflow

import (
	"cmp"
	"context"
	"time"

	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/workflow/stats"
	"github.com/dakik-dev/dakik/internal/workflow/store"
)

// GetWorkflowStats sums up a workflow's executions on record.
func (s *Service) GetWorkflowStats(ctx context.Context, request *workflowv1.GetWorkflowStatsRequest) (*workflowv1.GetWorkflowStatsResponse, error) {
	row, err := findWorkflow(ctx, s.db.Client, request.GetWorkflow())
	if err != nil {
		return nil, err
	}

	version, err := s.findVersion(ctx, row, cmp.Or(request.GetVersion(), row.Version))
	if err != nil {
		return nil, err
	}

	totals, err := s.store.Totals(ctx, store.Filter{
		WorkflowID:    row.ID,
		Version:       request.GetVersion(),
		StartedFrom:   convert.Time(request.GetStartedFrom(), time.Microsecond),
		StartedBefore: convert.Time(request.GetStartedBefore(), time.Microsecond),
	}, s.now())
	if err != nil {
		return nil, err
	}

	return stats.Summarize(totals, version, request.GetPrices()), nil
}
