package server_test

import (
	"testing"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/dakiktest"
)

func TestAValueThatCannotBeStoredIsRefusedByItsPath(t *testing.T) {
	t.Parallel()

	server := dakiktest.Start(t)

	for wantErr, job := range map[string]*automationv1.Job{
		"job.name: holds U+0000":            {Name: "a\x00"},
		"job.labels: holds U+0000":          {Labels: map[string]string{"a\x00": "b"}},
		"job.command_payload: holds U+0000": {CommandPayload: &structpb.Struct{Fields: map[string]*structpb.Value{"\x00": structpb.NewNullValue()}}},
		"job.valid_to: is not a time":       {ValidTo: &timestamppb.Timestamp{Seconds: lastSecond + 1}},
		"job.retry.delays[1]: is not a valid duration": {
			Retry: &automationv1.RetryPolicy{Delays: []*durationpb.Duration{{Seconds: 1}, {Seconds: 1, Nanos: -1}}},
		},
	} {
		_, err := server.Automation.UpdateJob(t.Context(), &automationv1.UpdateJobRequest{Job: job})
		requireReason(t, err, connect.CodeInvalidArgument, apiv1.ErrorReason_ERROR_REASON_INVALID_FIELD)
		require.ErrorContains(t, err, wantErr)
	}
}

func TestAFieldOfALaterReleaseIsRefusedInBinaryToo(t *testing.T) {
	t.Parallel()

	server := dakiktest.Start(t)
	request := &automationv1.SendCommandRequest{DeviceId: "pump-1", CommandType: "PUMP_STOP", Retry: &automationv1.RetryPolicy{}}

	for wantErr, message := range map[string]protoreflect.Message{
		"999: SendCommandRequest has no such field": request.ProtoReflect(),
		"retry.999: RetryPolicy has no such field":  request.GetRetry().ProtoReflect(),
	} {
		addUnknownField(message)

		_, err := server.Automation.SendCommand(t.Context(), request)
		requireReason(t, err, connect.CodeInvalidArgument, apiv1.ErrorReason_ERROR_REASON_MALFORMED_REQUEST)
		require.ErrorContains(t, err, wantErr)

		message.SetUnknown(nil)
	}

	listed, err := server.Automation.ListRuns(t.Context(), &automationv1.ListRunsRequest{})
	require.NoError(t, err)
	require.Empty(t, listed.GetRuns())
}
