package demo

import (
	"context"
	"fmt"
	"time"

	"github.com/dakik-dev/dakik/client"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

// The simulated devices.
const (
	// northPump always works.
	northPump = "north-pump"
	// wellPump has to be primed, so the first attempt of each start fails.
	wellPump = "well-pump"
	// riverPump has a blocked intake, and never starts.
	riverPump = "river-pump"
	// orchard has slow valves, so that one command has to wait for another.
	orchard = "orchard"
	// vineyard is watered by a workflow, whose story tells of its runs.
	vineyard = "vineyard"
)

// playDevices is the story of device commands: a gateway, an operator, and an account of what Dakik does for them.
func (s stage) playDevices(ctx context.Context) error {
	gateway, err := s.dialAs(ctx, "demo gateway", apiv1.Role_ROLE_GATEWAY)
	if err != nil {
		return err
	}

	office, err := s.dialAs(ctx, "demo operator", apiv1.Role_ROLE_OPERATOR)
	if err != nil {
		return err
	}

	// No device ids, so that a visitor's own jobs are answered too.
	serve := func(ctx context.Context) error {
		return gateway.RunGateway(ctx, client.GatewayConfig{Handler: simulate})
	}

	operator := operator{automation: office.Automation, narrator: s.narrator}
	observer := observer{automation: office.Automation, narrator: s.narrator, runs: map[int64]progress{}}

	if err := together(ctx, serve, operator.work, observer.watch); err != nil {
		return fmt.Errorf("device commands: %w", err)
	}

	return nil
}

// simulate is the handler of the demo's gateway.
func simulate(ctx context.Context, command *automationv1.Command) error {
	device, starting := command.GetDeviceId(), command.GetCommandType() == "PUMP_START"

	effort := 300 * time.Millisecond
	if device == orchard {
		effort = 1200 * time.Millisecond
	}

	if err := pause(ctx, effort); err != nil {
		return err
	}

	switch {
	case starting && device == wellPump && command.GetAttempt() == 1:
		return &client.Failure{Code: "LOW_PRESSURE", Message: "the pump is not primed"}
	case starting && device == riverPump:
		return &client.Failure{Code: "NO_FLOW", Message: "the intake is blocked"}
	default:
		return nil
	}
}

func pause(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(duration):
		return nil
	}
}
