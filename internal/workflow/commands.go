package workflow

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/workflow/machine"
	"github.com/dakik-dev/dakik/internal/workflow/store"
)

const runBatchSize = 5000

// ProcessCommands ends the command steps whose runs have ended, and creates the runs of one batch of new ones. It returns
// when to call it again, or zero. It is a loop of its own because it waits for the devices' locks, which no result of a
// worker should have to.
func (s *Service) ProcessCommands(ctx context.Context) (time.Time, error) {
	collectErr := s.collectEndedRuns(ctx)

	unsent, err := s.store.UnsentCommands(ctx)
	if err != nil || len(unsent) == 0 {
		return time.Time{}, errors.Join(collectErr, err)
	}

	now := s.now()
	err = s.store.WithExecutions(ctx, unsent, func(b *store.Batch) error { return s.sendCommands(ctx, b) })

	return now, errors.Join(collectErr, err)
}

// collectEndedRuns looks at every run that a step waits for.
func (s *Service) collectEndedRuns(ctx context.Context) error {
	for after := int64(0); ; {
		executionOf, err := s.store.AwaitedRuns(ctx, after, runBatchSize)
		if err != nil || len(executionOf) == 0 {
			return err
		}

		runIDs := slices.Collect(maps.Keys(executionOf))

		ended, err := s.devices.EndedRuns(ctx, runIDs)
		if err != nil {
			return err
		}

		var ids []int64
		for runID := range ended {
			ids = append(ids, executionOf[runID])
		}

		err = s.store.WithExecutions(ctx, ids, s.update(ctx, func(e *machine.Execution) {
			if run := ended[e.RunID]; run != nil {
				e.RunEnded(run)
			}
		}))
		if err != nil || len(runIDs) < runBatchSize {
			return err
		}

		after = slices.Max(runIDs)
	}
}

// sendCommands creates each run in the transaction that begins its step's attempt.
func (s *Service) sendCommands(ctx context.Context, b *store.Batch) error {
	var commands []*automationv1.SendCommandRequest

	indexOf := map[*machine.Execution]int{}

	b.Each((*machine.Execution).FireTimer)
	b.Each(func(e *machine.Execution) {
		if command := e.RenderCommand(); command != nil {
			indexOf[e], commands = len(commands), append(commands, command)
		}
	})

	if len(commands) > 0 {
		runIDs, errs, err := s.devices.SendCommands(ctx, b.Tx, commands)
		if err != nil {
			return err
		}

		b.Each(func(e *machine.Execution) {
			switch i, rendered := indexOf[e]; {
			case !rendered:
			case errs[i] != nil:
				e.CommandRejected(errs[i])
			default:
				e.CommandSent(commands[i], runIDs[i])
			}
		})
	}

	return s.save(ctx, b.Tx, b.Executions)
}
