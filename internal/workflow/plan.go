package workflow

import (
	"cmp"
	"context"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/attempt"
)

// micros is a length of time that may add up to more than the 292 years of a time.Duration.
type micros int64

func microsOf(length time.Duration) micros {
	return micros(length.Microseconds())
}

func (m micros) encode() *durationpb.Duration {
	// Protobuf's own limit is 10,000 years.
	const longest = 315_576_000_000 * 1_000_000

	m = max(-longest, min(m, longest))

	return &durationpb.Duration{Seconds: int64(m / 1e6), Nanos: int32(m % 1e6 * 1000)}
}

func (s *Service) plan(ctx context.Context, workflowID int64, current, next *definition) (plan *workflowv1.Plan, err error) {
	plan = &workflowv1.Plan{Changes: diff(current.source, next.source), After: next.worstCase(), Warnings: next.warnings}

	if current.source != nil {
		plan.Before = current.worstCase()
	}

	plan.Effect, err = s.effect(ctx, workflowID, current, next)

	return plan, err
}

func (d *definition) worstCase() *workflowv1.WorstCase {
	var (
		worst    = &workflowv1.WorstCase{}
		duration micros
	)

	for _, of := range d.steps {
		worst.Attempts += int32(of.do.attempts())
		worst.Transitions += int32(of.do.attempts())
		worst.Unbounded = worst.GetUnbounded() || of.do.kind == waitAction && of.do.limit == 0
		duration += of.do.longest()

		if of.undo != nil {
			worst.Transitions += int32(of.undo.attempts())
			duration += of.undo.longest()
		}
	}

	worst.Duration = duration.encode()

	return worst
}

// longest is how long all of an action's attempts, and the delays between them, can take.
func (a *action) longest() micros {
	each := a.limit
	if a.kind == commandAction {
		each = cmp.Or(a.command.source.GetAckTimeout().AsDuration(), attempt.DefaultAckTimeout)
	}

	total := microsOf(each)
	for _, delay := range a.retry.Delays {
		total += microsOf(delay + each)
	}

	// A command that times out still waits for the sending that is under way.
	if a.kind == commandAction && a.limit > 0 {
		return min(total, microsOf(a.limit+each))
	}

	return total
}
