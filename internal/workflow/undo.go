package workflow

import (
	"time"

	"github.com/dakik-dev/dakik/ent/execution"
	"github.com/dakik-dev/dakik/internal/column"
)

// turnBack stops going forward, for a failure or, with nil, for a cancel.
func (m *machine) turnBack(failure *column.Failure) {
	m.StoppedAt, m.Error = m.Step, failure

	if failure != nil && m.definition.source.GetHoldOnFailure() {
		m.needOperator(execution.StatusHeld)
	} else {
		m.startUndo()
	}
}

func (m *machine) needOperator(status execution.Status) {
	m.row.Status, m.settled = status, true
	m.await(column.Operator, nil)
}

// startUndo drops the signals that were kept, so that a stale approval cannot open a redrive's wait.
func (m *machine) startUndo() {
	m.Signals = nil
	m.row.Status, m.Step = execution.StatusCompensating, min(m.StoppedAt, len(m.Steps)-1)
	m.backward()
}

// backward goes to the last step, up to the current one, that has something to undo.
func (m *machine) backward() {
	for m.Attempt = 0; m.Step >= 0; m.Step-- {
		if mark := m.mark(); m.step().undo != nil && (mark.Status == column.StepSucceeded || mark.OutcomeUnknown) {
			m.offer()

			return
		}
	}

	if m.Step = m.StoppedAt; m.Cancelled {
		m.end(execution.StatusCancelled)
	} else {
		m.end(execution.StatusFailed)
	}
}

// cancel is for an execution that is running or held.
func (m *machine) cancel() {
	m.Cancelled, m.changed = true, true

	switch m.Awaiting {
	case column.Result:
	case column.Device:
		m.stopCommand()
	case column.Sleep, column.Signaled:
		m.fail(column.Failure{Code: codeCancelled, Message: "the execution was cancelled", Permanent: true}, false)
	case column.Operator:
		m.IdleSince = m.now
		m.startUndo()
	default:
		if m.Step < len(m.Steps) && m.mark().Status == column.StepRunning {
			m.mark().Status = column.StepCancelled
		}

		m.turnBack(nil)
	}
}

// resumeUndo is for an execution whose undo is stuck.
func (m *machine) resumeUndo(skip bool) {
	m.Redrives++
	m.row.Status, m.UndoError, m.IdleSince = execution.StatusCompensating, nil, m.now

	if skip {
		m.mark().Status, m.mark().OutcomeUnknown = column.StepUndoSkipped, false
	}

	m.backward()
}

// redrive is for an execution that is held or has failed.
func (m *machine) redrive() {
	m.Redrives++
	m.row.SavedWork += m.reusableWork()
	m.row.Status, m.row.EndedAt, m.Error, m.IdleSince = execution.StatusRunning, nil, nil, m.now
	m.Step = m.redriveFrom()

	for i := range m.Steps {
		mark, name := &m.Steps[i], m.definition.steps[i].name

		if i < m.Step {
			// Its result is used again, so it is there to be undone again.
			if mark.Status == column.StepUndoSkipped {
				mark.Status = column.StepSucceeded
			}

			continue
		}

		// A step that neither finished nor was undone keeps its key: a worker must be able to tell that it has seen it.
		if m.outputs[name] != nil || mark.Status == column.StepUndone {
			mark.Round++
		}

		mark.Status, mark.Work = column.StepPending, 0
		m.setOutput(name, nil)
	}

	m.forward()
}

// redriveFrom is the failed step, or the earliest that was undone and so has no result left. A command whose undo was
// passed over counts as undone, since its device may be in either state.
func (m *machine) redriveFrom() int {
	for i, mark := range m.Steps {
		if mark.Status == column.StepUndone || mark.Status == column.StepUndoSkipped && m.definition.steps[i].do.kind == commandAction {
			return i
		}
	}

	return m.StoppedAt
}

func (m *machine) reusableWork() (work time.Duration) {
	for _, mark := range m.Steps[:min(m.redriveFrom(), len(m.Steps))] {
		work += mark.Work
	}

	return work
}
