package client

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/structpb"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

// action is a call of the handler. It copies what it needs from the command, which the handler may change.
type action struct {
	deviceID string
	key      string
	runID    int64
	attempt  int32
	safe     bool
	// newest is the highest attempt that the outcome will answer.
	newest int32
	output *structpb.Struct
	// ended is set once it has an outcome.
	ended *outcome

	cancel   context.CancelFunc
	returned chan *automationv1.CommandError
	// overdue is closed when the device's next command is to wait no longer.
	overdue     chan struct{}
	interrupted bool
}

func newAction(command *automationv1.Command, cancel context.CancelFunc) *action {
	return &action{
		deviceID: command.GetDeviceId(),
		key:      command.GetIdempotencyKey(),
		runID:    command.GetRunId(),
		attempt:  command.GetAttempt(),
		safe:     command.GetSafe(),
		newest:   command.GetAttempt(),
		cancel:   cancel,
		returned: make(chan *automationv1.CommandError, 1),
		overdue:  make(chan struct{}),
	}
}

// interrupt ends the handler's context, and gives it a moment to return.
func (a *action) interrupt() {
	if !a.interrupted {
		a.interrupted = true

		a.cancel()
		time.AfterFunc(cancelTimeout, func() { close(a.overdue) })
	}
}
