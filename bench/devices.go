package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/structpb"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

const (
	// seed makes every run draw the same random numbers.
	seed = 1

	pumpSeconds = 600
	payloads    = 10

	// importRows is well within what one upload may have.
	importRows = 100_000
)

// deviceName is random, so that devices and their jobs lie in different orders.
func deviceName(number int) string {
	return fmt.Sprintf("%016X", rand.NewPCG(seed, uint64(number)).Uint64())
}

// wateringSeconds is the payload of the device's job.
func wateringSeconds(number int) int {
	return pumpSeconds + 60*(number%payloads)
}

// addDevices registers count devices on a farm, from the one with the number first, and makes a job for each.
func (s *server) addDevices(ctx context.Context, farm string, first, count int) error {
	if err := s.registerDevices(ctx, farm, first, count, dealtToWells(count)); err != nil {
		return err
	}

	return s.createJobs(ctx, first, count)
}

// registerDevices labels each device with the farm and its well.
func (s *server) registerDevices(ctx context.Context, farm string, first, count int, wellOf func(number int) int) error {
	for done := 0; done < count; done += importRows {
		file := []byte("id,farm,well\n")

		for index := range min(count-done, importRows) {
			number := first + done + index
			file = fmt.Appendf(file, "%s,%s,%d\n", deviceName(number), farm, wellOf(number))
		}

		if err := s.importDevices(ctx, file); err != nil {
			return fmt.Errorf("register devices: %w", err)
		}
	}

	return nil
}

func (s *server) importDevices(ctx context.Context, file []byte) error {
	stream, err := s.Device.ImportDevices(ctx, &automationv1.ImportDevicesRequest{Upload: &apiv1.Upload{Content: file}})
	if err != nil {
		return err
	}
	defer stream.Close()

	for err == nil {
		_, err = stream.Receive()
	}

	if errors.Is(err, io.EOF) {
		return nil
	}

	return err
}

// createJobs makes a job for each of count devices, from the one with the number first.
func (s *server) createJobs(ctx context.Context, first, count int) error {
	for done := 0; done < count; done += batchSize {
		request := &automationv1.BatchCreateJobsRequest{}

		for index := range min(count-done, batchSize) {
			number := first + done + index

			request.Jobs = append(request.Jobs, &automationv1.Job{
				DeviceId:     deviceName(number),
				Name:         "Morning watering",
				ScheduleType: automationv1.ScheduleType_SCHEDULE_TYPE_CRON,
				ScheduleExpr: "0 6 29 2 *",
				CommandType:  "PUMP_START",
				CommandPayload: &structpb.Struct{Fields: map[string]*structpb.Value{
					"duration_sec": structpb.NewNumberValue(float64(wateringSeconds(number))),
				}},

				// However slow the machine, no attempt times out before it is answered.
				AckTimeout: durationpb.New(time.Hour),
			})
		}

		if _, err := s.Automation.BatchCreateJobs(ctx, request); err != nil {
			return err
		}
	}

	return nil
}

// addHeldDevices puts count devices on the north farm, each with a well and a hold of its own. Their numbers and wells
// count down from -1. Half of the holds name their device, and the rest its two labels.
func (s *server) addHeldDevices(ctx context.Context, count int) error {
	if err := s.registerDevices(ctx, "north", -count, count, func(number int) int { return number }); err != nil {
		return err
	}

	var last atomic.Int64

	return repeat(ctx, count, 2, func(ctx context.Context) error {
		number := int(last.Add(-1))

		hold := &automationv1.Hold{Reason: "repairs", DeviceIds: []string{deviceName(number)}}
		if number%2 == 0 {
			hold.DeviceIds, hold.Labels = nil, map[string]string{"farm": "north", "well": fmt.Sprint(number)}
		}

		_, err := s.Automation.CreateHold(ctx, &automationv1.CreateHoldRequest{Hold: hold})

		return err
	})
}
