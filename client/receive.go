package client

import (
	"context"
	"errors"
	"fmt"
	"time"

	"connectrpc.com/connect/v2"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/gen/dakik/automation/v1/automationv1connect"
)

// maxSilence is three of the server's keep-alives.
const maxSilence = 45 * time.Second

var errSilent = fmt.Errorf("the server has sent nothing for %s", maxSilence)

// receive keeps a stream of commands open until ctx ends, or until the server refuses it for good.
func receive(
	ctx context.Context,
	gateway automationv1connect.GatewayServiceClient,
	config GatewayConfig,
	accept func(*automationv1.Command),
) error {
	var (
		retry     = newBackoff()
		connected bool
	)

	for {
		opened := time.Now()

		err := readStream(ctx, gateway, config.DeviceIDs, func(commands []*automationv1.Command) {
			connected = true

			for _, command := range commands {
				accept(command)
			}
		})

		// A proxy may answer 404 while Dakik restarts behind it. From the start, that is a wrong URL.
		wrongURL := !connected && connect.CodeOf(err) == connect.CodeUnimplemented
		if isPermanent(err) || wrongURL {
			return fmt.Errorf("receive commands: %w", err)
		}

		// A server that accepts streams only to drop them must not be called at the fastest rate.
		if time.Since(opened) > longestDelay {
			retry.Reset()
		}

		if ctx.Err() == nil {
			config.Logger.WarnContext(ctx, "no stream of commands; connecting again", "error", err)
		}

		if !backOff(ctx, retry) {
			return nil
		}
	}
}

// readStream reads one stream to its end, and returns what ended it.
func readStream(
	ctx context.Context,
	gateway automationv1connect.GatewayServiceClient,
	deviceIDs []string,
	deliver func([]*automationv1.Command),
) (err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)

	watchdog := time.AfterFunc(maxSilence, func() { cancel(errSilent) })
	defer watchdog.Stop()

	defer func() {
		if errors.Is(context.Cause(ctx), errSilent) {
			err = errSilent
		}
	}()

	stream, err := gateway.ReceiveCommands(ctx, &automationv1.ReceiveCommandsRequest{DeviceIds: deviceIDs})
	if err != nil {
		return err
	}
	defer stream.Close()

	for {
		message, err := stream.Receive()
		if err != nil {
			return err
		}

		watchdog.Reset(maxSilence)
		deliver(message.GetCommands())
	}
}
