package remote

import (
	"context"
	"errors"
	"time"

	"github.com/dakik-dev/dakik/internal/sleep"
)

const (
	firstPollDelay = 25 * time.Millisecond
	maxPollDelay   = time.Second
)

// Poll calls check until its subject is no longer pending, and notes each change of state. It survives a server's restart.
func Poll(ctx context.Context, server *Server, subject string, check func() (state string, pending bool, err error)) error {
	noted := ""

	for delay := firstPollDelay; sleep.For(ctx, delay); delay = min(2*delay, maxPollDelay) {
		state, pending, err := check()

		switch {
		case err == nil && !pending:
			return nil
		case err != nil && !IsTransient(err):
			return err
		case err != nil:
			state = "lost touch with the server; trying again"
		}

		if state != noted && ctx.Err() == nil {
			server.Note("%s: %s", subject, state)
			noted = state
		}
	}

	return errors.New("stopped waiting")
}
