package workflow

import (
	"context"

	"google.golang.org/protobuf/types/known/timestamppb"

	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/eventlog"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/workflow/machine"
)

const eventDomain = "workflow"

// eventOf is for an execution that has just settled.
func eventOf(e *machine.Execution) *workflowv1.ExecutionEvent {
	return &workflowv1.ExecutionEvent{
		Type: eventDomain + ".execution." + string(e.Status) + ".v1", ProducedAt: timestamppb.New(e.Now),
		ExecutionId: e.ID, Workflow: e.Definition.Source.GetName(), Version: e.Version, Status: executionStatuses.Encode(e.Status),
		Key: e.Key, ParentId: e.ParentID, Error: encodeFailure(e.Error), UndoError: encodeFailure(e.UndoError),
	}
}

// WatchExecutions sends the executions' endings from the request's cursor on, until ctx ends.
func (s *Service) WatchExecutions(
	ctx context.Context, request *workflowv1.WatchExecutionsRequest, send func(*workflowv1.WatchExecutionsResponse) error,
) error {
	name := request.GetWorkflow()
	if name != "" {
		if _, err := findWorkflow(ctx, s.db.Client, name); err != nil {
			return err
		}
	}

	cursor, err := s.events.Start(ctx, request.Cursor)
	if err != nil {
		return err
	}

	if err := send(&workflowv1.WatchExecutionsResponse{Cursor: cursor}); err != nil {
		return err
	}

	wanted := func(event *workflowv1.ExecutionEvent) bool { return name == "" || event.GetWorkflow() == name }

	return eventlog.FollowDomain(ctx, s.events, eventDomain, cursor, func(events []*workflowv1.ExecutionEvent) ([]*workflowv1.ExecutionEvent, error) {
		return list.Filter(events, wanted), nil
	}, func(events []*workflowv1.ExecutionEvent, reached int64) error {
		return send(&workflowv1.WatchExecutionsResponse{Events: events, Cursor: reached})
	})
}
