package server

import (
	"context"
	"time"

	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/auth"
	"github.com/dakik-dev/dakik/internal/workflow"
	"github.com/dakik-dev/dakik/server/internal/httpauth"
)

// credentialWatchDelay spares the polls that find work at once a second look at their credential.
const credentialWatchDelay = 100 * time.Millisecond

// workflowHandler serves WorkflowService and WorkerService.
type workflowHandler struct {
	*workflow.Service

	serving       context.Context
	authenticator *auth.Authenticator
	guard         *httpauth.Guard
}

// PollTasks stops waiting, as a stream does, when its credential ends or the server stops serving.
func (h workflowHandler) PollTasks(ctx context.Context, request *workflowv1.PollTasksRequest) (*workflowv1.PollTasksResponse, error) {
	credential, err := h.guard.Credential(ctx)
	if err != nil {
		return nil, err
	}

	waiting, stopWaiting := context.WithCancel(h.serving)
	defer stopWaiting()

	defer time.AfterFunc(credentialWatchDelay, func() {
		_ = h.authenticator.WaitUntilInvalid(waiting, auth.CallerFrom(ctx), credential) // The next poll gets the error.

		stopWaiting()
	}).Stop()

	return h.Service.PollTasks(ctx, request, waiting.Done())
}
