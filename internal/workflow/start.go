package workflow

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/dakik-dev/dakik/ent/execution"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/idempotency"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/workflow/definition"
	"github.com/dakik-dev/dakik/internal/workflow/machine"
)

// StartExecution starts an execution.
func (s *Service) StartExecution(ctx context.Context, request *workflowv1.StartExecutionRequest) (*workflowv1.StartExecutionResponse, error) {
	input, err := encodeField("input", request.GetInput())
	if err != nil {
		return nil, err
	}

	if actor, known := audit.ActorOf(ctx); known && request.GetRequestId() == "" && !request.GetValidateOnly() {
		outcome, err := s.starts.Do(ctx, plainStart{starter{request.GetWorkflow(), actor}, input})
		if err = cmp.Or(err, outcome.refusal); err != nil {
			return nil, err
		}

		return &workflowv1.StartExecutionResponse{Execution: encodeWithData(outcome.started)}, nil
	}

	return idempotency.Tx(ctx, s.db, request, request.GetWorkflow(),
		func(tx *postgres.Tx) (*workflowv1.StartExecutionResponse, idempotency.Made, error) {
			started, made, err := s.start(ctx, tx, "StartExecution", request, input)
			if err != nil {
				return nil, made, err
			}

			return &workflowv1.StartExecutionResponse{Execution: encodeWithData(started[0])}, made, nil
		})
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
			started, made, err := s.start(ctx, tx, "BatchStartExecutions", request, inputs...)
			if request.GetValidateOnly() {
				started = nil
			}

			return &workflowv1.BatchStartExecutionsResponse{ExecutionIds: idsOf(started)}, made, err
		})
}

// plainStart is a StartExecution with no request id to look up, and so can share a transaction with others.
type plainStart struct {
	starter

	input json.RawMessage
}

type starter struct {
	workflow string
	actor    audit.Actor
}

type startOutcome struct {
	started *machine.Execution
	refusal error
}

// startTogether makes one transaction for each caller and workflow, so that none fails through another's fault.
func (s *Service) startTogether(ctx context.Context, wanted []plainStart) ([]startOutcome, error) {
	outcomes, places := make([]startOutcome, len(wanted)), map[starter][]int{}

	for i, one := range wanted {
		places[one.starter] = append(places[one.starter], i)
	}

	for by, its := range places {
		var started []*machine.Execution

		err := s.db.Tx(ctx, func(tx *postgres.Tx) (err error) {
			started, _, err = s.start(audit.WithActor(ctx, by.actor), tx, "StartExecution",
				&workflowv1.StartExecutionRequest{Workflow: by.workflow}, list.Map(its, func(i int) json.RawMessage { return wanted[i].input })...)

			return err
		})

		for n, i := range its {
			if outcomes[i].refusal = err; err == nil {
				outcomes[i].started = started[n]
			}
		}
	}

	return outcomes, nil
}

type startRequest interface {
	GetWorkflow() string
	GetValidateOnly() bool
}

func (s *Service) start(
	ctx context.Context, tx *postgres.Tx, action string, request startRequest, inputs ...json.RawMessage,
) (started []*machine.Execution, made idempotency.Made, err error) {
	of, current, err := s.findCurrent(ctx, tx.Client, request.GetWorkflow())
	if err != nil {
		return nil, made, err
	}

	now := s.now()

	for _, input := range inputs {
		state := machine.State{WorkflowID: of.ID, Version: of.Version, Input: input, ScheduledAt: now}
		started = append(started, machine.Start(state, current, of.Paused, now))
	}

	if request.GetValidateOnly() {
		return started, made, nil
	}

	if err := s.save(ctx, tx, started); err != nil {
		return nil, made, err
	}

	changes := list.Map(started, func(m *machine.Execution) audit.Change {
		return audit.Change{Resource: auditResource(m), After: encodeForAudit(m)}
	})

	return started, idempotency.MadeRows(execution.Table, idsOf(started)...), audit.Record(ctx, tx, now, action, changes...)
}

// startCatchingPanic keeps one execution from failing the others of its transaction.
func startCatchingPanic(state machine.State, compiled *definition.Definition, paused bool, now time.Time) (_ *machine.Execution, err error) {
	defer apierror.Catch(&err)

	return machine.Start(state, compiled, paused, now), nil
}

func idsOf(machines []*machine.Execution) []int64 {
	return list.Map(machines, func(m *machine.Execution) int64 { return m.ID })
}
