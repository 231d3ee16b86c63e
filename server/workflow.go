package server

import (
	"context"

	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/workflow"
)

// workflowHandler serves WorkflowService and WorkerService.
type workflowHandler struct {
	*workflow.Service

	polls longPolls
}

func (h workflowHandler) PollTasks(ctx context.Context, request *workflowv1.PollTasksRequest) (*workflowv1.PollTasksResponse, error) {
	return longPoll(ctx, h.polls, request, h.Service.PollTasks)
}
