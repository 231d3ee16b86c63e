package machine

import (
	"slices"

	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/workflow/definition"
)

const (
	writeOffMessage    = "the database went back in time, and this may have happened in the time that it lost"
	interruptedMessage = "; its devices have been stopped, and a redrive does not start them again, so cancel it and start a new one if they must be on"
)

// WriteOff is for an execution that was under way when a backup was taken. It stops it where it stands, unless it can
// only have been waiting for a time that is yet to come, and reports whether it now needs an operator. Do not call
// FireTimer first, since that could begin an undo.
//
// Every device is being stopped, so one that has commanded any needs an operator even while it sleeps. Otherwise a watering
// whose pump is off would end as a success.
func (e *Execution) WriteOff() bool {
	interrupted := e.Stoppable()

	if (e.Awaiting == column.Sleep || e.Awaiting == column.NextTry && !e.Undoing()) && e.Until.After(e.Now) && !interrupted {
		return false
	}

	if slices.Contains([]column.Awaited{column.Result, column.Device, column.Sleep, column.Signaled}, e.Awaiting) {
		e.endAttempt(OutcomeFailed).Error = e.writeOffFailure()
	}

	if !e.Undoing() {
		state, kind := e.stepState(), e.Action().Kind
		if state.Status == column.StepRunning && (kind == definition.KindTask || kind == definition.KindCommand) {
			state.OutcomeUnknown = true
		}

		if !e.Cancelled {
			state.Status, e.StoppedStep, e.Error = column.StepFailed, e.Step, e.writeOffFailure()
			if interrupted {
				e.Error.Message += interruptedMessage
			}

			e.awaitOperator(StatusHeld)

			return true
		}

		// It was only waiting for its attempt to end, and no redrive may take it forward again.
		state.Status = column.StepCancelled

		if e.stopForward(nil); !e.Undoing() {
			return false
		}
	}

	e.undoFailed(e.writeOffFailure())

	return true
}

func (e *Execution) writeOffFailure() *column.Failure {
	return &column.Failure{Code: codeRestored, Message: writeOffMessage, Permanent: true, Step: e.step().Name}
}
