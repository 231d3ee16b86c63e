package client_test

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/dakik-dev/dakik/client"
	"github.com/dakik-dev/dakik/ent/gatewaystream"
	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	commandv1 "github.com/dakik-dev/dakik/gen/dakik/command/v1"
	"github.com/dakik-dev/dakik/internal/dakiktest"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

func TestMain(m *testing.M) { postgrestest.Main(m) }

// serve runs a gateway until the test ends, and counts the calls of its handler.
func serve(t *testing.T, server *dakiktest.Server, act handler) *atomic.Int32 {
	t.Helper()

	var (
		calls   atomic.Int32
		running sync.WaitGroup
	)

	gateway := dial(t, server.URL, server.NewKey("gateway", apiv1.Role_ROLE_GATEWAY).GetSecret())

	running.Go(func() {
		assert.NoError(t, gateway.RunGateway(t.Context(), client.GatewayConfig{
			Logger: slog.New(slog.NewTextHandler(t.Output(), nil)),
			Handler: func(ctx context.Context, command *automationv1.Command) error {
				calls.Add(1)
				return act(ctx, command)
			},
		}))
	})
	t.Cleanup(running.Wait)

	return &calls
}

// sendCommand opens a run that is retried once, at once.
func sendCommand(t *testing.T, server *dakiktest.Server, message proto.Message) int64 {
	t.Helper()

	commandType, payload, err := client.EncodePayload(message)
	require.NoError(t, err)

	sent, err := server.Automation.SendCommand(t.Context(), &automationv1.SendCommandRequest{
		DeviceId:       "pump",
		CommandType:    commandType,
		CommandPayload: payload,
		Retry:          &automationv1.RetryPolicy{Delays: []*durationpb.Duration{{}}},
	})
	require.NoError(t, err)

	return sent.GetRun().GetId()
}

func awaitRun(t *testing.T, server *dakiktest.Server, id int64, status automationv1.RunStatus) (run *automationv1.Run) {
	t.Helper()

	require.EventuallyWithT(t, func(check *assert.CollectT) {
		found, err := server.Automation.GetRun(t.Context(), &automationv1.GetRunRequest{Id: id})
		require.NoError(check, err)
		require.Equal(check, status, found.GetRun().GetStatus())

		run = found.GetRun()
	}, time.Minute, 10*time.Millisecond)

	return run
}

func TestTypedCommandIsRetriedAfterAFailure(t *testing.T) {
	server := dakiktest.StartLive(t)
	want := &commandv1.SetRegister{Register: new(uint32(0)), Value: new(int64(-1 << 40))}

	calls := serve(t, server, func(_ context.Context, command *automationv1.Command) error {
		var got commandv1.SetRegister
		if err := client.DecodePayload(command, &got); err != nil {
			return err
		}

		assert.True(t, proto.Equal(want, &got), "got %v", &got)

		if command.GetAttempt() == 1 {
			return &client.Failure{Code: "BUS_BUSY", Message: "bytes \xff\x00"}
		}

		return nil
	})

	run := awaitRun(t, server, sendCommand(t, server, want), automationv1.RunStatus_RUN_STATUS_ACKED)
	require.Equal(t, "BUS_BUSY", run.GetAttempts()[0].GetErrorCode())
	require.EqualValues(t, 2, calls.Load())
}

func TestUnknownOutcomeEndsTheRunAsUnknown(t *testing.T) {
	server := dakiktest.StartLive(t)
	calls := serve(t, server, after(0, io.ErrUnexpectedEOF))

	id := sendCommand(t, server, &commandv1.PumpStart{DurationSec: 60})

	run := awaitRun(t, server, id, automationv1.RunStatus_RUN_STATUS_FAILED)
	require.True(t, run.GetOutcomeUnknown())
	require.Equal(t, "ACK_TIMEOUT", run.GetErrorCode())
	require.EqualValues(t, 1, run.GetAttempt())
	require.EqualValues(t, 1, calls.Load())
}

func TestSlowDeviceActsOnceThoughTheServerRetries(t *testing.T) {
	// This server's clock is moved by hand, and must start ahead of the one by which the gateway drops commands.
	server := dakiktest.Start(t)
	server.Advance(max(0, time.Since(dakiktest.Epoch)) + time.Hour)

	started, finish := make(chan struct{}, 2), make(chan struct{})
	calls := serve(t, server, func(context.Context, *automationv1.Command) error {
		started <- struct{}{}

		<-finish

		return nil
	})

	id := sendCommand(t, server, &commandv1.PumpStart{DurationSec: 60})
	server.Dispatch()
	<-started

	server.Advance(61 * time.Second)
	require.EqualValues(t, 2, awaitRun(t, server, id, automationv1.RunStatus_RUN_STATUS_SENT).GetAttempt())

	// The server withholds a retry whose run has succeeded. A later command shows that the gateway has got this one.
	_, err := server.Automation.SendCommand(t.Context(), &automationv1.SendCommandRequest{DeviceId: "valve", CommandType: "RESTART"})
	require.NoError(t, err)
	server.Dispatch()
	<-started

	close(finish)
	awaitRun(t, server, id, automationv1.RunStatus_RUN_STATUS_ACKED)
	require.EqualValues(t, 2, calls.Load(), "once for the pump, and once for the valve")
}

func TestSlowDeviceActsOnceDuringADeployment(t *testing.T) {
	server := dakiktest.Start(t)
	server.Advance(max(0, time.Since(dakiktest.Epoch)) + time.Hour)

	gateway := dial(t, server.URL, server.NewKey("gateway", apiv1.Role_ROLE_GATEWAY).GetSecret())
	acted, finish := make(chan string, 10), make(chan struct{})

	answer := sync.OnceFunc(func() { close(finish) })
	defer answer()

	// With room for one handler, a copy begins its commands in order, and none while it waits for the pump.
	startCopy := func(name string) (stop func()) {
		var running sync.WaitGroup

		ctx, stop := context.WithCancel(t.Context())
		running.Go(func() {
			assert.NoError(t, gateway.RunGateway(ctx, client.GatewayConfig{
				Concurrency: 1, StopTimeout: time.Hour, Logger: slog.New(slog.NewTextHandler(t.Output(), nil)),
				Handler: func(_ context.Context, command *automationv1.Command) error {
					acted <- name + " " + command.GetDeviceId()

					if command.GetDeviceId() == "pump" {
						<-finish
					}

					return nil
				},
			}))
		})
		t.Cleanup(running.Wait)

		return stop
	}

	restart := func(device string) int64 {
		sent, err := server.Automation.SendCommand(t.Context(), &automationv1.SendCommandRequest{DeviceId: device, CommandType: "RESTART"})
		require.NoError(t, err)
		server.Dispatch()

		return sent.GetRun().GetId()
	}

	stopOlder := startCopy("older")
	id := sendCommand(t, server, &commandv1.PumpStart{DurationSec: 60})
	server.Dispatch()
	require.Equal(t, "older pump", <-acted)

	valve := restart("valve")

	stopOlder()
	startCopy("newer")

	// The grace is by the server's clock, which waits for the older copy to have its say.
	db := postgrestest.Open(t, server.DatabaseURL)
	require.Eventually(t, func() bool {
		return db.GatewayStream.Query().Where(gatewaystream.KeptRunIdsNotNil()).ExistX(t.Context())
	}, 30*time.Second, 10*time.Millisecond)

	server.Advance(3 * time.Second)
	require.Equal(t, "newer valve", <-acted)
	awaitRun(t, server, valve, automationv1.RunStatus_RUN_STATUS_ACKED)

	server.Advance(time.Minute)
	require.EqualValues(t, 2, awaitRun(t, server, id, automationv1.RunStatus_RUN_STATUS_SENT).GetAttempt())
	restart("gate")
	require.Equal(t, "newer gate", <-acted)

	// The older copy reports, and then hangs up.
	answer()
	require.Eventually(t, func() bool { return db.GatewayStream.Query().CountX(t.Context()) == 1 }, 30*time.Second, 10*time.Millisecond)
	restart("well")
	require.Equal(t, "newer well", <-acted)

	server.Advance(time.Minute)
	awaitRun(t, server, id, automationv1.RunStatus_RUN_STATUS_ACKED)
	require.Empty(t, acted)
}

func TestGatewayReturnsTheServersRefusal(t *testing.T) {
	server := dakiktest.Start(t)

	for reason, key := range map[apiv1.ErrorReason]string{
		apiv1.ErrorReason_ERROR_REASON_KEY_MISSING:   "",
		apiv1.ErrorReason_ERROR_REASON_KEY_INVALID:   "wrong",
		apiv1.ErrorReason_ERROR_REASON_ROLE_MISSING:  server.NewKey("viewer", apiv1.Role_ROLE_VIEWER).GetSecret(),
		apiv1.ErrorReason_ERROR_REASON_INVALID_FIELD: server.AdminKey,
	} {
		config := client.GatewayConfig{Handler: succeed, DeviceIDs: []string{"no spaces"}}
		require.Equal(t, reason, client.Reason(dial(t, server.URL, key).RunGateway(t.Context(), config)))
	}
}

func TestRevokingTheKeyStopsTheGateway(t *testing.T) {
	server := dakiktest.StartLive(t)
	key := server.NewKey("gateway", apiv1.Role_ROLE_GATEWAY)
	gateway := dial(t, server.URL, key.GetSecret())

	stopped := make(chan error, 1)
	go func() { stopped <- gateway.RunGateway(t.Context(), client.GatewayConfig{Handler: succeed}) }()

	awaitRun(t, server, sendCommand(t, server, &commandv1.PumpStop{}), automationv1.RunStatus_RUN_STATUS_ACKED)

	_, err := server.Admin.RevokeApiKey(t.Context(), &adminv1.RevokeApiKeyRequest{Id: key.GetApiKey().GetId()})
	require.NoError(t, err)
	require.Equal(t, apiv1.ErrorReason_ERROR_REASON_KEY_INVALID, client.Reason(<-stopped))
}

func TestViolationsNameTheField(t *testing.T) {
	server := dakiktest.Start(t)

	commandType, payload, err := client.EncodePayload(&commandv1.PumpStart{})
	require.NoError(t, err)

	_, err = server.Automation.SendCommand(t.Context(), &automationv1.SendCommandRequest{
		DeviceId: "pump", CommandType: commandType, CommandPayload: payload,
	})
	err = fmt.Errorf("send: %w", err)

	require.Equal(t, apiv1.ErrorReason_ERROR_REASON_INVALID_PAYLOAD, client.Reason(err))
	require.Len(t, client.Violations(err), 1)
	require.Equal(t, "command_payload.duration_sec", client.Violations(err)[0].GetField())
}
