package automation_test

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/client"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/list"
)

const grace = 3 * time.Second

// standbyID reads a stream until it is told to stand by, and returns its id.
func (f *fixture) standbyID(stream commandStream) int64 {
	f.t.Helper()

	for {
		message, err := stream.Receive()
		require.NoError(f.t, err)

		if message.GetStandby() {
			return message.GetStreamId()
		}
	}
}

func (f *fixture) keep(caller *client.Client, streamID int64, commands ...*automationv1.Command) {
	f.t.Helper()

	_, err := caller.Gateway.KeepCommands(f.t.Context(), &automationv1.KeepCommandsRequest{
		StreamId: streamID, RunIds: list.Map(commands, (*automationv1.Command).GetRunId),
	})
	require.NoError(f.t, err)
}

// requireNothingMore shows that the stream's next command is a new one.
func (f *fixture) requireNothingMore(stream commandStream) {
	f.t.Helper()

	marker := f.sendTo("marker", restart)
	f.requireNext(stream, "marker")
	f.ack(marker)
}

func TestANewCopyGetsAKeptCommandOnlyOnceItIsLetGoUnanswered(t *testing.T) {
	f := newFixture(t)
	key := f.gatewayKey()
	gateway, elsewhere := f.Dial(key), f.StartReplica().Dial(key)
	older := f.connectAs(gateway)

	answered, dropped, last := f.sendTo("answered", restart), f.sendTo("dropped", restart), f.sendTo("last", restart)
	f.sendTo("not-begun", restart)

	newer := f.connectAs(elsewhere)
	id := f.standbyID(older)
	f.keep(elsewhere, id, answered, dropped, last)
	f.none(grace)
	f.requireNext(newer, "not-begun")

	f.ack(answered)
	f.keep(gateway, id, last)
	f.requireNext(newer, "dropped")
	f.requireNothingMore(newer)

	require.NoError(t, older.Close())
	f.requireNext(newer, "last")
}

func TestEveryOlderCopyKeepsItsOwnCommands(t *testing.T) {
	f := newFixture(t)
	gateway := f.Dial(f.gatewayKey())

	first := f.connectAs(gateway)
	ofFirst := f.sendTo("of-first", restart)
	second := f.connectAs(gateway)
	f.keep(gateway, f.standbyID(first), ofFirst)

	ofSecond := f.sendTo("of-second", restart)
	f.sendTo("not-begun", restart)
	third := f.connectAs(gateway)
	f.keep(gateway, f.standbyID(second), ofSecond)

	f.none(grace)
	f.requireNext(third, "not-begun")

	require.NoError(t, second.Close())
	f.requireNext(third, "of-second")
	f.requireNothingMore(third)
}

func TestACopyThatTakesOverGetsItsOwnCommandsButNoKeptStart(t *testing.T) {
	f := newFixture(t)
	gateway := f.Dial(f.gatewayKey())

	first := f.connectAs(gateway)
	start, stopping := f.sendTo("start", restart), f.sendTo("stop", stop)
	second := f.connectAs(gateway)
	f.keep(gateway, f.standbyID(first), start, stopping)

	own := f.sendTo("own", restart)
	third := f.connectAs(gateway)
	f.keep(gateway, f.standbyID(second), own)
	f.none(grace)

	require.NoError(t, third.Close())
	require.ElementsMatch(t, []string{"stop", "own"}, devicesOf(f.receive(second, 2)))
	f.requireNothingMore(second)

	// It is a dead line by now, and what it kept last time counts no longer.
	fourth := f.connectAs(gateway)
	f.requireNext(fourth, "stop")
	f.none(grace)
	f.requireNext(fourth, "own")
}

func TestACopyThatTakesOverEarlyStillGivesTheOlderOneItsGrace(t *testing.T) {
	f := newFixture(t)
	gateway := f.Dial(f.gatewayKey())

	f.connectAs(gateway)
	f.sendTo("pump", restart)
	second, third := f.connectAs(gateway), f.connectAs(gateway)
	f.awaitStandby(second, true)

	require.NoError(t, third.Close())
	f.awaitStandby(second, false)
	f.requireNothingMore(second)

	f.none(grace)
	f.requireNext(second, "pump")
}

func TestTheRetryOfAKeptRunWaitsForTheOlderCopysResult(t *testing.T) {
	for name, c := range map[string]struct {
		result  *automationv1.CommandError
		retried bool
	}{
		"success": {},
		"unknown": {result: &automationv1.CommandError{Code: "ACK_TIMEOUT", Permanent: true}},
		"failure": {result: &automationv1.CommandError{Code: "LOW_PRESSURE"}, retried: true},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			gateway := f.Dial(f.gatewayKey())
			older := f.connectAs(gateway)

			f.send(restart, `"ack_timeout": "10s", "retry": {"delays": ["0s"]}`)
			slow, witness := f.one(0), f.sendTo("witness", restart)
			f.sendTo("not-begun", restart)

			newer := f.connectAs(gateway)
			id := f.standbyID(older)
			f.keep(gateway, id, slow, witness)
			f.none(grace)
			f.requireNext(newer, "not-begun")

			require.EqualValues(t, 2, f.one(8*time.Second).GetAttempt())
			f.requireNothingMore(newer)

			f.report(slow, c.result)
			f.keep(gateway, id)

			if c.retried {
				require.ElementsMatch(t, []string{"pump", "witness"}, devicesOf(f.receive(newer, 2)))
			} else {
				f.requireNext(newer, "witness")
				f.requireNothingMore(newer)
			}
		})
	}
}

func TestARetryWaitsOutTheGraceAndNoLonger(t *testing.T) {
	f := newFixture(t)
	gateway := f.Dial(f.gatewayKey())
	f.connectAs(gateway)

	f.send(restart, `"retry": {"delays": ["1s", "0s"]}`)
	f.fail(f.one(0))

	newer := f.connectAs(gateway)
	second := f.one(time.Second)
	f.requireNothingMore(newer)

	f.none(grace)
	f.requireNext(newer, "pump")

	f.fail(second)
	f.one(0)
	f.requireNext(newer, "pump")
}

func TestACopyDoesNotGetARetryWhoseRunHasJustSucceeded(t *testing.T) {
	f := newFixture(t)

	f.send(restart, `"ack_timeout": "10s", "retry": {"delays": ["1s"]}`)
	slow := f.one(0)
	f.none(10 * time.Second)

	var received []*automationv1.Command

	// The copy stalls at its first message, while one that has gone since reports late.
	stall := sync.OnceFunc(func() {
		f.one(time.Second)
		f.ack(slow)
		f.sendTo("marker", restart)
	})

	_ = f.Replica.Automation.ReceiveCommands(t.Context(), &automationv1.ReceiveCommandsRequest{}, func(message *automationv1.ReceiveCommandsResponse) error {
		stall()

		if received = commandsIn(t, message); len(received) > 0 {
			return context.Canceled
		}

		return nil
	})

	require.Equal(t, []string{"marker"}, devicesOf(received))
}

func TestAnotherKeyCanNeitherKeepNorLetGo(t *testing.T) {
	f := newFixture(t)
	gateway, stranger := f.Dial(f.gatewayKey()), f.Dial(f.gatewayKey())
	older := f.connectAs(gateway)
	kept, free := f.sendTo("kept", restart), f.sendTo("free", restart)

	newer := f.connectAs(gateway)
	id := f.standbyID(older)
	f.keep(gateway, id, kept)
	f.keep(stranger, id, free)
	f.keep(f.Client, id)

	// Nor does it count what the other key's own stream keeps.
	f.connectAs(f.Client)
	f.keep(f.Client, f.standbyID(f.gateway), free)

	f.Advance(grace)
	f.requireNext(newer, "free")
}
