package workflow

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/list"
)

const (
	defaultPollWait = 20 * time.Second
	// responseBytes ends a response after the task whose data, as JSON, passes it.
	responseBytes = 1 << 20
)

// PollTasks returns tasks as soon as there are any, or none once the wait is over or giveUp is closed.
func (s *Service) PollTasks(
	ctx context.Context, request *workflowv1.PollTasksRequest, giveUp <-chan struct{},
) (*workflowv1.PollTasksResponse, error) {
	handlers := list.Distinct(request.GetHandlers())

	wake, unsubscribe := s.listener.Subscribe(list.Map(handlers, taskTopic)...)
	defer unsubscribe()

	over := time.NewTimer(cmp.Or(request.GetWait(), durationpb.New(defaultPollWait)).AsDuration())
	defer over.Stop()

	for {
		tasks, err := s.claim(ctx, handlers, cmp.Or(request.GetMaxTasks(), 1))
		if err != nil || len(tasks) > 0 {
			return &workflowv1.PollTasksResponse{Tasks: tasks}, err
		}

		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-giveUp:
			return &workflowv1.PollTasksResponse{}, nil
		case <-over.C:
			return &workflowv1.PollTasksResponse{}, nil
		case <-wake:
		}
	}
}

// claim takes the oldest executions' tasks of each handler in turn. It goes on past those that a pause holds.
func (s *Service) claim(ctx context.Context, handlers []string, wanted int32) (tasks []*workflowv1.Task, err error) {
	if err := s.claims.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer s.claims.Release(1)

	// So that a busy handler does not starve those after it.
	handlers = slices.Clone(handlers)
	rand.Shuffle(len(handlers), func(i, j int) { handlers[i], handlers[j] = handlers[j], handlers[i] })

	for {
		found, err := s.changeFound(ctx, func(b *batch) error {
			// Other polls have skipped the rows that were locked but did not fit.
			for i := 0; b.full && i < len(handlers); i++ {
				b.tx.Notify(taskTopic(handlers[i]))
			}

			return b.each(ctx, func(m *machine) error {
				if m.changed = true; m.Awaiting == column.Worker && !m.heldByPause() {
					tasks = append(tasks, m.handOut())
				}

				return nil
			})
		}, lockTasks, responseBytes, handlers, wanted)
		if err != nil || len(tasks) > 0 || found.lastID == 0 {
			return tasks, err
		}
	}
}

// handOut begins the attempt of a task.
func (m *machine) handOut() *workflowv1.Task {
	m.begin(column.Result, m.deadline())

	key := fmt.Sprintf("%d:%s:%d", m.row.ID, m.step().name, m.mark().Round+1)
	if m.undoing() {
		key += ":undo"
	}

	return &workflowv1.Task{
		Token:          token{m.row.ID, m.Transitions}.String(),
		ExecutionId:    m.row.ID,
		Workflow:       m.definition.source.GetName(),
		Step:           m.step().name,
		Handler:        m.action().name,
		Undo:           m.undoing(),
		Attempt:        m.Attempt,
		IdempotencyKey: key,
		ScheduledAt:    timestamppb.New(m.row.ScheduledAt),
		Input:          convert.Struct(m.row.Input),
		Outputs:        m.encodeOutputs(),
		Timeout:        durationpb.New(m.action().limit),
	}
}
