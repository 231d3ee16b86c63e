package machine

import (
	"slices"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/column"
)

const maxSignals = 100

// Signal ends the wait for a signal, or keeps it for a wait to come. After an error, the execution must not be saved.
func (e *Execution) Signal(signal column.Signal) error {
	switch {
	case !e.Definition.WaitsFor(signal.Name):
		return apierror.Invalid("signal", "no step of version %d of %s waits for %q", e.Version, e.Definition.Source.GetName(), signal.Name)
	case e.Status != StatusRunning && e.Status != StatusHeld:
		return e.statusError("it waits for no more signals")
	}

	e.Signals, e.Changed = append(e.Signals, signal), true

	if e.Size() > maxExecutionBytes {
		return apierror.Field(apiv1.ErrorReason_ERROR_REASON_EXECUTION_LIMIT, "payload", executionTooLarge)
	}

	if e.consumeSignal(); len(e.Signals) > maxSignals {
		return apierror.New(apiv1.ErrorReason_ERROR_REASON_EXECUTION_LIMIT, "execution %d already keeps %d signals", e.ID, maxSignals)
	}

	return nil
}

// consumeSignal ends the wait in progress with the oldest signal of its name, if one has come.
func (e *Execution) consumeSignal() {
	if e.Awaiting != column.Signaled {
		return
	}

	at := slices.IndexFunc(e.Signals, func(signal column.Signal) bool { return signal.Name == e.Action().Name })
	if at < 0 {
		return
	}

	signal := e.Signals[at]
	e.Signals = slices.Delete(e.Signals, at, at+1)

	if signal.Reject {
		e.fail(column.Failure{Code: codeRejected, Message: "rejected by " + signal.By, Permanent: true}, false).Output = signal.Payload
	} else {
		e.succeed(signal.Payload)
	}
}
