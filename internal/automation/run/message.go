package run

import (
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/column"
)

// These pair stored names with the API's enums.
var (
	Triggers = convert.NewEnum[Trigger, automationv1.TriggerType]()
	Statuses = convert.NewEnum[Status, automationv1.RunStatus]()
	outcomes = convert.NewEnum[column.Outcome, automationv1.AttemptOutcome]()
)

// Command returns the attempt in flight as a gateway gets it. The caller decodes the payload, which runs may share.
func (r *Run) Command(payload *structpb.Struct) *automationv1.Command {
	return &automationv1.Command{
		RunId:          r.ID,
		JobId:          r.JobID,
		DeviceId:       r.DeviceID,
		CommandType:    r.CommandType,
		CommandPayload: payload,
		TriggerType:    Triggers.Encode(r.Trigger),
		ScheduledAt:    timestamppb.New(r.ScheduledAt),
		IdempotencyKey: r.IdempotencyKey,
		Attempt:        r.Attempt,
		ExpiresAt:      timestamppb.New(r.expiresAt(*r.SentAt)),
		Address:        r.Address,
		Safe:           r.Safe,
	}
}

// BriefMessage is Message without the attempts, and with a payload that the caller has decoded.
func (r *Run) BriefMessage(payload *structpb.Struct) *automationv1.Run {
	return &automationv1.Run{
		Id:             r.ID,
		JobId:          r.JobID,
		DeviceId:       r.DeviceID,
		ScheduledAt:    timestamppb.New(r.ScheduledAt),
		TriggerType:    Triggers.Encode(r.Trigger),
		Origin:         Triggers.Encode(r.Origin),
		Status:         Statuses.Encode(r.Status),
		IdempotencyKey: r.IdempotencyKey,
		ErrorCode:      r.ErrorCode,
		ErrorMessage:   r.ErrorMessage,
		Attempt:        r.Attempt,
		SentAt:         convert.Timestamp(r.SentAt),
		NextAttemptAt:  convert.Timestamp(r.NextAttemptAt),
		OutcomeUnknown: r.OutcomeUnknown,
		CommandType:    r.CommandType,
		CommandPayload: payload,
		Priority:       r.Priority,
		MissedCount:    r.MissedCount,
		Stopping:       r.stopping(),
		TraceId:        r.TraceID,
		HoldId:         r.HoldID,
		Adjustment:     encodeAdjustment(r.Adjustment),
		Output:         r.Output(),
		CreatedAt:      timestamppb.New(r.CreatedAt),
		UpdatedAt:      timestamppb.New(r.UpdatedAt),
	}
}

// Message returns the run as the API shows it.
func (r *Run) Message() *automationv1.Run {
	encoded := r.BriefMessage(convert.Struct(r.CommandPayload))

	switch {
	case r.waitsForBroker() || r.Admitted():
		encoded.WaitReason = automationv1.WaitReason_WAIT_REASON_BROKER
	case r.standsAside(column.ForOtherStart) && r.LimitWait.Group.LimitID == 0:
		encoded.WaitReason = automationv1.WaitReason_WAIT_REASON_ACTIVITY
	case r.WaitsForPlace() && !r.standsAside(column.ForDevice):
		encoded.WaitReason = automationv1.WaitReason_WAIT_REASON_LIMIT
	case r.awaitsWindow(r.ScheduledAt):
		encoded.WaitReason = automationv1.WaitReason_WAIT_REASON_WINDOW
	}

	if r.LimitWait != nil {
		encoded.LimitId, encoded.LimitGroup = r.LimitWait.Group.LimitID, r.LimitWait.Group.Key
	}

	for i, attempt := range r.Attempts {
		encoded.Attempts = append(encoded.Attempts, &automationv1.Attempt{
			Attempt:      r.SkippedAttempts() + int32(i+1),
			SentAt:       timestamppb.New(attempt.SentAt),
			EndedAt:      timestamppb.New(attempt.Answer.At),
			Outcome:      outcomes.Encode(attempt.Answer.Outcome),
			ErrorCode:    attempt.Answer.Code,
			ErrorMessage: attempt.Answer.Message,
			LateResult:   encodeLateResult(attempt.Late),
		})
	}

	if r.InFlight() {
		encoded.Attempts = append(encoded.Attempts, &automationv1.Attempt{
			Attempt: r.Attempt,
			SentAt:  convert.Timestamp(r.SentAt),
			Outcome: automationv1.AttemptOutcome_ATTEMPT_OUTCOME_IN_FLIGHT,
		})
	}

	return encoded
}

func encodeAdjustment(a *column.Adjustment) *automationv1.AdjustedDuration {
	if a == nil {
		return nil
	}

	return &automationv1.AdjustedDuration{Planned: durationpb.New(a.Planned), Adjusted: durationpb.New(a.Adjusted), Percent: a.Percent}
}

func encodeLateResult(late *column.Answer) *automationv1.LateResult {
	if late == nil {
		return nil
	}

	return &automationv1.LateResult{
		ReceivedAt:   timestamppb.New(late.At),
		Outcome:      outcomes.Encode(late.Outcome),
		ErrorCode:    late.Code,
		ErrorMessage: late.Message,
	}
}
