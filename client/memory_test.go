package client_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/client"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

func TestSuccessIsRepeatedForAnyAttempt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := startGateway(t, succeed)

		first := command("pump", 1, 1)
		server.send(first)
		server.send(first)
		pass(72 * time.Hour)
		server.send(command("pump", 1, 2))
		server.send(first)

		require.Equal(t, []string{"1/1"}, server.actions())
		require.Equal(t, []string{"1/1 ok", "1/1 ok", "1/2 ok", "1/1 ok"}, server.answers())
	})
}

func TestFailureIsActedOnAgainOnlyForAHigherAttempt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := startGateway(t, func(_ context.Context, command *automationv1.Command) error {
			if command.GetAttempt() < 3 {
				return fmt.Errorf("start: %w", errLowPressure)
			}

			return nil
		})

		for _, attempt := range []int32{1, 1, 2, 1, 3, 4} {
			server.send(command("pump", 1, attempt))
		}

		require.Equal(t, []string{"1/1", "1/2", "1/3"}, server.actions())
		require.Equal(t, []string{
			"1/1 LOW_PRESSURE", "1/1 LOW_PRESSURE", "1/2 LOW_PRESSURE", "1/1 LOW_PRESSURE", "1/3 ok", "1/4 ok",
		}, server.answers())
		require.Equal(t, "0.4 bar", server.results()[1].GetError().GetMessage())
	})
}

func TestRunningHandlerAnswersTheNewestAttempt(t *testing.T) {
	for outcome, err := range map[string]error{"ok": nil, "LOW_PRESSURE": errLowPressure} {
		t.Run(outcome, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				server := startGateway(t, after(10*time.Second, err))

				server.send(command("pump", 1, 1))
				server.send(command("pump", 1, 3), command("pump", 1, 2), command("pump", 1, 1))
				require.Empty(t, server.answers())

				pass(20 * time.Second)
				server.send(command("pump", 1, 3))

				require.Equal(t, []string{"1/1"}, server.actions())
				require.Equal(t, []string{"1/1 " + outcome, "1/3 " + outcome, "1/3 " + outcome}, server.answers())
			})
		})
	}
}

func TestCopiesThatWaitTogetherAreActedOnOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := startGateway(t, after(time.Second, nil))

		server.send(command("pump", 1, 1))
		server.send(command("pump", 2, 1), command("pump", 2, 1), command("pump", 2, 2))
		pass(10 * time.Second)

		require.Equal(t, []string{"1/1", "2/1"}, server.actions())
		require.Contains(t, server.answers(), "2/2 ok")
	})
}

func TestUnknownOutcomeIsNeverActedOnAgain(t *testing.T) {
	for name, act := range map[string]handler{
		"plain error":       after(0, io.ErrUnexpectedEOF),
		"said so":           after(0, &client.Failure{Code: "ACK_TIMEOUT"}),
		"nil failure":       after(0, (*client.Failure)(nil)),
		"failure, but late": after(0, errors.Join(errLowPressure, context.DeadlineExceeded)),
		"panic":             func(context.Context, *automationv1.Command) error { panic("bug") },
		"goroutine exit": func(context.Context, *automationv1.Command) error {
			runtime.Goexit()
			return nil
		},
		"timeout": func(ctx context.Context, _ *automationv1.Command) error {
			<-ctx.Done()
			return ctx.Err()
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				server := startGateway(t, act)

				server.send(command("pump", 1, 1))
				pass(time.Minute)
				server.send(command("pump", 1, 2))
				require.Equal(t, []string{"1/1 ACK_TIMEOUT permanent", "1/2 ACK_TIMEOUT permanent"}, server.answers())

				server.send(command("pump", 2, 1))
				require.Equal(t, []string{"1/1", "2/1"}, server.actions())
			})
		})
	}
}

func TestHandlerMayChangeItsCommand(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := startGateway(t, func(_ context.Context, command *automationv1.Command) error {
			command.Reset()
			return nil
		})

		server.send(command("pump", 1, 1))
		server.send(command("pump", 1, 2))

		require.Equal(t, []string{"1/1"}, server.actions())
		require.Equal(t, []string{"1/1 ok", "1/2 ok"}, server.answers())
	})
}

func TestMemoryIsBoundedButKeepsUnknownOutcomes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := startGateway(t, func(_ context.Context, command *automationv1.Command) error {
			if command.GetRunId() == 1 {
				return io.ErrUnexpectedEOF
			}

			return nil
		})

		server.send(command("pump", 1, 1), command("pump", 2, 1))

		server.send(burst(1_000_000, 200_000)...)
		server.send(command("pump", 1, 2), command("pump", 2, 2))
		require.Len(t, server.actions(), 200_002)

		server.send(burst(2_000_000, 200_000)...)
		server.send(command("pump", 1, 3), command("pump", 2, 3))
		require.Equal(t, []string{"2/3"}, server.actions()[400_002:])
	})
}
