package column

import (
	"encoding/json"
	"time"
)

// Progress is where an execution stands in its definition.
type Progress struct {
	// Step is the index of the step that is being done or undone.
	Step    int   `json:"step"`
	Attempt int32 `json:"attempt,omitempty"`
	// Steps has one for each step that has ever been reached.
	Steps []StepState `json:"marks,omitempty"`

	Awaiting Awaited    `json:"awaiting,omitempty"`
	Since    time.Time  `json:"since"`
	Until    *time.Time `json:"until,omitempty"`
	// IdleSince is when the last transition ended.
	IdleSince time.Time `json:"idle_since"`

	// Command is as it was sent in the run of RunID. Stopping says that the run has been told to stop.
	Command  json.RawMessage `json:"command,omitempty"`
	RunID    int64           `json:"run_id,omitempty"`
	Stopping bool            `json:"stopping,omitempty"`

	// StoppedStep is the step at which the execution stopped going forward.
	StoppedStep int      `json:"turned_at,omitempty"`
	Cancelled   bool     `json:"cancelled,omitempty"`
	Error       *Failure `json:"error,omitempty"`
	UndoError   *Failure `json:"undo_error,omitempty"`

	Signals     []Signal `json:"signals,omitempty"`
	Transitions int32    `json:"transitions,omitempty"`
	Redrives    int32    `json:"redrives,omitempty"`
}

// Awaited is what an execution waits for. The names are those of the API's enum.
type Awaited string

// What an execution can wait for.
const (
	Leader   Awaited = "leader"
	Worker   Awaited = "worker"
	Result   Awaited = "result"
	NextTry  Awaited = "retry"
	Sleep    Awaited = "sleep"
	Signaled Awaited = "signal"
	Dispatch Awaited = "dispatch"
	Device   Awaited = "device"
	Resume   Awaited = "resume"
	Operator Awaited = "operator"
)

// StepState is what has become of one step.
type StepState struct {
	Status StepStatus `json:"status"`
	// Round goes into the step's keys. It rises when a redrive does a finished or undone step again.
	Round int32 `json:"round,omitempty"`
	// OutcomeUnknown says that the step has not succeeded, but may have taken effect.
	OutcomeUnknown bool `json:"doubtful,omitempty"`
	// Work is that of the attempt which succeeded.
	Work time.Duration `json:"work_ns,omitempty"`
}

// StepStatus has the names of the API's enum.
type StepStatus string

// The statuses of a step.
const (
	StepPending     StepStatus = "pending"
	StepRunning     StepStatus = "running"
	StepSkipped     StepStatus = "skipped"
	StepSucceeded   StepStatus = "succeeded"
	StepFailed      StepStatus = "failed"
	StepCancelled   StepStatus = "cancelled"
	StepUndone      StepStatus = "undone"
	StepUndoSkipped StepStatus = "undo_skipped"
)

// Failure is why an attempt of a step failed.
type Failure struct {
	Code      string `json:"code"`
	Message   string `json:"message,omitempty"`
	Permanent bool   `json:"permanent,omitempty"`
	Step      string `json:"step,omitempty"`
}

// Signal has come before its wait.
type Signal struct {
	Name    string          `json:"name"`
	Payload json.RawMessage `json:"payload"`
	Reject  bool            `json:"reject,omitempty"`
	By      string          `json:"by,omitempty"`
}

// LateResult came after its attempt had timed out.
type LateResult struct {
	At     time.Time       `json:"at"`
	Output json.RawMessage `json:"output,omitempty"`
	Error  *Failure        `json:"error,omitempty"`
}
