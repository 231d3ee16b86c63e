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

func TestStopLetsRunningHandlersFinishAndStartsNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := newFakeGatewayService().start(t, client.GatewayConfig{
			Concurrency: 1,
			Handler: func(ctx context.Context, _ *automationv1.Command) error {
				time.Sleep(4 * time.Second)
				return ctx.Err()
			},
		})

		server.send(command("pump", 1, 1), command("pump", 2, 1), command("valve", 3, 1))
		server.stop()

		require.NoError(t, <-server.stopped)
		require.Equal(t, []string{"1/1"}, server.actions())
		require.Equal(t, []string{"1/1 ok"}, server.answers())
	})
}

func TestStopGoesOnWithSafeCommandsWhileAHandlerRuns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := newFakeGatewayService().start(t, client.GatewayConfig{
			StopTimeout: time.Minute, Handler: unlessSafe(after(30*time.Second, nil)),
		})

		server.send(command("slow", 1, 1))
		server.stop()
		server.send(command("valve", 2, 1), safe("pump", 3, 1))
		pass(time.Second)
		require.Equal(t, []string{"3/1 ok"}, server.answers())

		require.NoError(t, <-server.stopped)
		require.Equal(t, []string{"1/1", "3/1"}, server.actions())
	})
}

func TestStopCancelsAndThenAbandonsSlowHandlers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		release := make(chan struct{})
		defer close(release)

		server := startGateway(t, func(ctx context.Context, command *automationv1.Command) error {
			<-ctx.Done()

			switch command.GetDeviceId() {
			case "cancelled":
				return ctx.Err()
			case "untouched":
				return &client.Failure{Code: "NOT_SENT"}
			default:
				<-release
				return nil
			}
		})

		server.send(command("cancelled", 1, 1), command("untouched", 2, 1), command("stuck", 3, 1))
		server.stop()
		pass(6 * time.Second)

		require.Len(t, server.stopped, 1)
		require.NoError(t, <-server.stopped)
		require.ElementsMatch(t,
			[]string{"1/1 ACK_TIMEOUT permanent", "2/1 NOT_SENT", "3/1 ACK_TIMEOUT permanent"}, server.answers())
	})
}

func TestStopFlushesResults(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := startGateway(t, succeed)
		server.change(func() { server.reportErr = errUnavailable })

		server.send(command("pump", 1, 1))
		server.stop()
		pass(time.Second)
		server.change(func() { server.reportErr = nil })

		require.NoError(t, <-server.stopped)
		require.Equal(t, []string{"1/1 ok"}, server.answers())
	})
}

func TestStopGivesUpOnAServerThatIsGone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := newFakeGatewayService().start(t, client.GatewayConfig{Handler: succeed, StopTimeout: 2 * time.Second})
		server.change(func() { server.reportHangs = true })

		server.send(burst(1, 100_100)...)
		server.stop()
		pass(2 * time.Second)

		require.Len(t, server.stopped, 1)
		require.ErrorContains(t, <-server.stopped, "results that Dakik has not taken")
	})
}

func TestGatewayConfigIsChecked(t *testing.T) {
	for want, config := range map[string]client.GatewayConfig{
		"no Handler":              {},
		"Concurrency is negative": {Handler: succeed, Concurrency: -1},
		"StopTimeout is negative": {Handler: succeed, StopTimeout: -1},
		"not valid UTF-8":         {Handler: succeed, DeviceIDs: []string{"\xff"}},
	} {
		require.ErrorContains(t, new(client.Client).RunGateway(t.Context(), config), want)
	}
}
