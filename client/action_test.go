package client_test

import (
	"context"
	"io"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/client"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

// unlessSafe is a handler whose safe commands succeed at once.
func unlessSafe(act handler) handler {
	return func(ctx context.Context, command *automationv1.Command) error {
		if command.GetSafe() {
			return nil
		}

		return act(ctx, command)
	}
}

func untilCancelled(ctx context.Context, _ *automationv1.Command) error {
	<-ctx.Done()

	return ctx.Err()
}

func TestSafeCommandIsActedOnUntilItSucceeds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := startGateway(t, func(_ context.Context, command *automationv1.Command) error {
			switch command.GetAttempt() {
			case 1:
				return io.ErrUnexpectedEOF
			case 2:
				panic("bug")
			default:
				return nil
			}
		})

		for _, attempt := range []int32{1, 1, 2, 3, 4} {
			server.send(safe("pump", 1, attempt))
		}

		require.Equal(t, []string{"1/1", "1/2", "1/3"}, server.actions())
		require.Equal(t, []string{"1/1 ACK_TIMEOUT", "1/1 ACK_TIMEOUT", "1/2 ACK_TIMEOUT", "1/3 ok", "1/4 ok"}, server.answers())
	})
}

func TestRetryOfASafeCommandIsNotAnsweredWithAnEarlierFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := startGateway(t, func(_ context.Context, command *automationv1.Command) error {
			if command.GetAttempt() > 1 {
				return nil
			}

			time.Sleep(10 * time.Second)

			return io.ErrUnexpectedEOF
		})

		server.send(safe("pump", 1, 1))
		server.send(safe("pump", 1, 1), safe("pump", 1, 2))
		pass(10 * time.Second)

		require.Equal(t, []string{"1/1 ACK_TIMEOUT", "1/2 ok"}, server.answers())
	})
}

func TestSafeCommandCancelsTheStartBeforeIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := startGateway(t, unlessSafe(untilCancelled))

		server.send(command("pump", 1, 1), command("other", 2, 1))
		server.send(command("pump", 3, 1), safe("pump", 4, 1))

		require.Equal(t, []string{"1/1 ACK_TIMEOUT permanent", "4/1 ok"}, server.answers())
		require.ElementsMatch(t, []string{"1/1", "2/1", "4/1"}, server.actions())
	})
}

func TestSafeCommandLeavesBehindAHandlerThatIgnoresItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := startGateway(t, unlessSafe(after(30*time.Second, nil)))

		server.send(command("pump", 1, 1))
		server.send(safe("pump", 2, 1))
		require.Empty(t, server.answers())

		pass(time.Second)
		require.Equal(t, []string{"2/1 ok"}, server.answers())

		server.send(command("pump", 1, 2))
		pass(time.Minute)
		require.Equal(t, []string{"1/1", "2/1"}, server.actions())
		require.Equal(t, []string{"2/1 ok", "1/1 ok", "1/2 ok"}, server.answers(), "the late success calls for the stop again")
	})
}

func TestSafeCommandGetsTheNextFreeHandler(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := newFakeGatewayService().start(t, client.GatewayConfig{Handler: after(time.Second, nil), Concurrency: 1})

		server.send(burst(1, 4)...)
		server.send(safe("pump-3", 5, 1), safe("valve", 6, 1))
		pass(time.Minute)

		require.Equal(t, []string{"1/1", "5/1", "6/1", "2/1", "4/1"}, server.actions())
	})
}
