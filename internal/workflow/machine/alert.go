package machine

import (
	"slices"

	"github.com/dakik-dev/dakik/internal/workflow/definition"
)

// decisions are the codes with which somebody's decision ends a kind of step. From a worker they are errors like any other.
var decisions = map[string]definition.Kind{CodeRejected: definition.KindWait, CodeOnHold: definition.KindCommand}

// IsFault reports whether an execution that has settled with an error code at a step has gone wrong. A rejection or a hold is no
// fault, but an undo that is stuck needs an operator whatever stopped it.
func (s Status) IsFault(compiled *definition.Definition, step, code string) bool {
	kind, mayBeDecision := decisions[code]
	decided := mayBeDecision && slices.ContainsFunc(compiled.Steps, func(each *definition.Step) bool { return each.Name == step && each.Do.Kind == kind })

	return s == StatusUndoFailed || (s == StatusFailed || s == StatusHeld) && !decided
}
