package automation_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/gen/dakik/automation/v1/automationv1connect"
	"github.com/dakik-dev/dakik/internal/audit"
)

type commandStream = automationv1connect.GatewayServiceReceiveCommandsClientStream

// awaitStandby reads a stream until it is told that, and lets it have no command meanwhile.
func (f *fixture) awaitStandby(stream commandStream, standby bool) {
	f.t.Helper()

	for {
		message, err := stream.Receive()
		require.NoError(f.t, err)
		require.Empty(f.t, message.GetCommands())

		if message.GetStandby() == standby {
			return
		}
	}
}

// sendTo puts a command in flight to a device.
func (f *fixture) sendTo(device, command string) *automationv1.Command {
	f.t.Helper()
	f.send(command, fmt.Sprintf(`"device_id": %q`, device))

	return f.one(0)
}

func (f *fixture) requireNext(stream commandStream, device string) {
	f.t.Helper()
	require.Equal(f.t, []string{device}, devicesOf(f.receive(stream, 1)))
}

func TestOnlyTheNewestCopyOfAGatewayIsServed(t *testing.T) {
	f := newFixture(t)
	key := f.gatewayKey()
	older := f.connectAs(f.Dial(key), "a", "b", "c")
	newer := f.connectAs(f.StartReplica().Dial(key), "c", "b", "a", "a")
	otherDevices, otherKey := f.connectAs(f.Dial(key), "a"), f.connect("a", "b", "c")

	answered := f.sendTo("a", restart)
	for _, served := range []commandStream{newer, otherDevices, otherKey} {
		f.requireNext(served, "a")
	}

	f.ack(answered)
	f.sendTo("b", restart)
	f.requireNext(newer, "b")
	f.awaitStandby(older, true)

	require.NoError(t, newer.Close())
	f.awaitStandby(older, false)
	f.requireNext(older, "b")

	f.sendTo("c", restart)
	f.requireNext(older, "c")
}

func TestAStreamThatStandsByIsKeptAlive(t *testing.T) {
	f := newFixture(t)
	f.connectAs(f.Client)
	f.awaitStandby(f.gateway, true)

	require.NoError(t, f.Clock.BlockUntilContext(t.Context(), 2))
	f.Clock.Advance(15 * time.Second)

	message, err := f.gateway.Receive()
	require.NoError(t, err)
	require.True(t, message.GetStandby())
}

func TestANewCopyGetsAStopAtOnceButLetsTheOlderOneAnswerAStart(t *testing.T) {
	f := newFixture(t)
	gateway := f.Dial(f.gatewayKey())
	f.connectAs(gateway)

	answered := f.sendTo("answered", restart)
	f.sendTo("unanswered", restart)
	f.sendTo("stopped", stop)

	newer := f.connectAs(gateway)
	f.requireNext(newer, "stopped")

	f.sendTo("new", restart)
	f.requireNext(newer, "new")

	f.ack(answered)
	f.none(3 * time.Second)
	f.requireNext(newer, "unanswered")

	f.sendTo("marker", stop)
	f.requireNext(newer, "marker")
}

func TestANewCopyWaitsNoLongerOnceTheOlderOneHasGone(t *testing.T) {
	f := newFixture(t)
	gateway := f.Dial(f.gatewayKey())
	older := f.connectAs(gateway)
	f.sendTo("pump", restart)

	newer := f.connectAs(gateway)
	require.NoError(t, older.Close())
	f.requireNext(newer, "pump")
}

func TestACopyThatLagsGetsNothingThatANewerOneHasCarriedOut(t *testing.T) {
	f := newFixture(t)

	ctx, hangUp := context.WithCancel(audit.WithActor(t.Context(), audit.Actor{ID: "gateway"}))
	defer hangUp()

	// receive runs a copy until it has a command. It calls begun, and so stalls, as it gets its first message.
	receive := func(ctx context.Context, begun func()) (received []*automationv1.Command) {
		_ = f.Replica.Automation.ReceiveCommands(ctx, &automationv1.ReceiveCommandsRequest{}, func(message *automationv1.ReceiveCommandsResponse) error {
			if received = commandsIn(t, message); len(received) > 0 {
				return context.Canceled
			}

			begun()
			begun = func() {}

			return nil
		})

		return received
	}

	older := receive(ctx, func() {
		newer := receive(ctx, func() {
			f.sendTo("done", restart)

			// This is how the replica of the stalled copy learns of the newer one.
			require.NoError(t, f.Replica.Automation.RenewStreamsOnce(ctx))
		})
		f.ack(newer[0])
		f.sendTo("marker", restart)
	})

	require.Equal(t, []string{"marker"}, devicesOf(older))
}

func TestACopyTakesOverFromOneWhoseReplicaHasDied(t *testing.T) {
	f := newFixture(t)

	// No replica renews this row, and none has announced it.
	require.NoError(t, f.exec(`INSERT INTO automation_gateway_streams (gateway, expires_at)
		SELECT gateway, now() + interval '2 minutes' FROM automation_gateway_streams`))
	f.send(restart)
	f.Dispatch()
	f.awaitStandby(f.gateway, true)

	require.NoError(t, f.exec(`UPDATE automation_gateway_streams SET expires_at = now() WHERE id = (SELECT max(id) FROM automation_gateway_streams)`))
	f.awaitStandby(f.gateway, false)
	f.requireNext(f.gateway, "pump")
	require.Equal(t, 1, f.count("automation_gateway_streams"))
}

func TestOnlyAStreamWithCopiesNeedsRenewingAllTheTime(t *testing.T) {
	f := newFixture(t)
	gateway := f.Dial(f.gatewayKey())
	f.connectAs(gateway)
	f.connectAs(gateway)

	const lone = `automation_gateway_streams WHERE expires_at > now() + interval '3 seconds'`

	require.NoError(t, f.Replica.Automation.RenewStreamsOnce(t.Context()))
	require.Equal(t, 1, f.count(lone))

	require.NoError(t, f.exec(`UPDATE automation_gateway_streams SET expires_at = now() + interval '2.9 seconds'`))
	require.NoError(t, f.Replica.Automation.RenewStreamsOnce(t.Context()))
	require.Equal(t, 1, f.count(lone))
}

func TestAStreamThatHasExpiredEndsWithoutAnotherCommand(t *testing.T) {
	f := newFixture(t)

	require.NoError(t, f.exec(`DELETE FROM automation_gateway_streams`))
	f.send(restart)
	f.Dispatch()

	_, err := f.gateway.Receive()
	requireAPIError(t, err, connect.CodeUnavailable, "")
}
