package broker

import (
	"cmp"
	"encoding/json"
	"fmt"

	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/convert"
)

const (
	schemaVersion   = 1
	producerService = "automation-service"

	millisecondLayout = "2006-01-02T15:04:05.000Z"
)

var triggerTypes = convert.NewEnum[string, automationv1.TriggerType]()

// envelope is an event as other services expect it. protojson would write its ids as strings and its enums in
// capitals, and leave out the null error.
type envelope struct {
	Event   string          `json:"event"`
	Meta    envelopeMeta    `json:"meta"`
	Context envelopeContext `json:"context"`
	Data    envelopeData    `json:"data"`
	Error   *envelopeError  `json:"error"`
}

type envelopeMeta struct {
	SchemaVersion   int    `json:"schema_version"`
	TraceID         string `json:"trace_id"`
	ProducerService string `json:"producer_service"`
	ProducedAt      string `json:"produced_at"`
	ProcessMS       int64  `json:"process_ms"`
}

type envelopeContext struct {
	Address string `json:"device_id"`
}

type envelopeData struct {
	JobID          int64          `json:"job_id"`
	RunID          int64          `json:"run_id"`
	TriggerType    string         `json:"trigger_type"`
	CommandType    string         `json:"command_type"`
	CommandPayload map[string]any `json:"command_payload"`
	ScheduledAt    string         `json:"scheduled_at"`
	IdempotencyKey string         `json:"idempotency_key"`
	Attempt        int32          `json:"attempt"`
	ExpiresAt      string         `json:"expires_at,omitempty"`
	Safe           bool           `json:"safe,omitempty"`
	OutcomeUnknown *bool          `json:"outcome_unknown,omitempty"`
	MissedCount    int64          `json:"missed_count,omitempty"`
}

type envelopeError struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

// encode returns the event's topic and its envelope.
func encode(event *automationv1.Event) (topic string, body []byte, err error) {
	producedAt := event.GetProducedAt().AsTime()

	out := envelope{
		Event: event.GetType(),
		Meta: envelopeMeta{
			SchemaVersion:   schemaVersion,
			TraceID:         event.GetTraceId(),
			ProducerService: producerService,
			ProducedAt:      producedAt.Format(millisecondLayout),
		},
		Context: envelopeContext{Address: addressOf(event)},
	}

	if requested := event.GetCommandRequested(); requested != nil {
		command := requested.GetCommand()

		topic, out.Data = TopicRequested, dataOf(command.GetRunId(), command)
		out.Data.ExpiresAt, out.Data.Safe = convert.InstantText(command.GetExpiresAt().AsTime()), command.GetSafe()
		out.Meta.ProcessMS = max(0, producedAt.Sub(requested.GetReadyAt().AsTime()).Milliseconds())
	} else if completed := event.GetJobCompleted(); completed != nil {
		topic, out.Data = TopicCompleted, dataOf(completed.GetId(), completed)
	} else if failed := event.GetJobFailed(); failed != nil {
		topic, out.Data = TopicFailed, dataOf(failed.GetId(), failed)
		out.Data.OutcomeUnknown, out.Data.MissedCount = new(failed.GetOutcomeUnknown()), failed.GetMissedCount()
		out.Error = &envelopeError{Code: failed.GetErrorCode(), Message: failed.GetErrorMessage()}
	} else {
		return "", nil, fmt.Errorf("only a newer release can publish its type, %q", event.GetType())
	}

	body, err = json.Marshal(&out)

	return topic, body, err
}

// addressOf returns what brokers call the event's device.
func addressOf(event *automationv1.Event) string {
	return cmp.Or(event.GetAddress(), event.GetDeviceId())
}

// commandOrRun is what a command and a run have in common.
type commandOrRun interface {
	GetJobId() int64
	GetTriggerType() automationv1.TriggerType
	GetCommandType() string
	GetCommandPayload() *structpb.Struct
	GetScheduledAt() *timestamppb.Timestamp
	GetIdempotencyKey() string
	GetAttempt() int32
}

func dataOf(runID int64, source commandOrRun) envelopeData {
	return envelopeData{
		JobID:          source.GetJobId(),
		RunID:          runID,
		TriggerType:    triggerTypes.Decode(source.GetTriggerType()),
		CommandType:    source.GetCommandType(),
		CommandPayload: source.GetCommandPayload().AsMap(),
		ScheduledAt:    convert.InstantText(source.GetScheduledAt().AsTime()),
		IdempotencyKey: source.GetIdempotencyKey(),
		Attempt:        source.GetAttempt(),
	}
}
