package server

import (
	"context"

	"connectrpc.com/connect/v2"

	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/gen/dakik/workflow/v1/workflowv1connect"
	"github.com/dakik-dev/dakik/internal/workflow"
)

// workflowHandler serves WorkflowService and WorkerService.
type workflowHandler struct {
	*workflow.Service

	polls longPolls
}

func (h workflowHandler) StartExecution(ctx context.Context, request *workflowv1.StartExecutionRequest) (*workflowv1.StartExecutionResponse, error) {
	return h.Service.StartExecution(withCallersTrace(ctx), request)
}

func (h workflowHandler) BatchStartExecutions(
	ctx context.Context, request *workflowv1.BatchStartExecutionsRequest,
) (*workflowv1.BatchStartExecutionsResponse, error) {
	return h.Service.BatchStartExecutions(withCallersTrace(ctx), request)
}

func (h workflowHandler) PollTasks(ctx context.Context, request *workflowv1.PollTasksRequest) (*workflowv1.PollTasksResponse, error) {
	return longPoll(ctx, h.polls, request, h.Service.PollTasks)
}

func (h workflowHandler) WatchExecutions(
	ctx context.Context, request *workflowv1.WatchExecutionsRequest, stream workflowv1connect.WorkflowServiceWatchExecutionsServerStream,
) error {
	return h.Service.WatchExecutions(ctx, request, stream.Send)
}

// withCallersTrace reads the header, since the call's own span, if it has one, is in another trace.
func withCallersTrace(ctx context.Context) context.Context {
	call, _ := connect.CallInfoForServerContext(ctx)

	return workflow.WithTraceparent(ctx, call.RequestHeader().Get("Traceparent"))
}
