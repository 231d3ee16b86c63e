package workflow

import (
	"cmp"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/execution"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/list"
)

var (
	executionStatuses = convert.NewEnum[execution.Status, workflowv1.ExecutionStatus]()
	stepStatuses      = convert.NewEnum[column.StepStatus, workflowv1.StepStatus]()
	awaited           = convert.NewEnum[column.Awaited, workflowv1.Awaited]()
)

func (m *machine) resource() string {
	return audit.Resource("executions", m.row.ID)
}

// encodeForAudit leaves out the execution's data, which the audit trail would outlive.
func (m *machine) encodeForAudit() *workflowv1.Execution {
	return &workflowv1.Execution{
		Id:              m.row.ID,
		Workflow:        m.definition.source.GetName(),
		Version:         m.row.Version,
		Status:          executionStatuses.Encode(m.row.Status),
		Step:            m.stepName(),
		CancelRequested: m.Cancelled,
		PendingSignals:  list.Map(m.Signals, func(signal column.Signal) string { return signal.Name }),
		Redrives:        m.Redrives,
	}
}

// encode leaves out the input and the outputs.
func (m *machine) encode() *workflowv1.Execution {
	encoded := m.encodeForAudit()

	encoded.Attempt, encoded.Transitions, encoded.RunId = m.Attempt, m.Transitions, m.RunID
	encoded.Error, encoded.UndoError = encodeFailure(m.Error), encodeFailure(m.UndoError)
	encoded.ScheduleId, encoded.PreviousId = m.row.ScheduleID, m.row.PreviousID
	encoded.ScheduledAt, encoded.StartedAt = timestamppb.New(m.row.ScheduledAt), timestamppb.New(m.row.CreatedAt)
	encoded.EndedAt, encoded.WorkTime = convert.Timestamp(m.row.EndedAt), durationpb.New(m.row.Work)

	if m.Awaiting != "" {
		encoded.Awaiting, encoded.AwaitingSince, encoded.AwaitingUntil = awaited.Encode(m.Awaiting), timestamppb.New(m.Since), convert.Timestamp(m.wakeAt())
	}

	if m.row.Status == execution.StatusHeld || m.row.Status == execution.StatusFailed {
		encoded.ReusableWork = durationpb.New(m.reusableWork())
	}

	for i, of := range m.definition.steps {
		mark := column.StepState{Status: column.StepPending}
		if i < len(m.Steps) {
			mark = m.Steps[i]
		}

		encoded.Steps = append(encoded.Steps, &workflowv1.StepState{
			Name: of.name, Status: stepStatuses.Encode(mark.Status), OutcomeUnknown: mark.OutcomeUnknown && of.do.kind != waitAction,
		})
	}

	return encoded
}

func (m *machine) encodeWhole() *workflowv1.Execution {
	encoded := m.encode()
	encoded.Input, encoded.Outputs = convert.Struct(m.row.Input), m.encodeOutputs()

	return encoded
}

func (m *machine) encodeOutputs() *structpb.Struct {
	outputs := &structpb.Struct{Fields: make(map[string]*structpb.Value, len(m.outputs))}
	for name, output := range m.outputs {
		outputs.Fields[name] = structpb.NewStructValue(convert.Struct(output))
	}

	return outputs
}

func encodeFailure(failure *column.Failure) *workflowv1.Failure {
	if failure == nil {
		return nil
	}

	return &workflowv1.Failure{Code: failure.Code, Message: failure.Message, Permanent: failure.Permanent, Step: failure.Step}
}

func encodeTransition(row *ent.Transition, input *structpb.Struct) *workflowv1.Transition {
	encoded := &workflowv1.Transition{
		ExecutionId: row.ExecutionID,
		Number:      row.Number,
		Step:        row.Step,
		Undo:        row.Undo,
		Attempt:     row.Attempt,
		Redrive:     row.Redrive,
		Waited:      durationpb.New(row.Waited),
		StartedAt:   timestamppb.New(row.StartedAt),
		EndedAt:     timestamppb.New(row.EndedAt),
		Input:       cmp.Or(convert.Struct(row.Command), input),
		Output:      convert.Struct(row.Output),
		Error:       encodeFailure(row.Error),
		RunId:       row.RunID,
	}

	if late := row.LateResult; late != nil {
		encoded.LateResult = &workflowv1.LateResult{ReceivedAt: timestamppb.New(late.At), Output: convert.Struct(late.Output), Error: encodeFailure(late.Error)}
	}

	return encoded
}
