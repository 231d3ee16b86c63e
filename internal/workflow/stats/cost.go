package stats

import (
	"cmp"
	"time"

	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/workflow/definition"
)

// compareCosts prices the same executions twice: in a function that is paid for while it waits, and orchestrated, where
// waiting is free and each transition is paid for.
func compareCosts(prices *workflowv1.Prices, work, wait definition.Micros, transitions int64) *workflowv1.Cost {
	const maxMicros = 1 << 62 // A larger float would overflow its conversion.

	unit := float64(cmp.Or(prices.GetTimeUnit().AsDuration(), time.Second)) / float64(time.Microsecond)
	slot := float64(work) + float64(wait)**cmp.Or(prices.WaitMultiplier, new(1.0))
	forTransitions := float64(transitions) * prices.GetPerTransition()

	cost := &workflowv1.Cost{
		InFunction:       slot / unit * prices.GetPerTimeUnit(),
		Orchestrated:     float64(work)/unit*prices.GetPerTimeUnit() + forTransitions,
		FunctionSlotTime: definition.Micros(min(slot, maxMicros)).Encode(),
	}

	if prices.GetPerTimeUnit() > 0 {
		cost.BreakEvenWait = definition.Micros(min(forTransitions/prices.GetPerTimeUnit()*unit, maxMicros)).Encode()
	}

	return cost
}
