// Package definition compiles a workflow as a user wrote it, and answers what can be known from that alone.
//
// It reads no clock and does no I/O. A compiled definition never changes, so executions share it without a lock. Every
// later release compiles the stored definitions again, so what compiles once must go on compiling, and mean the same.
//
//	compile.go      the checks and the defaults
//	expression.go   compiling CEL
//	scope.go        evaluating it, within a cost limit
//	template.go     ${…} in text
//	command.go      a device command from its templates
//	schedule.go     which schedule of one version continues which of the last
//	diff.go         what differs between two versions
//	worst_case.go   the most attempts and time that an execution can take
package definition

import (
	"slices"
	"time"

	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/column"
)

// Definition is a compiled workflow. The zero value stands for one that does not exist yet.
type Definition struct {
	Source *workflowv1.Workflow
	Steps  []*Step
	// RepeatWhile is nil if there is no such condition.
	RepeatWhile *Expression
	Warnings    []string
}

// WaitsFor reports whether any step waits for the signal.
func (d *Definition) WaitsFor(signal string) bool {
	return slices.ContainsFunc(d.Steps, func(s *Step) bool { return s.Do.Kind == KindWait && s.Do.Name == signal })
}

// Step is a compiled step. When and Undo may be nil.
type Step struct {
	Name string
	When *Expression
	Do   *Action
	Undo *Action
}

// Kind is the kind of an action.
type Kind int

// The kinds of action.
const (
	KindTask Kind = iota
	KindSleep
	KindWait
	KindCommand
)

// Action is what a step or its undo does.
type Action struct {
	Kind Kind
	// Name is the handler of a task, or the signal of a wait.
	Name    string
	Command *Command
	Sleep   time.Duration
	Retry   column.Retry
	// Timeout is zero if there is none.
	Timeout time.Duration
}

// MaxAttempts is how many attempts the engine makes at most. A command has one, since its run does the retrying.
func (a *Action) MaxAttempts() int {
	if a.Kind == KindCommand {
		return 1
	}

	return len(a.Retry.Delays) + 1
}

// RetryDelay says how long to wait after that attempt has failed with that code, or that no retry follows.
func (a *Action) RetryDelay(attempt int, code string) (time.Duration, bool) {
	if attempt >= a.MaxAttempts() {
		return 0, false
	}

	return a.Retry.Delay(attempt, code)
}
