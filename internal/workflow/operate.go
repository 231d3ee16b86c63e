package workflow

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/dakik-dev/dakik/ent/execution"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/idempotency"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/postgres"
)

const (
	maxSignals     = 100
	maxTransitions = 10_000
)

// errAlreadySo is a bidding that changes nothing, and so is not audited.
var errAlreadySo = errors.New("it is so already")

// SignalExecution ends a wait, or keeps the signal for one.
func (s *Service) SignalExecution(ctx context.Context, request *workflowv1.SignalExecutionRequest) (*workflowv1.SignalExecutionResponse, error) {
	payload, err := requestedData("payload", request.GetPayload())
	if err != nil {
		return nil, err
	}

	signal := column.Signal{Name: request.GetSignal(), Payload: payload, Reject: request.GetReject(), By: audit.ActorName(ctx)}

	return idempotency.Tx(ctx, s.db, request, strconv.FormatInt(request.GetId(), 10),
		func(tx *postgres.Tx) (*workflowv1.SignalExecutionResponse, idempotency.Made, error) {
			after, err := s.operate(ctx, tx, "SignalExecution", request.GetId(), func(m *machine) error { return m.trySignal(signal) })

			return &workflowv1.SignalExecutionResponse{Execution: after}, idempotency.MadeRows(execution.Table, request.GetId()), err
		})
}

// CancelExecution undoes an execution.
func (s *Service) CancelExecution(ctx context.Context, request *workflowv1.CancelExecutionRequest) (*workflowv1.CancelExecutionResponse, error) {
	response := &workflowv1.CancelExecutionResponse{}

	return response, s.operators.Tx(ctx, func(tx *postgres.Tx) (err error) {
		response.Execution, err = s.operate(ctx, tx, "CancelExecution", request.GetId(), (*machine).tryCancel)

		return err
	})
}

// RedriveExecution resumes an execution, or its undo.
func (s *Service) RedriveExecution(ctx context.Context, request *workflowv1.RedriveExecutionRequest) (*workflowv1.RedriveExecutionResponse, error) {
	return idempotency.Tx(ctx, s.db, request, strconv.FormatInt(request.GetId(), 10),
		func(tx *postgres.Tx) (*workflowv1.RedriveExecutionResponse, idempotency.Made, error) {
			after, err := s.operate(ctx, tx, "RedriveExecution", request.GetId(), func(m *machine) error { return m.tryRedrive(request.GetSkipUndo()) })

			return &workflowv1.RedriveExecutionResponse{Execution: after}, idempotency.MadeRows(execution.Table, request.GetId()), err
		})
}

// operate does an operator's bidding to one execution, and audits it.
func (s *Service) operate(ctx context.Context, tx *postgres.Tx, action string, id int64, do func(*machine) error) (*workflowv1.Execution, error) {
	b, opening := s.newBatch(lockByID, batchBytes, []int64{id})
	if err := tx.Send(ctx, opening); err != nil {
		return nil, err
	}

	if len(b.machines) == 0 {
		return nil, apierror.NotFound("execution", id)
	}

	if err := b.open(ctx, tx); err != nil {
		return nil, err
	}

	if len(b.machines) == 0 {
		return nil, fmt.Errorf("execution %d cannot be read", id)
	}

	m := b.machines[0]
	before := m.encodeForAudit()

	err := do(m)
	if err != nil && !errors.Is(err, errAlreadySo) {
		return nil, err
	}

	if saveErr := s.save(ctx, tx, b.machines, b.now); saveErr != nil || err != nil {
		return m.encodeWhole(), saveErr
	}

	return m.encodeWhole(), audit.Record(ctx, tx, b.now, action, audit.Change{Resource: m.resource(), Before: before, After: m.encodeForAudit()})
}

func (m *machine) trySignal(signal column.Signal) error {
	switch {
	case !m.definition.waitsFor(signal.Name):
		return apierror.Invalid("signal", "no step of version %d of %s waits for %q", m.row.Version, m.definition.source.GetName(), signal.Name)
	case m.row.Status != execution.StatusRunning && m.row.Status != execution.StatusHeld:
		return m.wrongStatus("it waits for no more signals")
	}

	m.Signals, m.changed = append(m.Signals, signal), true

	if m.size() > maxExecutionBytes {
		return apierror.Field(apiv1.ErrorReason_ERROR_REASON_EXECUTION_LIMIT, "payload", "would take the execution past 2 MiB; "+passAKey)
	}

	if m.useSignal(); len(m.Signals) > maxSignals {
		return apierror.New(apiv1.ErrorReason_ERROR_REASON_EXECUTION_LIMIT, "execution %d already keeps %d signals", m.row.ID, maxSignals)
	}

	return nil
}

func (m *machine) tryCancel() error {
	switch status := m.row.Status; {
	case m.Cancelled && (status == execution.StatusRunning || status == execution.StatusCompensating):
		return errAlreadySo
	case status == execution.StatusRunning || status == execution.StatusHeld:
		m.cancel()

		return nil
	default:
		return m.wrongStatus("only one that is running or held can be cancelled")
	}
}

func (m *machine) tryRedrive(skipUndo bool) error {
	stuck := m.row.Status == execution.StatusCompensationFailed

	switch {
	case skipUndo && !stuck:
		return m.wrongStatus("it has no stuck undo to skip")
	case !stuck && m.row.Status != execution.StatusHeld && m.row.Status != execution.StatusFailed:
		return m.wrongStatus("only one that is held, failed or stuck in its undo can be redriven")
	// Only redrives can reach the limit. Each must leave room for the worst, so that no undo is ever cut short by it.
	case !skipUndo && m.Transitions+m.definition.worstCase().GetTransitions() > maxTransitions:
		return apierror.New(apiv1.ErrorReason_ERROR_REASON_EXECUTION_LIMIT,
			"another redrive could take execution %d past %d transitions; cancel it or skip its undo, and start a new one", m.row.ID, maxTransitions)
	case stuck:
		m.resumeUndo(skipUndo)
	default:
		m.redrive()
	}

	return nil
}

func (m *machine) wrongStatus(consequence string) error {
	return apierror.New(apiv1.ErrorReason_ERROR_REASON_EXECUTION_STATE,
		"execution %d has the status %s, and %s", m.row.ID, strings.ToUpper(string(m.row.Status)), consequence)
}
