package client

import (
	"context"
	"fmt"
	"runtime/debug"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

// handlers calls the gateway's handler, and gets an outcome from every call whatever the handler does.
type handlers struct {
	*grace

	config GatewayConfig
}

func newHandlers(ctx context.Context, config GatewayConfig) *handlers {
	return &handlers{grace: newGrace(ctx, config.StopTimeout), config: config}
}

// start calls the handler, whose context ends when the command expires or the action is cancelled.
func (h *handlers) start(command *automationv1.Command, setOutput func(*action, map[string]any)) *action {
	ctx, cancel := context.WithDeadline(h.acting, command.GetExpiresAt().AsTime())
	started := newAction(command, cancel)

	ctx = context.WithValue(ctx, outputKey{}, func(output map[string]any) { setOutput(started, output) })

	go h.guard(ctx, command, started.returned)

	return started
}

// await returns the handler's outcome, or false if giveUp comes first. It waits beyond the command's expiry, since a late
// success counts.
func (h *handlers) await(started *action, giveUp <-chan struct{}) (result *automationv1.CommandError, ended bool) {
	select {
	case result = <-started.returned:
	case <-h.abandoned:
		result = unknownOutcome("the gateway stopped while its handler was running")
	case <-giveUp:
		return nil, false
	}

	started.cancel()

	if result.GetCode() == codeUnknown {
		result.Permanent = !started.safe

		h.config.Logger.Warn("the device may or may not have acted",
			"device", started.deviceID, "key", started.key, "may_be_repeated", started.safe, "error", result.GetMessage())
	}

	return result, true
}

// guard sends exactly one outcome, even if the handler panics or ends its goroutine.
func (h *handlers) guard(ctx context.Context, command *automationv1.Command, returned chan<- *automationv1.CommandError) {
	finished := false

	defer func() {
		if finished {
			return
		}

		cause := recover()
		h.config.Logger.Error("the handler panicked", "panic", cause, "stack", string(debug.Stack()))

		returned <- unknownOutcome(fmt.Sprint("the handler panicked: ", cause))
	}()

	returned <- commandError(h.config.Handler(ctx, command))

	finished = true
}
