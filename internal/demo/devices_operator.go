package demo

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/dakik-dev/dakik/client"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/gen/dakik/automation/v1/automationv1connect"
	commandv1 "github.com/dakik-dev/dakik/gen/dakik/command/v1"
)

// readingDelay is a pause that lets the reader keep up.
const readingDelay = 1500 * time.Millisecond

// operator does what a farm's operator would. A step that depends on a run waits for that run and not for the
// clock, so the scenario works on a slow machine.
type operator struct {
	automation automationv1connect.AutomationServiceClient
	printer    *printer
	// hillAway cuts the hill pump's link.
	hillAway *atomic.Bool
}

func (o operator) work(ctx context.Context) error {
	start := time.Now().Add(1500 * time.Millisecond).Truncate(time.Second)

	for _, spec := range jobSpecs {
		if err := o.schedule(ctx, spec, start); err != nil {
			return err
		}
	}

	if err := o.send(ctx, hillPump, &commandv1.PumpStart{DurationSec: 3600}); err != nil {
		return err
	}

	if err := o.shareWell(ctx); err != nil {
		return err
	}

	if err := sleep(ctx, time.Until(start.Add(8*time.Second))); err != nil {
		return err
	}

	if err := o.stopWaitingStart(ctx); err != nil {
		return err
	}

	// The hold is to be in force when the north field is due for the second time.
	if err := sleep(ctx, time.Until(start.Add(12500*time.Millisecond))); err != nil {
		return err
	}

	return sequence(o.holdForRain, o.stopWhileAway)(ctx)
}

// stopWaitingStart shows that a start which waits for its retry never follows a stop.
func (o operator) stopWaitingStart(ctx context.Context) error {
	if err := o.send(ctx, riverPump, &commandv1.PumpStart{DurationSec: 600}); err != nil {
		return err
	}

	err := o.awaitRun(ctx, riverPump, func(run *automationv1.Run) bool {
		// A visitor's emergency stop ends the run instead.
		return run.GetWaitReason() == automationv1.WaitReason_WAIT_REASON_RETRY_DELAY || run.GetStatus() == automationv1.RunStatus_RUN_STATUS_FAILED
	})
	if err != nil {
		return err
	}

	return o.send(ctx, riverPump, &commandv1.PumpStop{})
}

func (o operator) send(ctx context.Context, device string, command proto.Message) error {
	commandType, payload, err := client.EncodePayload(command)
	if err != nil {
		return err
	}

	return o.printer.doAndPrint(func() (line, error) {
		sent, err := o.automation.SendCommand(ctx, &automationv1.SendCommandRequest{
			DeviceId:       device,
			CommandType:    commandType,
			CommandPayload: payload,
			Retry:          retryAfter(30 * time.Second),
		})
		if err != nil {
			return line{}, fmt.Errorf("send %s: %w", commandType, err)
		}

		run := sent.GetRun()

		return runLine(run, "manual", "the operator asks for %s", run.GetCommandType()), nil
	})
}

// holdForRain stops the north pump, and keeps it from starting until one occurrence has been held back.
func (o operator) holdForRain(ctx context.Context) error {
	var hold *automationv1.Hold

	err := o.printer.doAndPrint(func() (line, error) {
		created, err := o.automation.CreateHold(ctx, &automationv1.CreateHoldRequest{
			Hold: &automationv1.Hold{DeviceIds: []string{northPump}, Reason: "it is raining", CommandType: "PUMP_STOP"},
		})
		hold = created.GetHold()

		return holdLine(hold, "hold", "%s; only safe commands pass", hold.GetReason()), err
	})
	if err != nil {
		return fmt.Errorf("create the hold: %w", err)
	}

	err = o.awaitRun(ctx, northPump, func(run *automationv1.Run) bool { return run.GetErrorCode() == "ON_HOLD" })
	if err != nil {
		return err
	}

	return o.printer.doAndPrint(func() (line, error) {
		released, err := o.automation.ReleaseHold(ctx, &automationv1.ReleaseHoldRequest{Id: hold.GetId()})
		if err != nil {
			return line{}, fmt.Errorf("release the hold: %w", err)
		}

		return holdLine(released.GetHold(), "released", "what it held back is not made up"), nil
	})
}

// awaitRun returns a little after one of the device's runs is as wanted.
func (o operator) awaitRun(ctx context.Context, device string, wanted func(*automationv1.Run) bool) error {
	for {
		page, err := o.automation.ListRuns(ctx, &automationv1.ListRunsRequest{DeviceId: device})
		if err != nil {
			return fmt.Errorf("list the runs of %s: %w", device, err)
		}

		if slices.ContainsFunc(page.GetRuns(), wanted) {
			return sleep(ctx, readingDelay)
		}

		if err := sleep(ctx, pollInterval); err != nil {
			return err
		}
	}
}

func holdLine(hold *automationv1.Hold, verb, format string, arguments ...any) line {
	detail := fmt.Sprintf("hold %d: ", hold.GetId()) + fmt.Sprintf(format, arguments...)

	return line{strings.Join(hold.GetDeviceIds(), ","), verb, detail}
}
