package workflow

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/execution"
	"github.com/dakik-dev/dakik/internal/column"
)

// The error codes that Dakik itself gives an attempt.
const (
	codeTimeout           = "TIMEOUT"
	codeRejected          = "REJECTED"
	codeCancelled         = "CANCELLED"
	codeExpressionFailed  = "EXPRESSION_FAILED"
	codeInvalidCommand    = "INVALID_COMMAND"
	codeInvalidOutput     = "INVALID_OUTPUT"
	codeOutputTooLarge    = "OUTPUT_TOO_LARGE"
	codeExecutionTooLarge = "EXECUTION_TOO_LARGE"
)

// machine is an execution while a transaction works on it. Its methods read no clock and do no I/O: they change the
// state, and list what else is to be written.
type machine struct {
	column.Progress

	row     ent.Execution
	outputs map[string]json.RawMessage

	definition *definition
	paused     bool
	now        time.Time
	scope      scope

	effects
}

// effects are what is to be written beside the row.
type effects struct {
	changed, outputsChanged bool
	// settled says that the execution has just ended, or come to need an operator.
	settled bool
	ended   []*ent.Transition
	// late are results of attempts that had already ended.
	late []result
	// stopRun is a run that must send no more.
	stopRun int64
	// repeatWith is the input of the execution that is to follow.
	repeatWith json.RawMessage
}

// newMachine returns an execution that has taken no step.
func newMachine(row ent.Execution, of *definition, paused bool, now time.Time) *machine {
	row.Status, row.CreatedAt = execution.StatusRunning, now

	m := &machine{row: row, definition: of, paused: paused, now: now}
	m.IdleSince = now
	m.await(column.Leader, &now)

	return m
}

func (m *machine) undoing() bool {
	return m.row.Status == execution.StatusCompensating || m.row.Status == execution.StatusCompensationFailed
}

func (m *machine) step() *step {
	return m.definition.steps[m.Step]
}

func (m *machine) action() *action {
	if m.undoing() {
		return m.step().undo
	}

	return m.step().do
}

func (m *machine) mark() *column.StepState {
	for len(m.Steps) <= m.Step {
		m.Steps = append(m.Steps, column.StepState{Status: column.StepPending})
	}

	return &m.Steps[m.Step]
}

func (m *machine) await(what column.Awaited, until *time.Time) {
	m.Awaiting, m.Since, m.Until, m.changed = what, m.now, until, true
}

// after returns the instant that much later, as the database would store it.
func (m *machine) after(length time.Duration) *time.Time {
	return new(m.now.Add(length).Truncate(time.Microsecond))
}

// deadline is when an attempt that starts now times out, if it does.
func (m *machine) deadline() *time.Time {
	if m.action().limit == 0 {
		return nil
	}

	return m.after(m.action().limit)
}

// catchUp does what has fallen due.
func (m *machine) catchUp() {
	if m.Awaiting == column.Resume && !m.paused {
		m.proceed()
	}

	if m.Until == nil || m.now.Before(*m.Until) {
		return
	}

	switch m.Awaiting {
	case column.Sleep:
		m.succeed(nil)
	case column.Result, column.Signaled:
		m.timeOut()
	case column.Device:
		m.stopCommand()
	default:
		m.proceed()
	}
}

// proceed goes on from a wait between attempts.
func (m *machine) proceed() {
	if m.undoing() || m.Step < len(m.Steps) && m.mark().Status == column.StepRunning {
		m.offer()
	} else {
		m.forward()
	}
}

// forward goes to the first step, from the current one on, whose condition holds.
func (m *machine) forward() {
	for m.Attempt = 0; m.Step < len(m.definition.steps); m.Step++ {
		if m.heldByPause() {
			return
		}

		wanted, err := m.holds(m.step().when, true)

		switch {
		case err != nil:
			m.refuse(codeExpressionFailed, "when: "+err.Error())

			return
		case wanted:
			m.mark().Status = column.StepRunning
			m.offer()

			return
		default:
			m.mark().Status = column.StepSkipped
		}
	}

	m.finish()
}

// offer gets the next attempt of the step, or of its undo, under way.
func (m *machine) offer() {
	if m.heldByPause() {
		return
	}

	switch action := m.action(); action.kind {
	case taskAction:
		m.await(column.Worker, nil)
	case commandAction:
		m.await(column.Dispatch, nil)
	case sleepAction:
		m.begin(column.Sleep, m.after(action.limit))
	case waitAction:
		m.begin(column.Signaled, m.deadline())
		m.useSignal()
	}
}

// heldByPause is asked before every forward attempt.
func (m *machine) heldByPause() bool {
	held := m.paused && !m.undoing()
	if held {
		m.await(column.Resume, nil)
	}

	return held
}

// useSignal ends the wait in progress, if its signal has come.
func (m *machine) useSignal() {
	if m.Awaiting != column.Signaled {
		return
	}

	at := slices.IndexFunc(m.Signals, func(signal column.Signal) bool { return signal.Name == m.action().name })
	if at < 0 {
		return
	}

	signal := m.Signals[at]
	m.Signals = slices.Delete(m.Signals, at, at+1)

	if signal.Reject {
		m.fail(column.Failure{Code: codeRejected, Message: "rejected by " + signal.By, Permanent: true}, false).Output = signal.Payload
	} else {
		m.succeed(signal.Payload)
	}
}

// finish follows the last step.
func (m *machine) finish() {
	again, err := m.holds(m.definition.repeatWhile, false)
	if err != nil {
		m.turnBack(&column.Failure{Code: codeExpressionFailed, Message: tidyMessage("repeat_while: " + err.Error()), Permanent: true})

		return
	}

	if again {
		m.repeatWith = m.row.Input

		for _, done := range m.definition.steps {
			if output, has := m.outputs[done.name]; has {
				m.repeatWith = output
			}
		}
	}

	m.end(execution.StatusSucceeded)
}

func (m *machine) end(status execution.Status) {
	m.row.Status, m.row.EndedAt, m.settled = status, new(m.now), true
	m.await("", nil)
}

func (m *machine) holds(condition *expression, ifNone bool) (bool, error) {
	if condition == nil {
		return ifNone, nil
	}

	return m.inScope().holds(condition)
}

func (m *machine) inScope() *scope {
	m.scope.input, m.scope.outputs, m.scope.scheduledAt = m.row.Input, m.outputs, m.row.ScheduledAt

	return &m.scope
}

// setOutput with nil removes one.
func (m *machine) setOutput(step string, output json.RawMessage) {
	if m.outputs == nil {
		m.outputs = map[string]json.RawMessage{}
	}

	if m.outputs[step] = output; output == nil {
		delete(m.outputs, step)
	}

	m.outputsChanged, m.scope.variables = true, nil
}

func (m *machine) size() int {
	size := len(m.row.Input)

	for _, output := range m.outputs {
		size += len(output)
	}

	for _, signal := range m.Signals {
		size += len(signal.Payload)
	}

	return size
}
