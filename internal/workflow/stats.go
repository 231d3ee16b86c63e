package workflow

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/ent/execution"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/api/convert"
)

// GetWorkflowStats sums up a workflow's executions on record.
func (s *Service) GetWorkflowStats(ctx context.Context, request *workflowv1.GetWorkflowStatsRequest) (*workflowv1.GetWorkflowStatsResponse, error) {
	of, err := findWorkflow(ctx, s.db.Client, request.GetWorkflow())
	if err != nil {
		return nil, err
	}

	version, err := s.findVersion(ctx, of, cmp.Or(request.GetVersion(), of.Version))
	if err != nil {
		return nil, err
	}

	sums := &sums{stats: &workflowv1.GetWorkflowStatsResponse{}}
	for _, name := range stepNames(version.source) {
		sums.step(name)
	}

	chosen := []any{
		of.ID, request.GetVersion(), convert.Time(request.GetStartedFrom(), time.Microsecond), convert.Time(request.GetStartedBefore(), time.Microsecond),
	}

	statements := &pgx.Batch{}
	statements.Queue(sumExecutions, append(slices.Clone(chosen), s.now())...).Query(sums.addExecutions)
	statements.Queue(sumTransitions, chosen...).Query(sums.addTransitions)

	if err := s.db.Send(ctx, statements); err != nil {
		return nil, err
	}

	stats, wait := sums.stats, max(0, sums.wall-sums.work)
	stats.WorkTime, stats.WaitTime, stats.WallTime = sums.work.encode(), wait.encode(), sums.wall.encode()
	stats.LongestExecution, stats.WorkSavedByRedrive = sums.longest.encode(), sums.saved.encode()

	if prices := request.GetPrices(); prices != nil {
		stats.Cost = compareCosts(prices, sums.work, wait, stats.GetTransitions())
	}

	return stats, nil
}

type sums struct {
	stats                      *workflowv1.GetWorkflowStatsResponse
	work, wall, longest, saved micros
}

func (s *sums) addExecutions(rows pgx.Rows) error {
	var (
		status                     string
		count                      int64
		work, saved, wall, longest micros
	)

	_, err := pgx.ForEachRow(rows, []any{&status, &count, &work, &saved, &wall, &longest}, func() error {
		s.stats.Executions += count
		s.work, s.saved, s.wall, s.longest = s.work+work, s.saved+saved, s.wall+wall, max(s.longest, longest)

		switch execution.Status(status) {
		case execution.StatusRunning, execution.StatusCompensating:
			s.stats.Running += count
		case execution.StatusHeld, execution.StatusCompensationFailed:
			s.stats.NeedingOperator += count
		case execution.StatusSucceeded:
			s.stats.Succeeded = count
		case execution.StatusFailed:
			s.stats.Failed = count
		case execution.StatusCancelled:
			s.stats.Cancelled = count
		}

		return nil
	})

	return err
}

func (s *sums) addTransitions(rows pgx.Rows) error {
	var (
		name                                   string
		undo                                   bool
		reached, attempts, successes, failures int64
		work                                   micros
	)

	_, err := pgx.ForEachRow(rows, []any{&name, &undo, &reached, &attempts, &successes, &failures, &work}, func() error {
		if s.stats.Transitions += attempts; undo {
			s.stats.CompensationSteps += successes

			return nil
		}

		step := s.step(name)
		step.Reached, step.Attempts, step.Errors, step.WorkTime = reached, attempts, failures, work.encode()
		step.AttemptsPerReached = float64(attempts) / float64(reached)

		return nil
	})

	return err
}

func (s *sums) step(name string) *workflowv1.StepStats {
	at := slices.IndexFunc(s.stats.GetSteps(), func(step *workflowv1.StepStats) bool { return step.GetName() == name })
	if at < 0 {
		at, s.stats.Steps = len(s.stats.GetSteps()), append(s.stats.Steps, &workflowv1.StepStats{Name: name})
	}

	return s.stats.GetSteps()[at]
}

func compareCosts(prices *workflowv1.Prices, work, wait micros, transitions int64) *workflowv1.Cost {
	const forEver = 1 << 62

	unit := float64(cmp.Or(prices.GetTimeUnit().AsDuration(), time.Second)) / float64(time.Microsecond)
	slot := float64(work) + float64(wait)**cmp.Or(prices.WaitMultiplier, new(1.0))
	forTransitions := float64(transitions) * prices.GetPerTransition()

	cost := &workflowv1.Cost{
		InFunction:       slot / unit * prices.GetPerTimeUnit(),
		Orchestrated:     float64(work)/unit*prices.GetPerTimeUnit() + forTransitions,
		FunctionSlotTime: micros(min(slot, forEver)).encode(),
	}

	if prices.GetPerTimeUnit() > 0 {
		cost.BreakEvenWait = micros(min(forTransitions/prices.GetPerTimeUnit()*unit, forEver)).encode()
	}

	return cost
}
