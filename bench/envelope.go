package main

import (
	"encoding/json"
	"fmt"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

// envelope is what a command and its reply have in common on a broker.
type envelope struct {
	Event string `json:"event"`
	Meta  struct {
		SchemaVersion   int       `json:"schema_version"`
		TraceID         string    `json:"trace_id"`
		ProducerService string    `json:"producer_service"`
		ProducedAt      time.Time `json:"produced_at"`
	} `json:"meta"`
	Context struct {
		DeviceID string `json:"device_id"`
	} `json:"context"`
	Data struct {
		RunID          int64     `json:"run_id"`
		ScheduledAt    time.Time `json:"scheduled_at"`
		IdempotencyKey string    `json:"idempotency_key"`
		Attempt        int32     `json:"attempt"`
	} `json:"data"`
	Error *struct{} `json:"error"`
}

func readEnvelope(body []byte) (message envelope, err error) {
	if err := json.Unmarshal(body, &message); err != nil {
		return message, fmt.Errorf("read a command: %w", err)
	}

	return message, nil
}

// command has the fields that verifyOneEach reads.
func (e envelope) command() *automationv1.Command {
	return &automationv1.Command{
		DeviceId:       e.Context.DeviceID,
		ScheduledAt:    timestamppb.New(e.Data.ScheduledAt),
		IdempotencyKey: e.Data.IdempotencyKey,
		Attempt:        e.Data.Attempt,
	}
}
