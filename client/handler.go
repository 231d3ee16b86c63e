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

// call runs the handler and returns its outcome. It waits beyond the command's expiry, since the device's next
// command must not overlap this one.
func (h *handlers) call(command *automationv1.Command) *automationv1.CommandError {
	device, key := command.GetDeviceId(), command.GetIdempotencyKey()

	ctx, cancel := context.WithDeadline(h.acting, command.GetExpiresAt().AsTime())
	defer cancel()

	returned := make(chan *automationv1.CommandError, 1)
	go h.guard(ctx, command, returned)

	var result *automationv1.CommandError

	select {
	case result = <-returned:
	case <-h.abandoned:
		result = unknownOutcome("the gateway stopped while its handler was running")
	}

	if result.GetCode() == codeUnknown {
		h.config.Logger.Warn("the device may or may not have acted; the command will not be repeated",
			"device", device, "key", key, "error", result.GetMessage())
	}

	return result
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
