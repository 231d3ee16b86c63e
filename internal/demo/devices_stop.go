package demo

import (
	"context"
	"fmt"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

// stopWhileAway shows that an emergency stop is repeated until a device that was out of reach confirms it. The hold is
// left in force, for a visitor to look at.
func (o operator) stopWhileAway(ctx context.Context) error {
	o.hillAway.Store(true)
	o.printer.print(line{hillPump, "away", "its radio link is down"})

	var hold *automationv1.Hold

	err := o.printer.doAndPrint(func() (line, error) {
		created, err := o.automation.CreateHold(ctx, &automationv1.CreateHoldRequest{Hold: &automationv1.Hold{
			DeviceIds: []string{hillPump}, Reason: "a pipe has burst", Stop: true, CommandType: "PUMP_STOP", AckTimeout: durationpb.New(2 * time.Second),
		}})
		hold = created.GetHold()

		return holdLine(hold, "emergency", "%s; the stop is repeated until it is confirmed", hold.GetReason()), err
	})
	if err != nil {
		return fmt.Errorf("create the emergency stop: %w", err)
	}

	err = o.awaitRun(ctx, hillPump, func(run *automationv1.Run) bool {
		// A visitor's release or cancel ends the run instead.
		return run.GetHoldId() == hold.GetId() && (run.GetAttempt() > 1 || run.GetStatus() == automationv1.RunStatus_RUN_STATUS_FAILED)
	})
	if err != nil {
		return err
	}

	o.printer.print(line{hillPump, "back", "its radio link is up again"})
	o.hillAway.Store(false)

	return o.awaitConfirmation(ctx, hold)
}

func (o operator) awaitConfirmation(ctx context.Context, hold *automationv1.Hold) error {
	for {
		found, err := o.automation.GetHold(ctx, &automationv1.GetHoldRequest{Id: hold.GetId()})
		if err != nil {
			return fmt.Errorf("get the emergency stop: %w", err)
		}

		// Sleeping before the line also lets the observer print the answer first.
		if err := sleep(ctx, pollInterval); err != nil {
			return err
		}

		if progress := found.GetProgress(); progress.GetPending() == 0 {
			o.printer.print(holdLine(hold, "progress", "%d confirmed, %d failed", progress.GetConfirmed(), progress.GetFailed()))

			return nil
		}
	}
}
