package machine

import (
	"time"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/workflow/definition"
)

const maxTransitions = 10_000

// Redrive takes an execution that is held or has failed forward again, or resumes an undo that has failed.
func (e *Execution) Redrive(skipUndo bool) error {
	undoFailed := e.Status == StatusUndoFailed

	switch {
	case skipUndo && !undoFailed:
		return e.statusError("it has no stuck undo to skip")
	case !undoFailed && e.Status != StatusHeld && e.Status != StatusFailed:
		return e.statusError("only one that is held, failed or stuck in its undo can be redriven")
	// Only redrives can reach the limit. Each must leave room for the worst, so that no undo is ever cut short by it.
	case !skipUndo && e.Transitions+e.Definition.WorstCase().GetTransitions() > maxTransitions:
		return apierror.New(apiv1.ErrorReason_ERROR_REASON_EXECUTION_LIMIT,
			"another redrive could take execution %d past %d transitions; cancel it or skip its undo, and start a new one", e.ID, maxTransitions)
	}

	e.Redrives++
	e.IdleSince = e.Now

	if undoFailed {
		e.resumeUndo(skipUndo)
	} else {
		e.redriveSteps()
	}

	return nil
}

func (e *Execution) redriveSteps() {
	e.SavedWork += e.ReusableWork()
	e.Status, e.EndedAt, e.Error = StatusRunning, nil, nil
	e.Step = e.redriveFrom()

	for i := range e.Steps {
		state, name := &e.Steps[i], e.Definition.Steps[i].Name

		if i < e.Step {
			// Its result is used again, so it is there to be undone again.
			if state.Status == column.StepUndoSkipped {
				state.Status = column.StepSucceeded
			}

			continue
		}

		// A step that neither finished nor was undone keeps its key: a worker must be able to tell that it has seen it.
		if e.Outputs[name] != nil || state.Status == column.StepUndone {
			state.Round++
		}

		state.Status, state.Work = column.StepPending, 0
		e.setOutput(name, nil)
	}

	e.runNext()
}

// redriveFrom is the failed step, or the earliest that was undone and so has no result left. A command whose undo was
// skipped counts as undone, since its device may be in either state.
func (e *Execution) redriveFrom() int {
	for i, state := range e.Steps {
		isCommand := e.Definition.Steps[i].Do.Kind == definition.KindCommand
		if state.Status == column.StepUndone || state.Status == column.StepUndoSkipped && isCommand {
			return i
		}
	}

	return e.StoppedStep
}

// ReusableWork is the work of the steps that a redrive would not repeat.
func (e *Execution) ReusableWork() (work time.Duration) {
	for _, state := range e.Steps[:min(e.redriveFrom(), len(e.Steps))] {
		work += state.Work
	}

	return work
}
