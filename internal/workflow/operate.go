package workflow

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/dakik-dev/dakik/ent/execution"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/api/idempotency"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/workflow/machine"
)

// SignalExecution ends a wait, or keeps the signal for one.
func (s *Service) SignalExecution(ctx context.Context, request *workflowv1.SignalExecutionRequest) (*workflowv1.SignalExecutionResponse, error) {
	payload, err := encodeField("payload", request.GetPayload())
	if err != nil {
		return nil, err
	}

	signal := column.Signal{Name: request.GetSignal(), Payload: payload, Reject: request.GetReject(), By: audit.ActorName(ctx)}

	return idempotency.Tx(ctx, s.db, request, strconv.FormatInt(request.GetId(), 10),
		func(tx *postgres.Tx) (*workflowv1.SignalExecutionResponse, idempotency.Made, error) {
			after, err := s.operate(ctx, tx, "SignalExecution", request.GetId(), func(e *machine.Execution) error { return e.Signal(signal) })

			return &workflowv1.SignalExecutionResponse{Execution: after}, idempotency.MadeRows(execution.Table, request.GetId()), err
		})
}

// CancelExecution undoes an execution.
func (s *Service) CancelExecution(ctx context.Context, request *workflowv1.CancelExecutionRequest) (*workflowv1.CancelExecutionResponse, error) {
	response := &workflowv1.CancelExecutionResponse{}

	return response, s.operatorDB.Tx(ctx, func(tx *postgres.Tx) (err error) {
		response.Execution, err = s.operate(ctx, tx, "CancelExecution", request.GetId(), (*machine.Execution).Cancel)

		return err
	})
}

// RedriveExecution resumes an execution, or its undo.
func (s *Service) RedriveExecution(ctx context.Context, request *workflowv1.RedriveExecutionRequest) (*workflowv1.RedriveExecutionResponse, error) {
	return idempotency.Tx(ctx, s.db, request, strconv.FormatInt(request.GetId(), 10),
		func(tx *postgres.Tx) (*workflowv1.RedriveExecutionResponse, idempotency.Made, error) {
			after, err := s.operate(ctx, tx, "RedriveExecution", request.GetId(),
				func(e *machine.Execution) error { return e.Redrive(request.GetSkipUndo()) })

			return &workflowv1.RedriveExecutionResponse{Execution: after}, idempotency.MadeRows(execution.Table, request.GetId()), err
		})
}

// operate makes an operator's change to one execution, and audits it unless it changed nothing.
func (s *Service) operate(
	ctx context.Context, tx *postgres.Tx, action string, id int64, change func(*machine.Execution) error,
) (*workflowv1.Execution, error) {
	b, err := s.store.LockExecution(ctx, tx, id)
	if err != nil {
		return nil, err
	}

	if err := s.catchUp(ctx, b); err != nil {
		return nil, err
	}

	if len(b.Executions) == 0 {
		return nil, fmt.Errorf("execution %d cannot be read", id)
	}

	e := b.Executions[0]
	before := encodeForAudit(e)

	err = change(e)

	repeated := errors.Is(err, machine.ErrAlreadyCancelled)
	if err != nil && !repeated {
		return nil, err
	}

	if err := s.save(ctx, tx, b.Executions); err != nil || repeated {
		return encodeWithData(e), err
	}

	return encodeWithData(e), audit.Record(ctx, tx, b.Now, action, audit.Change{Resource: auditResource(e), Before: before, After: encodeForAudit(e)})
}
