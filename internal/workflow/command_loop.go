package workflow

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/postgres"
)

const runsAtOnce = 5000

// TendCommands takes in the runs that command steps were waiting for, and opens one batch of new ones. It returns when
// to call it again, or zero. It is a loop of its own because it waits for the devices' locks, which no result of a
// worker should have to.
func (s *Service) TendCommands(ctx context.Context) (time.Time, error) {
	collectErr := s.collectRuns(ctx)

	var unsent []int64

	statements := postgres.IndexedBatch()
	postgres.CollectColumn(statements.Queue(selectUnsent, batchExecutions), &unsent)

	if err := s.db.Send(ctx, statements); err != nil || len(unsent) == 0 {
		return time.Time{}, errors.Join(collectErr, err)
	}

	return s.now(), errors.Join(collectErr, s.change(ctx, unsent, func(b *batch) error { return s.sendCommands(ctx, b) }))
}

func (s *Service) collectRuns(ctx context.Context) error {
	for after := int64(0); ; {
		executionOf := map[int64]int64{}

		statements := postgres.IndexedBatch()
		statements.Queue(selectCommanded, after, runsAtOnce).Query(func(rows pgx.Rows) error {
			var id int64

			_, err := pgx.ForEachRow(rows, []any{&after, &id}, func() error {
				executionOf[after] = id

				return nil
			})

			return err
		})

		if err := s.db.Send(ctx, statements); err != nil || len(executionOf) == 0 {
			return err
		}

		ended, err := s.devices.EndedRuns(ctx, slices.Collect(maps.Keys(executionOf)))
		if err != nil {
			return err
		}

		var ids []int64
		for runID := range ended {
			ids = append(ids, executionOf[runID])
		}

		err = s.change(ctx, ids, func(b *batch) error {
			return b.each(ctx, func(m *machine) error {
				if run := ended[m.RunID]; run != nil {
					m.stopRun = 0
					m.runEnded(run)
				}

				return nil
			})
		})
		if err != nil || len(executionOf) < runsAtOnce {
			return err
		}
	}
}

// sendCommands opens each run in the transaction that begins its step's attempt.
func (s *Service) sendCommands(ctx context.Context, b *batch) error {
	var commands []*automationv1.SendCommandRequest

	place := map[*machine]int{}

	err := b.each(ctx, func(m *machine) error {
		if m.Awaiting != column.Dispatch || m.heldByPause() {
			return nil
		}

		if request, err := m.action().render(m.inScope()); err != nil {
			m.refuse(codeExpressionFailed, err.Error())
		} else {
			place[m], commands = len(commands), append(commands, request)
		}

		return nil
	})
	if err != nil || len(commands) == 0 {
		return err
	}

	runIDs, refusals, err := s.devices.SendCommands(ctx, b.tx, commands)
	if err != nil {
		return err
	}

	return b.each(ctx, func(m *machine) error {
		switch i, sent := place[m]; {
		case !sent:
		case refusals[i] != nil:
			m.refuse(codeInvalidCommand, refusals[i].Error())
		default:
			m.begin(column.Device, m.deadline())
			m.RunID, m.Command = runIDs[i], describeCommand(commands[i])
		}

		return nil
	})
}

func describeCommand(request *automationv1.SendCommandRequest) []byte {
	return []byte(convert.JSONText(map[string]any{
		"device_id":       request.GetDeviceId(),
		"command_type":    request.GetCommandType(),
		"command_payload": request.GetCommandPayload().AsMap(),
	}))
}
