package main

import (
	"context"
	"time"
)

// fleetHolds is how many other devices are on hold beside a fleet.
const fleetHolds = 100

// fleetSize tells the fleets' databases apart.
type fleetSize struct{ devices, holds int }

// fleet is a server with one cron job for each of its devices, which are on the north farm. The jobs' ids count from 1,
// and none is due until it is moved.
type fleet struct {
	*server

	devices int
}

// startFleet starts a server on a copy of a database whose jobs were made by BatchCreateJobs.
func (r *rig) startFleet(ctx context.Context, devices int, flags ...string) (*fleet, error) {
	original, err := r.fleetDatabase(ctx, devices, fleetHolds)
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

// fleetDatabase returns a database to copy, which it makes at the first call.
func (r *rig) fleetDatabase(ctx context.Context, devices, holds int) (*database, error) {
	size := fleetSize{devices, holds}
	if made := r.fleets[size]; made != nil {
		return made, nil
	}

	s, err := r.startServer(ctx)
	if err != nil {
		return nil, err
	}
	defer s.exit()

	if err := s.addHeldDevices(ctx, holds); err != nil {
		return nil, err
	}

	if err := s.addDevices(ctx, "north", 0, devices); err != nil {
		return nil, err
	}

	r.fleets[size] = s.database

	return s.database, s.database.rest(ctx)
}

// allDueSoon makes every job due at the instant that it returns, which leaves the server time to prepare them.
func (f *fleet) allDueSoon(ctx context.Context) (time.Time, error) {
	return f.database.dueSoon(ctx, jobsTable, f.devices, preparationLead(f.devices)+preparationLook, func(instant time.Time) error {
		return f.database.moveJobs(ctx, 1, f.devices, instant)
	})
}

// allDueNow makes every job due at a second that has just begun, so that none can be prepared.
func (f *fleet) allDueNow(ctx context.Context) (time.Time, error) {
	instant := nextSecond()
	time.Sleep(time.Until(instant))

	return instant, f.database.moveJobs(ctx, 1, f.devices, instant)
}
