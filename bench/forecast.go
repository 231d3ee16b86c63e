package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/structpb"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

// forecastWeek times the whole call, with the 10,000 runs that it returns by default.
func forecastWeek(ctx context.Context, r *rig) error {
	devices := r.size(1000)
	fmt.Printf("\nA week's forecast for %d devices in %d wells of %d places\n", devices, devices/devicesPerWell, placesPerWell)

	one, err := timeForecasts(ctx, r, devices, 1)
	if err != nil {
		return err
	}

	eight, err := timeForecasts(ctx, r, devices, 8)
	if err != nil {
		return err
	}

	one.printUnder("Seconds, with one watering a day each", 2, 1)
	eight.printUnder("Seconds, with eight zones a day each", 2, 1)

	return nil
}

func timeForecasts(ctx context.Context, r *rig, devices, zones int) (figures, error) {
	s, err := r.startServer(ctx)
	if err != nil {
		return nil, err
	}
	defer s.stop()

	err = errors.Join(s.registerDevices(ctx, "north", 0, devices, dealtToWells(devices)), s.createZones(ctx, devices, zones),
		s.createLimits(ctx, wellLimit("north"), zoneLimit("north")), s.database.rest(ctx))
	if err != nil {
		return nil, err
	}

	taken, err := inTurns(r.runs, func() (float64, error) {
		began := time.Now()

		response, err := s.Automation.Forecast(ctx, &automationv1.ForecastRequest{Labels: map[string]string{"farm": "north"}})
		if err != nil {
			return 0, err
		}

		seconds, summary := time.Since(began).Seconds(), response.GetSummary()

		if all, onTime := 7*devices*zones, 7*devices/devicesPerWell*placesPerWell; int(summary.GetOnTimeCount()) != onTime || int(summary.GetDelayedCount()) != all-onTime {
			return 0, fmt.Errorf("of %d waterings, %d should be on time and the rest delayed: %v", all, onTime, summary)
		}

		return seconds, nil
	})
	if err != nil {
		return nil, err
	}

	return taken[0], nil
}

// createZones gives each device a daily job for each of its valves. All are due at one instant, half a day from now.
func (s *server) createZones(ctx context.Context, devices, zones int) error {
	daily := time.Now().UTC().Add(12 * time.Hour).Format("4 15 * * *")

	var jobs []*automationv1.Job

	for index := range devices * zones {
		jobs = append(jobs, &automationv1.Job{
			DeviceId:     deviceName(index / zones),
			ScheduleType: automationv1.ScheduleType_SCHEDULE_TYPE_CRON,
			ScheduleExpr: daily,
			CommandType:  "VALVE_OPEN",
			CommandPayload: &structpb.Struct{Fields: map[string]*structpb.Value{
				"valve": structpb.NewNumberValue(float64(1 + index%zones)), "duration_sec": structpb.NewNumberValue(pumpSeconds),
			}},
		})
	}

	for batch := range slices.Chunk(jobs, batchSize) {
		if _, err := s.Automation.BatchCreateJobs(ctx, &automationv1.BatchCreateJobsRequest{Jobs: batch}); err != nil {
			return err
		}
	}

	return nil
}
