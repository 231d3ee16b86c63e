// Gateway prints the commands of the devices that its arguments name, and fails the first attempt of each.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/dakik-dev/dakik/client"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

func main() {
	dakik, err := client.Dial(client.Config{URL: os.Getenv("DAKIK_URL"), APIKey: os.Getenv("DAKIK_API_KEY")})
	if err != nil {
		log.Fatal(err)
	}

	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()

	if err := dakik.RunGateway(ctx, client.GatewayConfig{DeviceIDs: os.Args[1:], Handler: handle}); err != nil {
		log.Fatal(err)
	}
}

func handle(_ context.Context, command *automationv1.Command) error {
	payload, err := json.Marshal(command.GetCommandPayload().AsMap())
	if err != nil {
		return err
	}

	fmt.Printf("%s %s attempt %d\n", command.GetCommandType(), payload, command.GetAttempt())

	if command.GetAttempt() == 1 {
		return &client.Failure{Code: "BUSY", Message: "try again"}
	}

	return nil
}
