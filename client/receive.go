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

// receive keeps a stream of commands open until ctx ends, or until the server refuses it for good. The stream that is
// open then is left so until line ends.
func receive(
	ctx, line context.Context,
	gateway automationv1connect.GatewayServiceClient,
	config GatewayConfig,
	commands *dispatcher,
) error {
	var (
		retry              = newBackoff()
		connected, standby bool
	)

	kept := &keeper{gateway: gateway, logger: config.Logger, underWay: commands.underWay}
	defer kept.keeping.Wait()

	take := func(message *automationv1.ReceiveCommandsResponse) {
		switch {
		case message.GetStandby() && !standby:
			commands.standBy()
			config.Logger.WarnContext(ctx, "standing by: a newer gateway with the same key and devices gets the commands until it ends")
		case !message.GetStandby() && standby:
			config.Logger.InfoContext(ctx, "no longer standing by: this gateway gets the commands")
		}

		connected, standby = true, message.GetStandby()

		// Only a message with standby has the id. Keeping outlives ctx, since a gateway that is stopping is often overtaken.
		kept.keepFor(line, message.GetStreamId())

		for _, command := range message.GetCommands() {
			commands.accept(command)
		}
	}

	for ctx.Err() == nil {
		opened := time.Now()
		err := readStream(line, gateway, config.DeviceIDs, take)

		kept.keepFor(line, 0)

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

		backOff(ctx, retry)
	}

	return nil
}

// readStream reads one stream to its end, and returns what ended it.
func readStream(
	ctx context.Context,
	gateway automationv1connect.GatewayServiceClient,
	deviceIDs []string,
	deliver func(*automationv1.ReceiveCommandsResponse),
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
		deliver(message)
	}
}
