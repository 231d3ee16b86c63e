package client_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/client"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

func TestExpiredCommandIsDropped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := startGateway(t, succeed)

		stale := command("pump", 1, 1)
		pass(time.Minute)
		server.send(stale)
		require.Empty(t, server.actions())
		require.Empty(t, server.answers())

		server.send(command("pump", 1, 2))
		require.Equal(t, []string{"1/2 ok"}, server.answers())
	})
}

func TestCommandThatExpiresWhileWaitingIsDropped(t *testing.T) {
	for name, device := range map[string]string{"for its device": "pump", "for a free handler": "valve"} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				server := newFakeGatewayService().start(t, client.GatewayConfig{Handler: after(2*time.Minute, nil), Concurrency: 1})

				server.send(command("pump", 1, 1), command(device, 2, 1))
				pass(10 * time.Minute)

				require.Equal(t, []string{"1/1"}, server.actions())
				require.Equal(t, []string{"1/1 ok"}, server.answers(), "a late success is still reported")
			})
		})
	}
}

func TestRetryOfAWaitingCommandKeepsItsPlace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := startGateway(t, func(_ context.Context, command *automationv1.Command) error {
			if command.GetRunId() == 1 {
				time.Sleep(90 * time.Second)
			}

			return nil
		})

		server.send(command("pump", 1, 1), command("pump", 2, 1))
		pass(70 * time.Second)
		server.send(command("pump", 3, 1), command("pump", 2, 2))
		pass(time.Minute)

		require.Equal(t, []string{"1/1", "3/1", "2/2"}, server.actions())
	})
}

func TestDeviceTakesOneCommandAtATimeInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := startGateway(t, after(time.Second, nil))

		server.send(command("pump", 3, 1), command("pump", 1, 1), command("pump", 2, 1))
		require.Equal(t, []string{"3/1"}, server.actions())

		server.send(command("valve", 4, 1))
		require.Equal(t, []string{"3/1", "4/1"}, server.actions())

		pass(time.Second)
		require.Equal(t, []string{"3/1", "4/1", "1/1"}, server.actions())

		pass(2 * time.Second)
		require.Equal(t, []string{"3/1", "4/1", "1/1", "2/1"}, server.actions())
	})
}

func TestConcurrencyIsLimited(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := newFakeGatewayService().start(t, client.GatewayConfig{Handler: after(time.Second, nil), Concurrency: 3})

		server.send(burst(1, 7)...)

		for _, started := range []int{3, 6, 7} {
			require.Len(t, server.actions(), started)
			pass(time.Second)
		}

		server.send(burst(8, 4)...)
		require.Len(t, server.actions(), 10)
	})
}
