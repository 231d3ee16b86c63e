package demo

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"connectrpc.com/connect/v2"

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
	// hillPump is reached by a radio link, which is down when its emergency stop begins.
	hillPump = "hill-pump"
	// orchard has slow valves, so that one command has to wait for another.
	orchard = "orchard"
	// vineyard is watered by a workflow, whose scenario prints its runs.
	vineyard = "vineyard"
	// filters answer only when their backwash is over.
	filters = "filters"
	// mast has a weak signal, so the first attempt of each restart fails.
	mast = "mast"
)

// unreportedDevices are the devices whose runs the observer passes over: the workflow's, and those of the sample data.
var unreportedDevices = []string{vineyard, filters, mast, "greenhouse-1", "greenhouse-2", "doser", "south-pump", "east-pump"}

// registerDevices comes before any job, which would register its device with no name or labels.
func (e environment) registerDevices(ctx context.Context) error {
	var listed automationv1.ListDevicesResponse
	if err := readSample("devices.yaml", &listed); err != nil {
		return err
	}

	for _, device := range listed.GetDevices() {
		_, err := e.admin.Device.CreateDevice(ctx, &automationv1.CreateDeviceRequest{Device: device})
		if err != nil && connect.CodeOf(err) != connect.CodeAlreadyExists {
			return fmt.Errorf("register the device %s: %w", device.GetId(), err)
		}
	}

	return nil
}

// runDevices is the scenario of device commands: a gateway, an operator, and an observer of what Dakik does for them.
func (e environment) runDevices(ctx context.Context) error {
	gateway, err := e.dialAs(ctx, "demo gateway", apiv1.Role_ROLE_GATEWAY)
	if err != nil {
		return err
	}

	operatorClient, err := e.dialAs(ctx, "demo operator", apiv1.Role_ROLE_OPERATOR)
	if err != nil {
		return err
	}

	var hillAway atomic.Bool

	// No device ids, so that a visitor's own jobs are answered too.
	serve := func(ctx context.Context) error {
		return gateway.RunGateway(ctx, client.GatewayConfig{Handler: func(handling context.Context, command *automationv1.Command) error {
			if command.GetDeviceId() == filters && command.GetCommandType() == "VALVE_OPEN" {
				return backwash(ctx)
			}

			if command.GetDeviceId() == hillPump && hillAway.Load() {
				return &client.Failure{Code: "NO_SIGNAL", Message: "the pump is out of reach"}
			}

			if err := simulate(handling, command); err != nil {
				return err
			}

			go meter(ctx, handling, command)

			return nil
		}})
	}

	operator := operator{automation: operatorClient.Automation, printer: e.printer, hillAway: &hillAway}
	observer := observer{automation: operatorClient.Automation, printer: e.printer, runs: map[int64]progress{}}

	err = runConcurrently(ctx, e.tolerateVisitor("gateway", serve), e.tolerateVisitor("operator", operator.work), e.tolerateVisitor("observer", observer.watch))
	if err != nil {
		return fmt.Errorf("device commands: %w", err)
	}

	return nil
}

// backwash takes the gateway's context and not the command's, so that the demo's end need not wait for it.
func backwash(serving context.Context) error {
	if sleep(serving, 18*time.Second) != nil {
		return &client.Failure{Code: "INTERRUPTED", Message: "the gateway is stopping"}
	}

	return nil
}

// simulate answers every other command.
func simulate(ctx context.Context, command *automationv1.Command) error {
	device, starting := command.GetDeviceId(), command.GetCommandType() == "PUMP_START"

	delay := 300 * time.Millisecond
	if device == orchard {
		delay = 1200 * time.Millisecond
	}

	if err := sleep(ctx, delay); err != nil {
		return err
	}

	switch {
	case starting && device == wellPump && command.GetAttempt() == 1:
		return &client.Failure{Code: "LOW_PRESSURE", Message: "the pump is not primed"}
	case starting && device == riverPump:
		return &client.Failure{Code: "NO_FLOW", Message: "the intake is blocked"}
	case device == mast && command.GetCommandType() == "RESTART" && command.GetAttempt() == 1:
		return &client.Failure{Code: "NO_SIGNAL", Message: "the mast is out of reach"}
	default:
		return nil
	}
}

func sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(duration):
		return nil
	}
}
