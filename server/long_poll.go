package server

import (
	"context"
	"time"

	"github.com/dakik-dev/dakik/internal/auth"
	"github.com/dakik-dev/dakik/server/internal/httpauth"
)

// credentialWatchDelay spares the polls that find work at once a second look at their credential.
const credentialWatchDelay = 100 * time.Millisecond

// longPolls is what tells a long poll to stop waiting.
type longPolls struct {
	serving       context.Context
	authenticator *auth.Authenticator
	guard         *httpauth.Guard
}

// longPoll calls a method that stops waiting, as a stream does, when its credential ends or the server stops serving.
func longPoll[Request, Response any](
	ctx context.Context, polls longPolls, request *Request, method func(context.Context, *Request, <-chan struct{}) (*Response, error),
) (*Response, error) {
	credential, err := polls.guard.Credential(ctx)
	if err != nil {
		return nil, err
	}

	waiting, stopWaiting := context.WithCancel(polls.serving)
	defer stopWaiting()

	defer time.AfterFunc(credentialWatchDelay, func() {
		_ = polls.authenticator.WaitUntilInvalid(waiting, auth.CallerFrom(ctx), credential) // The next poll gets the error.

		stopWaiting()
	}).Stop()

	return method(ctx, request, waiting.Done())
}
