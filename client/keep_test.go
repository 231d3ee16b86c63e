package client_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/client"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

func TestStandbyKeepsWhatHasBegunUntilItsResultIsTaken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := startGateway(t, func(_ context.Context, command *automationv1.Command) error {
			if command.GetDeviceId() == "slow" {
				time.Sleep(40 * time.Second)
			}

			return nil
		})

		server.send(command("reported", 1, 1))
		server.change(func() { server.reportErr = errUnavailable })
		server.send(command("unreported", 2, 1), command("slow", 3, 1), command("slow", 4, 1))
		require.Empty(t, server.keepCalls())

		server.setStandby(true)
		require.Equal(t, []string{"1 [2 3]"}, server.keepCalls())

		server.change(func() { server.reportErr = nil })
		pass(39 * time.Second)
		require.Equal(t, []string{"1 [2 3]", "1 [3]"}, server.keepCalls())

		pass(time.Hour)
		require.Equal(t, []string{"1 [2 3]", "1 [3]", "1 []"}, server.keepCalls())
	})
}

func TestAGatewayThatIsStoppingKeepsItsCommands(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := startGateway(t, after(4*time.Second, nil))

		server.send(command("pump", 1, 1))
		server.stop()
		server.setStandby(true)
		require.Equal(t, []string{"1 [1]"}, server.keepCalls())
		require.NoError(t, <-server.stopped)
	})
}

func TestEachStandbyKeepsAnew(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := startGateway(t, after(30*time.Second, nil))

		server.send(command("pump", 1, 1))
		server.setStandby(true)
		server.setStandby(false)
		server.send(command("valve", 2, 1))
		server.setStandby(true)

		server.breaks <- errUnavailable
		pass(time.Second)
		server.setStandby(true)
		server.setStandby(false)
		pass(time.Minute)
		require.Equal(t, []string{"1 [1]", "1 [1 2]", "2 [1 2]"}, server.keepCalls())
	})
}

func TestKeepingIsTriedAgainWithinTheGrace(t *testing.T) {
	for name, fault := range map[string]func(*fakeGatewayService){
		"refused": func(server *fakeGatewayService) { server.keepErr = errUnavailable },
		"hangs":   func(server *fakeGatewayService) { server.keepHangs = true },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				server := startGateway(t, after(4*time.Second, nil))
				server.change(func() { fault(server) })

				server.send(command("pump", 1, 1))
				server.setStandby(true)
				server.change(func() { server.keepErr, server.keepHangs = nil, false })
				pass(2500 * time.Millisecond)
				require.Equal(t, []string{"1 [1]", "1 [1]"}, server.keepCalls())
			})
		})
	}
}

func TestLettingGoIsTriedAgainAfterAProxysRefusal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := startGateway(t, after(time.Second, errLowPressure))

		server.send(command("pump", 1, 1))
		server.setStandby(true)
		server.change(func() { server.keepErr = connect.NewError(connect.CodeUnimplemented, "404 Not Found") })
		pass(10 * time.Second)

		server.change(func() { server.keepErr, server.keeps = nil, nil })
		pass(time.Minute)
		require.Equal(t, []string{"1 []"}, server.keepCalls())
	})
}

func TestKeepingNeverHoldsUpReceiving(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := startGateway(t, succeed)
		server.change(func() { server.keepHangs = true })

		began := time.Now()

		server.setStandby(true)
		server.setStandby(false)
		server.send(safe("pump", 1, 1))
		require.Zero(t, time.Since(began))
		require.Equal(t, []string{"1/1 ok"}, server.answers())
	})
}

func TestAGatewayCarriesOnIfTheServerCannotKeep(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := newFakeGatewayService()
		server.keepErr = connect.NewError(connect.CodeUnimplemented, "no such method")
		server.start(t, client.GatewayConfig{Handler: after(10*time.Second, nil)})

		server.send(command("pump", 1, 1))
		server.setStandby(true)
		pass(time.Minute)
		require.Len(t, server.keepCalls(), 1)
		require.Equal(t, []string{"1/1 ok"}, server.answers())
		require.Empty(t, server.stopped)
	})
}
