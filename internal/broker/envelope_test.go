package broker

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

func encodeJSONEvent(t *testing.T, text string) (topic, body string) {
	t.Helper()

	event := &automationv1.Event{}
	require.NoError(t, protojson.Unmarshal([]byte(text), event))

	topic, encoded, err := encode(event)
	require.NoError(t, err)

	return topic, string(encoded)
}

func TestACommandIsThePublishedExampleWithTwoMoreKeys(t *testing.T) {
	example, err := os.ReadFile("testdata/command_requested.json")
	require.NoError(t, err)

	var golden bytes.Buffer
	require.NoError(t, json.Compact(&golden, example))

	topic, body := encodeJSONEvent(t, `{
		"type": "automation.command.requested.v1", "device_id": "400000011D081B70", "trace_id": "auto-9f3f...",
		"produced_at": "2026-03-12T21:15:02.020456Z",
		"command_requested": {"ready_at": "2026-03-12T21:15:02.012Z", "command": {
			"job_id": 88, "run_id": 9122, "trigger_type": "TRIGGER_TYPE_SCHEDULED", "command_type": "PUMP_START",
			"command_payload": {"duration_sec": 120}, "scheduled_at": "2026-03-12T21:15:00Z",
			"idempotency_key": "88:2026-03-12T21:15:00Z", "attempt": 1, "expires_at": "2026-03-12T21:16:02.020456Z"}}}`)

	const added = `,"attempt":1,"expires_at":"2026-03-12T21:16:02.020456Z"`

	require.Equal(t, "automation.command.requested", topic)
	require.Equal(t, strings.Replace(golden.String(), `},"error"`, added+`},"error"`, 1), body)
}

func TestASafeCommandSaysSoAndNamesItsDeviceByAddress(t *testing.T) {
	_, body := encodeJSONEvent(t, `{"device_id": "pump-1", "address": "400000011D081B70", "command_requested": {"command": {"safe": true}}}`)
	require.Contains(t, body, `"context":{"device_id":"400000011D081B70"}`)
	require.Contains(t, body, `,"safe":true},"error"`)
}

func TestEndingsHaveTheSameEnvelope(t *testing.T) {
	const (
		event = `{"type": "E", "device_id": "pump-1", "trace_id": "t", "produced_at": "2026-03-12T21:15:03Z", `
		run   = `"id": "9007199254740993", "job_id": 88, "trigger_type": "TRIGGER_TYPE_RETRY", "command_type": "PUMP_STOP",
			"scheduled_at": "2026-03-12T21:15:00.250Z", "idempotency_key": "88:2026-03-12T21:15:00.250000Z", "attempt": 2`
		envelope = `{"event":"E","meta":{"schema_version":1,"trace_id":"t","producer_service":"automation-service",` +
			`"produced_at":"2026-03-12T21:15:03.000Z","process_ms":0},"context":{"device_id":"pump-1"},` +
			`"data":{"job_id":88,"run_id":9007199254740993,"trigger_type":"retry","command_type":"PUMP_STOP","command_payload":{},` +
			`"scheduled_at":"2026-03-12T21:15:00.250000Z","idempotency_key":"88:2026-03-12T21:15:00.250000Z","attempt":2`
	)

	topic, body := encodeJSONEvent(t, event+`"job_completed": {`+run+`}}`)
	require.Equal(t, "automation.job.completed", topic)
	require.JSONEq(t, envelope+`},"error":null}`, body)
	require.Contains(t, body, `"run_id":9007199254740993,`, "no float has rounded it")

	topic, body = encodeJSONEvent(t, event+`"job_failed": {`+run+`, "error_code": "ACK_TIMEOUT", "error_message": "no \"result\"", "outcome_unknown": true}}`)
	require.Equal(t, "automation.job.failed", topic)
	require.JSONEq(t, envelope+`,"outcome_unknown":true},"error":{"code":"ACK_TIMEOUT","message":"no \"result\""}}`, body)
}

func TestAnEventOfANewerReleaseIsNotTakenForAFailure(t *testing.T) {
	_, _, err := encode(&automationv1.Event{Type: "automation.job.paused.v1"})
	require.ErrorContains(t, err, "newer release")
}
