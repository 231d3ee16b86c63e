package demo

import (
	"context"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/dakik-dev/dakik/client"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	commandv1 "github.com/dakik-dev/dakik/gen/dakik/command/v1"
)

// deepWellPumps share a well that has places for only two of them. Their daily waterings are among the sample data.
var deepWellPumps = []string{"maize-1", "maize-2", "beet-1", "beet-2"}

// litresPerSecond is the flow of each of them.
const litresPerSecond = 12

// shareWell starts more pumps than their well has places.
func (o operator) shareWell(ctx context.Context) error {
	err := o.printer.doAndPrint(func() (line, error) {
		created, err := o.automation.CreateLimit(ctx, &automationv1.CreateLimitRequest{Limit: &automationv1.Limit{
			Name: "Wells", GroupBy: "well", CommandType: "PUMP_START", MaxActive: 2, MinStartGap: durationpb.New(time.Second),
		}})
		limit := created.GetLimit()

		return line{"wells", "limit", fmt.Sprintf("at most %d pumps on a well, started %s apart",
			limit.GetMaxActive(), limit.GetMinStartGap().AsDuration())}, err
	})
	if err != nil {
		return fmt.Errorf("create the limit: %w", err)
	}

	for _, pump := range deepWellPumps {
		if err := o.send(ctx, pump, &commandv1.PumpStart{DurationSec: 5}); err != nil {
			return err
		}
	}

	return nil
}

// meter reports a watering's litres when it is over. serving is the gateway's context, and handling the command's.
func meter(serving, handling context.Context, command *automationv1.Command) {
	if command.GetCommandType() != "PUMP_START" || !slices.Contains(deepWellPumps, command.GetDeviceId()) {
		return
	}

	seconds := command.GetCommandPayload().GetFields()["duration_sec"].GetNumberValue()

	if sleep(serving, time.Duration(seconds)*time.Second) == nil {
		client.SetOutput(handling, map[string]any{"litres": seconds * litresPerSecond})
	}
}
