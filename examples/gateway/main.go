// Gateway prints each command that Dakik sends, and acknowledges it.
//
//	DAKIK_API_KEY=KEY go run ./examples/gateway [DEVICE_ID ...]
//
// Run it with -h for more.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/dakik-dev/dakik/client"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	commandv1 "github.com/dakik-dev/dakik/gen/dakik/command/v1"
)

const usage = `Usage: DAKIK_API_KEY=KEY gateway [DEVICE_ID ...]

Prints each command that Dakik sends, and acknowledges it.

The key needs the gateway role. With no device ids it answers for every device,
so keep it away from a server that has real ones. DAKIK_URL names the server;
the default is http://127.0.0.1:8080.
`

func main() {
	flag.Usage = func() { fmt.Fprint(os.Stderr, usage) }
	flag.Parse()

	// Parsing stops at the first id, and a flag after that would be taken for a device.
	if slices.Contains(flag.Args(), "-h") || slices.Contains(flag.Args(), "--help") {
		flag.Usage()

		return
	}

	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "gateway:", err)
		os.Exit(1)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	dakik, err := client.Dial(client.Config{
		URL:    cmp.Or(os.Getenv("DAKIK_URL"), "http://127.0.0.1:8080"),
		APIKey: os.Getenv("DAKIK_API_KEY"),
	})
	if err != nil {
		return err
	}

	fmt.Fprintln(os.Stderr, "Waiting for commands. Ctrl-C stops.")

	return dakik.RunGateway(ctx, client.GatewayConfig{DeviceIDs: flag.Args(), Handler: handle})
}

// handle is where a real gateway talks to the device at the command's address. Nil acknowledges the command, a
// *client.Failure says that the device did not act, and any other error that it may have.
func handle(_ context.Context, command *automationv1.Command) error {
	payload, err := json.Marshal(command.GetCommandPayload().AsMap())
	if err != nil {
		return &client.Failure{Code: "BAD_PAYLOAD", Message: err.Error(), Permanent: true}
	}

	line := fmt.Sprintf("%s %s %s key=%s",
		command.GetAddress(), command.GetCommandType(), payload, command.GetIdempotencyKey())

	if command.GetCommandType() == "PUMP_START" {
		var start commandv1.PumpStart
		if err := client.DecodePayload(command, &start); err != nil {
			return err
		}

		line += fmt.Sprintf(" (pumping for %s)", time.Duration(start.GetDurationSec())*time.Second)
	}

	fmt.Println(line)

	return nil
}
