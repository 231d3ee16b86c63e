package workflow

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/execution"
	"github.com/dakik-dev/dakik/ent/transition"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/storable"
	"github.com/dakik-dev/dakik/internal/column"
)

const (
	maxCodeLength    = 64
	maxMessageLength = 2000
)

// begin starts an attempt, and so a transition.
func (m *machine) begin(what column.Awaited, until *time.Time) {
	m.Attempt++
	m.Transitions++
	m.await(what, until)
}

// record ends the attempt in progress.
func (m *machine) record(outcome transition.Outcome) *ent.Transition {
	ended := &ent.Transition{
		Number:    m.Transitions,
		Step:      m.step().name,
		Undo:      m.undoing(),
		Attempt:   m.Attempt,
		Redrive:   m.Redrives,
		Waited:    max(0, m.Since.Sub(m.IdleSince)),
		StartedAt: m.Since,
		EndedAt:   m.now,
		Outcome:   outcome,
		Command:   m.Command,
		RunID:     m.RunID,
	}

	// An attempt ends at its deadline, however late that is noticed. And replicas' clocks may differ a little.
	if m.Awaiting == column.Result {
		if m.Until.Before(m.now) {
			ended.EndedAt = *m.Until
		}

		ended.Work = max(0, ended.EndedAt.Sub(m.Since))
		m.row.Work += ended.Work
	}

	m.ended = append(m.ended, ended)
	m.IdleSince, m.Command, m.RunID, m.Stopping = ended.EndedAt, nil, 0, false

	return ended
}

func (m *machine) succeed(output json.RawMessage) {
	// A command's few bytes always fit: to fail it for them would leave a pump running.
	if !m.undoing() && m.action().kind != commandAction && m.size()+len(output) > maxExecutionBytes {
		m.fail(column.Failure{
			Code: codeExecutionTooLarge, Message: "the output would take the execution past 2 MiB; " + passAKey, Permanent: true,
		}, false)

		return
	}

	ended, mark := m.record(transition.OutcomeSucceeded), m.mark()
	ended.Output, mark.OutcomeUnknown = output, false

	if m.undoing() {
		mark.Status = column.StepUndone
		m.setOutput(m.step().name, nil)
		m.backward()

		return
	}

	mark.Status, mark.Work = column.StepSucceeded, ended.Work
	m.setOutput(m.step().name, output)

	if m.Cancelled {
		m.turnBack(nil)
	} else {
		m.Step++
		m.forward()
	}
}

// fail ends the attempt in progress, and retries it or gives up. A doubtful one may have taken effect.
func (m *machine) fail(failure column.Failure, doubtful bool) *ent.Transition {
	failure.Step, failure.Message = m.step().name, tidyMessage(failure.Message)

	ended := m.record(transition.OutcomeFailed)
	ended.Error = &failure

	calledOff := m.Cancelled && !m.undoing()
	if calledOff && failure.Code == codeCancelled {
		ended.Outcome = transition.OutcomeCancelled
	}

	if !m.undoing() {
		m.mark().OutcomeUnknown = m.mark().OutcomeUnknown || doubtful
	}

	delay, retries := m.action().retryDelay(int(m.Attempt), failure.Code)
	ended.GaveUp = !retries && !failure.Permanent && !calledOff

	switch {
	case calledOff:
		m.mark().Status = column.StepCancelled
		m.turnBack(nil)
	case retries && !failure.Permanent && delay == 0:
		m.offer()
	case retries && !failure.Permanent:
		m.await(column.NextTry, m.after(delay))
	case m.undoing():
		m.UndoError = &failure
		m.needOperator(execution.StatusCompensationFailed)
	default:
		m.mark().Status = column.StepFailed
		m.turnBack(&failure)
	}

	return ended
}

// refuse records an attempt that could not even be made.
func (m *machine) refuse(code, message string) {
	m.begin(column.Leader, nil)
	m.fail(column.Failure{Code: code, Message: message, Permanent: true}, false)
}

func (m *machine) timeOut() {
	awaited := "result"
	if m.Awaiting == column.Signaled {
		awaited = "signal"
	}

	failure := column.Failure{Code: codeTimeout, Message: fmt.Sprintf("no %s came within %s", awaited, m.action().limit)}
	m.fail(failure, true).Outcome = transition.OutcomeTimedOut
}

// stopCommand lets the run send no more. The attempt lasts until the run has ended, since only then is it known
// whether there is anything to undo.
func (m *machine) stopCommand() {
	if !m.Stopping {
		m.Stopping, m.stopRun, m.changed = true, m.RunID, true
	}
}

// runEnded ends the attempt of a command.
func (m *machine) runEnded(run *automationv1.Run) {
	acked := run.GetStatus() == automationv1.RunStatus_RUN_STATUS_ACKED
	late := m.Until != nil && !run.GetUpdatedAt().AsTime().Before(*m.Until)

	switch {
	case acked && (!late || m.undoing()):
		m.succeed(fmt.Appendf(nil, `{"run_id":%d}`, run.GetId()))
	case late:
		failure := column.Failure{Code: codeTimeout, Message: fmt.Sprintf("run %d did not end within %s", run.GetId(), m.action().limit)}
		m.fail(failure, acked || run.GetOutcomeUnknown()).Outcome = transition.OutcomeTimedOut
	default:
		m.fail(column.Failure{Code: run.GetErrorCode(), Message: run.GetErrorMessage()}, run.GetOutcomeUnknown())
	}
}

func tidyMessage(text string) string {
	return storable.Truncate(text, maxMessageLength)
}
