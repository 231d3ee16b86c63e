package automation_test

import (
	"context"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connecthttp"
	"github.com/stretchr/testify/require"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/gen/dakik/automation/v1/automationv1connect"
	"github.com/dakik-dev/dakik/internal/dakiktest"
)

// BenchmarkStream times a burst from the database to a gateway. A late one is old enough to have each command checked.
func BenchmarkStream(b *testing.B) {
	const devices = 20_000

	server := dakiktest.Start(b)
	repeat := server.SendBurst(devices)

	receiveWith := func(gateway automationv1connect.GatewayServiceClient) func(*testing.B) {
		return func(b *testing.B) {
			b.Helper()

			ctx, call := connect.NewClientContext(b.Context())
			call.RequestHeader().Set("Authorization", "Bearer "+server.AdminKey)

			receive := openStream(ctx, b, gateway)
			receive(devices) // Those in flight.

			for b.Loop() {
				b.StopTimer()
				repeat()
				b.StartTimer()
				receive(devices)
			}
		}
	}

	dial := func(option connecthttp.Option) automationv1connect.GatewayServiceClient {
		return automationv1connect.NewGatewayServiceClient(connect.NewClient(connecthttp.NewTransport(server.HTTP, server.URL, option)))
	}

	b.Run("client", receiveWith(server.Gateway))
	b.Run("uncompressed", receiveWith(dial(connecthttp.WithCompressors())))
	b.Run("json", receiveWith(dial(connecthttp.WithProtoJSON())))
	server.Clock.Advance(time.Second)
	b.Run("late", receiveWith(server.Gateway))
}

func openStream(ctx context.Context, b *testing.B, gateway automationv1connect.GatewayServiceClient) (receive func(count int)) {
	b.Helper()

	stream, err := gateway.ReceiveCommands(ctx, &automationv1.ReceiveCommandsRequest{})
	require.NoError(b, err)

	return func(count int) {
		for count > 0 {
			message, err := stream.Receive()
			require.NoError(b, err)

			count -= len(message.GetCommands())
		}
	}
}
