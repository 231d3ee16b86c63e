package machine

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/api/storable"
	"github.com/dakik-dev/dakik/internal/column"
)

// AwaitedHandler names the handler of the task that waits for a worker. It is empty if none does.
func (e *Execution) AwaitedHandler() string {
	if e.Awaiting != column.Worker {
		return ""
	}

	return e.Action().Name
}

// LeaseTask begins the attempt of the task that waits for a worker, and so its timeout. It reports false if no task
// waits, or if a pause stops it. The attempt's number is then Transitions.
func (e *Execution) LeaseTask() bool {
	if e.Awaiting != column.Worker || e.stopIfPaused() {
		return false
	}

	e.beginAttempt(column.Result, e.deadline())

	return true
}

// IdempotencyKey is the same for every attempt of the current task. It changes only when a redrive does again a step
// that had finished or been undone.
func (e *Execution) IdempotencyKey() string {
	key := fmt.Sprintf("%d:%s:%d", e.ID, e.step().Name, e.stepState().Round+1)
	if e.Undoing() {
		key += ":undo"
	}

	return key
}

// Heartbeat starts the timeout of an attempt again, and reports false if no worker has that attempt.
func (e *Execution) Heartbeat(number int32) bool {
	if !e.isLeased(number) {
		return false
	}

	e.Until, e.Changed = e.deadline(), true

	return true
}

func (e *Execution) isLeased(number int32) bool {
	return e.Awaiting == column.Result && e.Transitions == number
}

// Result is a worker's answer to the attempt with that number, ready to be stored.
type Result struct {
	Number int32
	Output json.RawMessage
	// Failure is nil for a success.
	Failure *column.Failure
}

// NewResult accepts any answer, since a lost one would leave its step to time out and be done again. An output that
// cannot be stored becomes a permanent failure.
func NewResult(number int32, given *workflowv1.TaskResult) Result {
	if failure := given.GetError(); failure != nil {
		return Result{Number: number, Failure: &column.Failure{
			Code:      cmp.Or(storable.Truncate(failure.GetCode(), maxCodeLength), codeWorkerError),
			Message:   truncateMessage(failure.GetMessage()),
			Permanent: failure.GetPermanent(),
		}}
	}

	output, err := EncodeData(given.GetOutput())
	if err == nil {
		return Result{Number: number, Output: output}
	}

	failure := &column.Failure{Code: codeInvalidOutput, Message: truncateMessage("the output " + err.Error()), Permanent: true}
	if errors.Is(err, ErrDataTooLarge) {
		failure.Code = codeOutputTooLarge
	}

	return Result{Number: number, Failure: failure}
}

// TakeResult ends the attempt that the result answers. If that has already ended, the result is only noted.
func (e *Execution) TakeResult(result Result) workflowv1.TaskResultEffect {
	switch {
	case result.Number > e.Transitions:
		return workflowv1.TaskResultEffect_TASK_RESULT_EFFECT_UNKNOWN_TOKEN
	case !e.isLeased(result.Number):
		e.LateResults, e.Changed = append(e.LateResults, result), true

		return workflowv1.TaskResultEffect_TASK_RESULT_EFFECT_TOO_LATE
	case result.Failure == nil:
		e.succeed(result.Output)
	default:
		e.fail(*result.Failure, result.Failure.Code == codeTimeout)
	}

	return workflowv1.TaskResultEffect_TASK_RESULT_EFFECT_APPLIED
}
