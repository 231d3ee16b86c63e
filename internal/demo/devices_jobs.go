package demo

import (
	"context"
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dakik-dev/dakik/client"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	commandv1 "github.com/dakik-dev/dakik/gen/dakik/command/v1"
)

// jobSpec is a job of the demo's farm.
type jobSpec struct {
	name    string
	device  string
	command proto.Message
	every   string
	// first counts from the start of the scenario.
	first time.Duration
}

// busyTime is how long the jobs last that fire every few seconds. A week of them would bury the forecast's daily waterings.
const busyTime = time.Hour

// The periods keep the farm from falling silent for long, and from filling the screen.
var jobSpecs = []jobSpec{
	{"North field", northPump, &commandv1.PumpStart{DurationSec: 14}, "15s", 0},
	{"Apple rows", orchard, &commandv1.ValveOpen{Valve: new(uint32(1)), DurationSec: 40}, "100s", time.Second},
	{"Pear rows", orchard, &commandv1.ValveOpen{Valve: new(uint32(2)), DurationSec: 40}, "100s", time.Second},
	{"Fill the tank", wellPump, &commandv1.PumpStart{DurationSec: 30}, "50s", 4 * time.Second},
	{"Seedlings", orchard, &commandv1.ValveOpen{Valve: new(uint32(3)), DurationSec: 5}, "30s", 22 * time.Second},
}

var zones = map[string]string{northPump: "north", orchard: "orchard", wellPump: "yard"}

func (o operator) schedule(ctx context.Context, spec jobSpec, start time.Time) error {
	commandType, payload, err := client.EncodePayload(spec.command)
	if err != nil {
		return err
	}

	return o.printer.doAndPrint(func() (line, error) {
		created, err := o.automation.CreateJob(ctx, &automationv1.CreateJobRequest{Job: &automationv1.Job{
			Name:           spec.name,
			DeviceId:       spec.device,
			Labels:         map[string]string{"zone": zones[spec.device]},
			ScheduleType:   automationv1.ScheduleType_SCHEDULE_TYPE_INTERVAL,
			ScheduleExpr:   spec.every,
			ValidFrom:      timestamppb.New(start.Add(spec.first)),
			ValidTo:        timestamppb.New(start.Add(busyTime)),
			CommandType:    commandType,
			CommandPayload: payload,
			Retry:          retryAfter(1500*time.Millisecond, 5*time.Second),
		}})
		if err != nil {
			return line{}, fmt.Errorf("create the job %q: %w", spec.name, err)
		}

		job := created.GetJob()

		return line{job.GetDeviceId(), "scheduled", fmt.Sprintf("%q: %s every %s from %s",
			job.GetName(), job.GetCommandType(), job.GetScheduleExpr(),
			job.GetNextRunAt().AsTime().Local().Format(time.TimeOnly))}, nil
	})
}

func retryAfter(delays ...time.Duration) *automationv1.RetryPolicy {
	policy := &automationv1.RetryPolicy{}
	for _, delay := range delays {
		policy.Delays = append(policy.Delays, durationpb.New(delay))
	}

	return policy
}
