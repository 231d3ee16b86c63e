package client_test

import (
	"testing"
	"testing/synctest"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/client"
)

func TestBrokenStreamIsOpenedAgainWithItsMemory(t *testing.T) {
	for name, end := range map[string]error{
		"clean end":      nil,
		"unavailable":    errUnavailable,
		"404 of a proxy": connect.NewError(connect.CodeUnimplemented, "404 Not Found"),
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				server := startGateway(t, succeed)

				server.send(command("pump", 1, 1))
				server.breaks <- end
				pass(time.Second)
				require.Len(t, server.streams(), 2)

				server.send(command("pump", 1, 1), command("pump", 2, 1))
				require.Equal(t, []string{"1/1", "2/1"}, server.actions())
			})
		})
	}
}

func TestOnlyASilentStreamIsReplaced(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := startGateway(t, succeed)

		pass(time.Hour)
		require.Len(t, server.streams(), 1)

		server.change(func() { server.silent = true })
		pass(44 * time.Second)
		require.Len(t, server.streams(), 1)

		pass(2 * time.Second)
		require.Len(t, server.streams(), 2)

		pass(46 * time.Second)
		require.Len(t, server.streams(), 3, "a stream that never says anything is replaced too")
	})
}

func TestReconnectingBacksOffWithJitter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := newFakeGatewayService()
		server.streamErr = errUnavailable
		server.start(t, client.GatewayConfig{Handler: succeed})
		pass(5 * time.Minute)

		opened := server.streams()
		require.LessOrEqual(t, opened[1].Sub(opened[0]), 100*time.Millisecond)

		delays := map[time.Duration]bool{}

		for index := 10; index < len(opened); index++ {
			delay := opened[index].Sub(opened[index-1])
			require.GreaterOrEqual(t, delay, 2500*time.Millisecond)
			require.LessOrEqual(t, delay, 5*time.Second)

			delays[delay] = true
		}

		require.Greater(t, len(delays), 10)

		server.change(func() { server.streamErr = nil })
		pass(time.Minute)

		before := len(server.streams())
		server.breaks <- errUnavailable
		pass(100 * time.Millisecond)
		require.Len(t, server.streams(), before+1, "a stream that lasted starts the delays afresh")
	})
}

func TestPermanentRefusalIsReturned(t *testing.T) {
	for _, code := range []connect.Code{
		connect.CodeUnauthenticated, connect.CodePermissionDenied, connect.CodeInvalidArgument, connect.CodeUnimplemented,
	} {
		t.Run(code.String(), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				server := newFakeGatewayService()
				server.streamErr = connect.NewError(code, "no")
				server.start(t, client.GatewayConfig{Handler: succeed})

				require.Len(t, server.stopped, 1)
				require.Equal(t, code, connect.CodeOf(<-server.stopped))
			})
		})
	}
}

func TestStandbyLeavesWhatHasNotBegunToTheNewerCopy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := newFakeGatewayService().start(t, client.GatewayConfig{Handler: after(time.Second, nil), Concurrency: 1})

		server.send(burst(1, 3)...)
		server.setStandby(true)
		pass(10 * time.Second)
		require.Equal(t, []string{"1/1 ok"}, server.answers())

		server.setStandby(false)
		server.send(burst(3, 1)...)
		require.Equal(t, []string{"1/1", "3/1"}, server.actions())
	})
}

func TestStreamStaysOpenUntilTheLastResultIsReported(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := startGateway(t, after(2*time.Second, nil))

		server.send(command("pump", 1, 1))
		server.stop()
		server.send(command("valve", 2, 1))
		require.Equal(t, 1, server.openStreams(), "a copy that stands by would be given the running command")

		pass(2 * time.Second)
		require.NoError(t, <-server.stopped)
		require.Zero(t, server.openStreams())
		require.Equal(t, []string{"1/1 ok"}, server.answers())
	})
}
