package main

import (
	"context"
	"fmt"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/structpb"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

const pumpSeconds = 600

// fleet is a server with one cron job for each of its devices. The jobs' ids count from 1, and none is due until it
// is moved.
type fleet struct {
	*server

	devices int
}

// startFleet starts a server on a copy of a database whose jobs were made by BatchCreateJobs.
func (r *rig) startFleet(ctx context.Context, devices int, flags ...string) (*fleet, error) {
	original, err := r.fleetDatabase(ctx, devices)
	if err != nil {
		return nil, err
	}

	return r.startCopy(ctx, original, devices, flags...)
}

// startCopy starts a server on a copy of a database that has such jobs.
func (r *rig) startCopy(ctx context.Context, original *database, devices int, flags ...string) (*fleet, error) {
	database, err := r.newDatabase(ctx, original)
	if err != nil {
		return nil, err
	}

	if err := database.adopt(ctx); err != nil {
		return nil, err
	}

	s, err := r.serve(ctx, database, flags...)

	// The newer binary has just migrated the baseline's database.
	if err == nil && r.baseline != "" {
		err = database.rest(ctx)
	}

	return &fleet{server: s, devices: devices}, err
}

func (r *rig) fleetDatabase(ctx context.Context, devices int) (*database, error) {
	if made := r.fleets[devices]; made != nil {
		return made, nil
	}

	s, err := r.startServer(ctx)
	if err != nil {
		return nil, err
	}
	defer s.exit()

	if err := s.createJobs(ctx, 0, devices); err != nil {
		return nil, err
	}

	r.fleets[devices] = s.database

	return s.database, s.database.rest(ctx)
}

// createJobs makes a job for each of count devices, from the one with the number first.
func (s *server) createJobs(ctx context.Context, first, count int) error {
	payload := &structpb.Struct{Fields: map[string]*structpb.Value{"duration_sec": structpb.NewNumberValue(pumpSeconds)}}

	for done := 0; done < count; done += batchSize {
		request := &automationv1.BatchCreateJobsRequest{}

		for index := range min(count-done, batchSize) {
			request.Jobs = append(request.Jobs, &automationv1.Job{
				DeviceId:       deviceName(first + done + index),
				Name:           "Morning watering",
				ScheduleType:   automationv1.ScheduleType_SCHEDULE_TYPE_CRON,
				ScheduleExpr:   "0 6 29 2 *",
				CommandType:    "PUMP_START",
				CommandPayload: payload,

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

func deviceName(number int) string {
	return fmt.Sprintf("pump-%07d", number)
}

// allDueSoon makes every job due at the instant that it returns.
func (f *fleet) allDueSoon(ctx context.Context) (time.Time, error) {
	return f.database.dueSoon(ctx, jobsTable, f.devices, func(instant time.Time) error {
		return f.database.moveJobs(ctx, 1, f.devices, instant)
	})
}

// verifyOneEach fails unless that many devices each got one command, which is the first attempt for the instant.
func verifyOneEach(commands []*automationv1.Command, devices int, instant time.Time) error {
	reached := make(map[string]bool, devices)

	for _, command := range commands {
		if command.GetAttempt() != 1 || !command.GetScheduledAt().AsTime().Equal(instant) {
			return fmt.Errorf("attempt %d of %s does not belong to the burst", command.GetAttempt(), command.GetIdempotencyKey())
		}

		reached[command.GetDeviceId()] = true
	}

	if len(commands) != devices || len(reached) != devices {
		return fmt.Errorf("%d commands reached %d of %d devices", len(commands), len(reached), devices)
	}

	return nil
}
