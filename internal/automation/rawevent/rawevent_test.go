package rawevent_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/automation/rawevent"
)

func encode(tb testing.TB, message proto.Message) []byte {
	tb.Helper()

	encoded, err := proto.MarshalOptions{Deterministic: true}.Marshal(message)
	require.NoError(tb, err)

	return encoded
}

func FuzzItReadsWhatProtobufDoes(f *testing.F) {
	at := func(seconds int64) *timestamppb.Timestamp { return timestamppb.New(time.Unix(seconds, 1000*seconds)) }

	for _, flag := range []bool{false, true} {
		f.Add(encode(f, &automationv1.Event{
			Type: "type", DeviceId: "pump", TraceId: "trace", Address: "address", ProducedAt: at(100),
			Data: &automationv1.Event_CommandRequested{CommandRequested: &automationv1.CommandRequested{
				ReadyAt: at(200), Urgent: flag,
				Command: &automationv1.Command{RunId: 1 << 60, JobId: 7, Attempt: 2, Safe: !flag, ScheduledAt: at(300), ExpiresAt: at(400)},
			}},
		}))
	}

	f.Add(encode(f, &automationv1.Event{DeviceId: "pump", Data: &automationv1.Event_JobFailed{JobFailed: &automationv1.Run{Id: 1, DeviceId: "pump"}}}))

	f.Fuzz(func(t *testing.T, input []byte) {
		// No input may make these panic.
		rawevent.DeviceID(input)
		rawevent.Urgent(input)
		_, _ = rawevent.ParseCommand(input)

		event := &automationv1.Event{}
		if (proto.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(input, event) != nil {
			return
		}

		stored, requested := encode(t, event), event.GetCommandRequested()
		command := requested.GetCommand()

		parsed, err := rawevent.ParseCommand(stored)
		require.NoError(t, err)
		require.Equal(t, event.GetDeviceId(), string(rawevent.DeviceID(stored)))
		require.Equal(t, requested.GetUrgent(), rawevent.Urgent(stored))
		require.Equal(t, string(encode(t, command)), string(parsed.Encoded))
		require.Equal(t, rawevent.Command{
			Encoded: parsed.Encoded, RunID: command.GetRunId(), Attempt: command.GetAttempt(), Safe: command.GetSafe(),
			ProducedAt: event.GetProducedAt().AsTime(), ReadyAt: requested.GetReadyAt().AsTime(), ExpiresAt: command.GetExpiresAt().AsTime(),
		}, parsed)
	})
}

func TestADamagedCommandIsRefused(t *testing.T) {
	command := &automationv1.Command{}
	command.ProtoReflect().SetUnknown([]byte{0xff})

	_, err := rawevent.ParseCommand(encode(t,
		&automationv1.Event{Data: &automationv1.Event_CommandRequested{CommandRequested: &automationv1.CommandRequested{Command: command}}}))
	require.ErrorContains(t, err, "damaged")
}
