package server

import (
	"context"
	"time"

	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/auth"
	"github.com/dakik-dev/dakik/internal/workflow"
)

// watchKeyAfter spares the polls that find work at once a second look at their key.
const watchKeyAfter = 100 * time.Millisecond

// workflowHandler serves WorkflowService and WorkerService.
type workflowHandler struct {
	*workflow.Service

	serving context.Context
	gate    *auth.Gate
	cookies cookies
}

// PollTasks stops waiting, as a stream does, when its credential ends or the server stops serving.
func (h workflowHandler) PollTasks(ctx context.Context, request *workflowv1.PollTasksRequest) (*workflowv1.PollTasksResponse, error) {
	credential, err := credentialOf(ctx, h.cookies)
	if err != nil {
		return nil, err
	}

	waiting, giveUp := context.WithCancel(h.serving)
	defer giveUp()

	defer time.AfterFunc(watchKeyAfter, func() {
		_ = h.gate.AwaitEnd(waiting, auth.CallerFrom(ctx), credential) // The next poll gets the refusal.

		giveUp()
	}).Stop()

	return h.Service.PollTasks(ctx, request, waiting.Done())
}
