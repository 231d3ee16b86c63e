// Package stats works out what a workflow's executions on record come to: the statistics (stats.go), their cost
// (cost.go), and what a change of retry policy would have made of them (effect.go).
//
// It does no I/O; the store reads its inputs. A step's rate is over the executions that reached that step, and an undo
// counts towards no step.
package stats

import (
	"slices"

	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/workflow/definition"
	"github.com/dakik-dev/dakik/internal/workflow/machine"
)

// Totals are the sums over some executions of one workflow.
type Totals struct {
	Statuses []*StatusTotals
	Steps    []*StepTotals
}

// StatusTotals are the sums over the executions with one status.
type StatusTotals struct {
	Status                         machine.Status
	Count                          int64
	Work, SavedWork, Wall, Longest definition.Micros
}

// StepTotals are the sums over the attempts of one step, or of its undo.
type StepTotals struct {
	Name                                   string
	Undo                                   bool
	Reached, Attempts, Successes, Failures int64
	Work                                   definition.Micros
}

// Summarize lists the steps of version in order, and then any that only other versions have. Prices may be nil.
func Summarize(totals Totals, version *definition.Definition, prices *workflowv1.Prices) *workflowv1.GetWorkflowStatsResponse {
	var (
		summary                    = &workflowv1.GetWorkflowStatsResponse{}
		work, saved, wall, longest definition.Micros
	)

	for _, status := range totals.Statuses {
		countExecutions(summary, status)
		work, saved, wall, longest = work+status.Work, saved+status.SavedWork, wall+status.Wall, max(longest, status.Longest)
	}

	for _, step := range version.Steps {
		summary.Steps = append(summary.Steps, &workflowv1.StepStats{Name: step.Name})
	}

	for _, step := range totals.Steps {
		countAttempts(summary, step)
	}

	wait := max(0, wall-work)
	summary.WorkTime, summary.WaitTime, summary.WallTime = work.Encode(), wait.Encode(), wall.Encode()
	summary.LongestExecution, summary.WorkSavedByRedrive = longest.Encode(), saved.Encode()

	if prices != nil {
		summary.Cost = compareCosts(prices, work, wait, summary.GetTransitions())
	}

	return summary
}

func countExecutions(summary *workflowv1.GetWorkflowStatsResponse, totals *StatusTotals) {
	summary.Executions += totals.Count

	switch totals.Status {
	case machine.StatusRunning, machine.StatusUndoing:
		summary.Running += totals.Count
	case machine.StatusHeld, machine.StatusUndoFailed:
		summary.NeedingOperator += totals.Count
	case machine.StatusSucceeded:
		summary.Succeeded = totals.Count
	case machine.StatusFailed:
		summary.Failed = totals.Count
	case machine.StatusCancelled:
		summary.Cancelled = totals.Count
	}
}

func countAttempts(summary *workflowv1.GetWorkflowStatsResponse, totals *StepTotals) {
	summary.Transitions += totals.Attempts

	if totals.Undo {
		summary.CompensationSteps += totals.Successes

		return
	}

	step := &workflowv1.StepStats{
		Name: totals.Name, Reached: totals.Reached, Attempts: totals.Attempts, Errors: totals.Failures, WorkTime: totals.Work.Encode(),
		AttemptsPerReached: float64(totals.Attempts) / float64(totals.Reached),
	}

	if at := slices.IndexFunc(summary.GetSteps(), func(listed *workflowv1.StepStats) bool { return listed.GetName() == totals.Name }); at >= 0 {
		summary.Steps[at] = step
	} else {
		summary.Steps = append(summary.Steps, step)
	}
}
