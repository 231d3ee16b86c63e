package workflow

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/dakik-dev/dakik/ent/execution"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/idempotency"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/sleep"
	"github.com/dakik-dev/dakik/internal/workflow/definition"
	"github.com/dakik-dev/dakik/internal/workflow/machine"
)

// maxStartGroupBytes bounds the inputs of the starts that share a transaction, each of which is copied several times.
const maxStartGroupBytes = 4 << 20

// startCall is a StartExecution that waits to be served with others.
type startCall struct {
	*workflowv1.StartExecutionRequest

	actor audit.Actor
	input json.RawMessage
}

type startResult = idempotency.Result[*workflowv1.StartExecutionResponse]

// StartExecution starts an execution. Calls that arrive together share a transaction.
func (s *Service) StartExecution(ctx context.Context, request *workflowv1.StartExecutionRequest) (*workflowv1.StartExecutionResponse, error) {
	input, err := encodeField("input", request.GetInput())
	if err != nil {
		return nil, err
	}

	actor, known := audit.ActorOf(ctx)
	if !known {
		return nil, errors.New("the start has no actor")
	}

	// A repeat whose first call is still at work on another replica waits here, where it delays no other start.
	for retry := sleep.NewBackoff(); ; {
		result, err := s.starts.Do(ctx, startCall{request, actor, input})
		if !errors.Is(result.Err, idempotency.ErrInProgress) {
			return result.Response, cmp.Or(err, result.Err)
		}

		if !sleep.For(ctx, retry.NextBackOff()) {
			return nil, ctx.Err()
		}
	}
}

// serveStarts makes a transaction for each caller and workflow, so that none fails because of another.
func (s *Service) serveStarts(ctx context.Context, calls []startCall) ([]startResult, error) {
	results := make([]startResult, len(calls))

	for _, indexes := range groupStarts(calls) {
		group := list.Map(indexes, func(i int) startCall { return calls[i] })
		ctx := audit.WithActor(ctx, group[0].actor)
		start := func(tx *postgres.Tx, calls []startCall) ([]startResult, error) { return s.startEach(ctx, tx, calls) }

		for n, result := range idempotency.Batch(ctx, s.db, group, group[0].GetWorkflow(), start) {
			results[indexes[n]] = result
		}
	}

	return results, nil
}

// groupStarts returns the indexes of the calls of each transaction.
func groupStarts(calls []startCall) (groups [][]int) {
	type key struct {
		workflow string
		actor    audit.Actor
	}

	latest, bytes := map[key]int{}, map[key]int{}

	for i, call := range calls {
		k := key{call.GetWorkflow(), call.actor}

		if _, found := latest[k]; !found || bytes[k] >= maxStartGroupBytes {
			latest[k], bytes[k], groups = len(groups), 0, append(groups, nil)
		}

		groups[latest[k]] = append(groups[latest[k]], i)
		bytes[k] += len(call.input)
	}

	return groups
}

// startEach is for calls that name the same workflow.
func (s *Service) startEach(ctx context.Context, tx *postgres.Tx, calls []startCall) ([]startResult, error) {
	start, err := s.starterOf(ctx, tx, calls[0].GetWorkflow())
	if err != nil {
		return nil, err
	}

	var toSave []*machine.Execution

	results, started := make([]startResult, len(calls)), make([]*machine.Execution, len(calls))

	for i, call := range calls {
		if started[i], results[i].Err = start(call.input); results[i].Err == nil && !call.GetValidateOnly() {
			toSave = append(toSave, started[i])
		}
	}

	if err := s.saveStarted(ctx, tx, "StartExecution", toSave); err != nil {
		return nil, err
	}

	for i, e := range started {
		if e != nil {
			results[i].Response = &workflowv1.StartExecutionResponse{Execution: encodeWithData(e)}
			results[i].Made = idempotency.MadeRows(execution.Table, e.ID)
		}
	}

	return results, nil
}

// BatchStartExecutions starts all of the executions or none.
func (s *Service) BatchStartExecutions(
	ctx context.Context, request *workflowv1.BatchStartExecutionsRequest,
) (*workflowv1.BatchStartExecutionsResponse, error) {
	inputs := make([]json.RawMessage, len(request.GetInputs()))

	for i, given := range request.GetInputs() {
		var err error
		if inputs[i], err = encodeField(fmt.Sprintf("inputs[%d]", i), given); err != nil {
			return nil, err
		}
	}

	return idempotency.Tx(ctx, s.db, request, request.GetWorkflow(),
		func(tx *postgres.Tx) (*workflowv1.BatchStartExecutionsResponse, idempotency.Made, error) {
			ids, err := s.startAll(ctx, tx, request, inputs)

			return &workflowv1.BatchStartExecutionsResponse{ExecutionIds: ids}, idempotency.MadeRows(execution.Table, ids...), err
		})
}

func (s *Service) startAll(
	ctx context.Context, tx *postgres.Tx, request *workflowv1.BatchStartExecutionsRequest, inputs []json.RawMessage,
) ([]int64, error) {
	start, err := s.starterOf(ctx, tx, request.GetWorkflow())
	if err != nil {
		return nil, err
	}

	started := make([]*machine.Execution, len(inputs))

	for i, input := range inputs {
		if started[i], err = start(input); err != nil {
			return nil, err
		}
	}

	if request.GetValidateOnly() {
		return nil, nil
	}

	err = s.saveStarted(ctx, tx, "BatchStartExecutions", started)

	return list.Map(started, func(e *machine.Execution) int64 { return e.ID }), err
}

// starterOf returns a function that starts executions of a workflow's current version, and stores nothing.
func (s *Service) starterOf(ctx context.Context, tx *postgres.Tx, name string) (func(input json.RawMessage) (*machine.Execution, error), error) {
	row, current, err := s.findCurrent(ctx, tx.Client, name)
	if err != nil {
		return nil, err
	}

	now := s.now()

	return func(input json.RawMessage) (*machine.Execution, error) {
		return startCatchingPanic(machine.State{WorkflowID: row.ID, Version: row.Version, Input: input, ScheduledAt: now}, current, row.Paused, now)
	}, nil
}

// startCatchingPanic keeps one execution from failing the others of its transaction.
func startCatchingPanic(state machine.State, compiled *definition.Definition, paused bool, now time.Time) (_ *machine.Execution, err error) {
	defer apierror.Catch(&err)

	return machine.Start(state, compiled, paused, now), nil
}

// saveStarted stores and audits new executions.
func (s *Service) saveStarted(ctx context.Context, tx *postgres.Tx, action string, started []*machine.Execution) error {
	if len(started) == 0 {
		return nil
	}

	if err := s.save(ctx, tx, started); err != nil {
		return err
	}

	return audit.Record(ctx, tx, started[0].CreatedAt, action, list.Map(started, func(e *machine.Execution) audit.Change {
		return audit.Change{Resource: auditResource(e), After: encodeForAudit(e)}
	})...)
}
