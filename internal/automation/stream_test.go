package automation_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connecthttp"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/gen/dakik/automation/v1/automationv1connect"
)

func TestEveryMatchingGatewayGetsEveryCommand(t *testing.T) {
	f := newFixture(t)
	north, south := f.connect("north"), f.connect("south", "spare")

	f.send(stop, `"device_id": "north"`)
	f.ack(f.one(0))
	f.send(stop, `"device_id": "south"`)
	f.one(0)

	require.Equal(t, []string{"north"}, devicesOf(f.receive(north, 1)))
	require.Equal(t, []string{"south"}, devicesOf(f.receive(south, 1)))
}

func TestAGatewayThatConnectsGetsWhatIsInFlightAndThenWhatIsNew(t *testing.T) {
	f := newFixture(t)

	f.send(stop, `"device_id": "answered"`)
	f.ack(f.one(0))
	f.send(restart, `"device_id": "expired", "max_lateness": "1s"`)
	f.send(stop, `"device_id": "flying"`)
	f.advance(0)
	f.none(2 * time.Second)

	late := f.connect()
	require.Equal(t, []string{"flying"}, devicesOf(f.receive(late, 1)))

	f.send(stop, `"device_id": "new"`)
	f.one(0)
	require.Equal(t, []string{"new"}, devicesOf(f.receive(late, 1)))
}

func TestAnIdleStreamIsKeptAlive(t *testing.T) {
	f := newFixture(t)

	require.NoError(t, f.Clock.BlockUntilContext(t.Context(), 1))
	f.Clock.Advance(15 * time.Second)

	message, err := f.gateway.Receive()
	require.NoError(t, err)
	require.Empty(t, message.GetCommands())
}

func TestWatchEventsResumesFromACursor(t *testing.T) {
	f := newFixture(t)

	for _, device := range []string{"a", "b"} {
		f.send(stop, fmt.Sprintf(`"device_id": %q`, device))
		f.ack(f.one(0))
	}

	rest := f.watch(3)
	require.Len(t, rest, 1)
	require.EqualValues(t, 4, rest[0].GetCursor())
	require.Equal(t, "b", rest[0].GetJobCompleted().GetDeviceId())

	stream, err := f.Automation.WatchEvents(t.Context(), &automationv1.WatchEventsRequest{Cursor: new(int64(0)), DeviceIds: []string{"a"}})
	require.NoError(t, err)

	_, err = stream.Receive()
	require.NoError(t, err)

	message, err := stream.Receive()
	require.NoError(t, err)
	require.Len(t, message.GetEvents(), 2)
	require.Equal(t, "a", message.GetEvents()[1].GetDeviceId())
	require.EqualValues(t, 4, message.GetCursor())

	f.requireOutOfRange(5)
}

func (f *fixture) requireOutOfRange(cursor int64) {
	f.t.Helper()

	stream, err := f.Automation.WatchEvents(f.t.Context(), &automationv1.WatchEventsRequest{Cursor: &cursor})
	require.NoError(f.t, err)

	_, err = stream.Receive()
	requireAPIError(f.t, err, connect.CodeOutOfRange, "cursor")
}

// firstOnConnecting is the first command that a gateway gets if it connects now.
func (f *fixture) firstOnConnecting() *automationv1.Command {
	f.t.Helper()

	stream := f.connect()
	f.send(stop, `"device_id": "marker"`)
	f.advance(0)

	return f.receive(stream, 1)[0]
}

func TestAGatewayThatConnectsAfterAnEmergencyStopGetsNoStart(t *testing.T) {
	f := newFixture(t)
	f.create()
	f.one(time.Minute)
	f.hold(`"all": true, "command_type": "PUMP_STOP"`)

	require.Equal(t, "marker", f.firstOnConnecting().GetDeviceId())
}

func TestAGatewayThatConnectsAfterALateSuccessDoesNotGetTheRetry(t *testing.T) {
	f := newFixture(t)
	f.create()

	first := f.one(time.Minute)
	f.none(time.Minute)
	f.one(time.Minute)
	f.ack(first)

	require.Equal(t, "marker", f.firstOnConnecting().GetDeviceId())
}

func TestAStreamThatLagsDropsWhatHasExpired(t *testing.T) {
	f := newFixture(t)
	f.create()

	ctx, hangUp := context.WithCancel(t.Context())
	defer hangUp()

	var received []*automationv1.Command

	lagged := false

	_ = f.Replica.Automation.ReceiveCommands(ctx, &automationv1.ReceiveCommandsRequest{}, func(message *automationv1.ReceiveCommandsResponse) error {
		if received = append(received, commandsIn(t, message)...); len(received) > 0 {
			hangUp()
		} else if !lagged {
			lagged = true

			f.one(time.Minute)
			f.none(time.Minute)
			f.one(time.Minute)
		}

		return nil
	})

	require.Len(t, received, 1)
	require.EqualValues(t, 2, received[0].GetAttempt())
}

func TestANewCommandIsTheSameInBinaryInJSONAndInAReplay(t *testing.T) {
	f := newFixture(t)

	ctx, call := connect.NewClientContext(t.Context())
	call.RequestHeader().Set("Authorization", "Bearer "+f.gatewayKey())

	gateway := automationv1connect.NewGatewayServiceClient(connect.NewClient(connecthttp.NewTransport(f.HTTP, f.URL, connecthttp.WithProtoJSON())))

	inJSON, err := gateway.ReceiveCommands(ctx, &automationv1.ReceiveCommandsRequest{})
	require.NoError(t, err)

	_, err = inJSON.Receive()
	require.NoError(t, err)

	f.send(startForAnHour)

	inBinary := f.one(0)
	replayed := f.receive(f.connect(inBinary.GetDeviceId()), 1)[0]

	require.NotEmpty(t, replayed.GetCommandPayload().GetFields())
	require.True(t, proto.Equal(replayed, inBinary))
	require.True(t, proto.Equal(replayed, f.receive(inJSON, 1)[0]))
}

// commandsIn reads a message that has not crossed the wire as a gateway would.
func commandsIn(t *testing.T, message *automationv1.ReceiveCommandsResponse) []*automationv1.Command {
	t.Helper()

	received := &automationv1.ReceiveCommandsResponse{}

	encoded, err := proto.Marshal(message)
	require.NoError(t, err)
	require.NoError(t, proto.Unmarshal(encoded, received))

	return received.GetCommands()
}
