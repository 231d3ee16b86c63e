package main

import (
	"context"
	"fmt"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

const (
	devicesPerWell = 20
	placesPerWell  = 2
)

// wellLimit gives each well of a farm its places.
func wellLimit(farm string) *automationv1.Limit {
	return &automationv1.Limit{Name: "wells", Labels: map[string]string{"farm": farm}, GroupBy: "well", MaxActive: placesPerWell}
}

// zoneLimit has each device of a farm run its zones in turn.
func zoneLimit(farm string) *automationv1.Limit {
	return &automationv1.Limit{Name: "zones", Labels: map[string]string{"farm": farm}, PerDevice: true, CommandType: "VALVE_OPEN", MaxActive: 1}
}

func (s *server) createLimits(ctx context.Context, limits ...*automationv1.Limit) error {
	for _, limit := range limits {
		created, err := s.Automation.CreateLimit(ctx, &automationv1.CreateLimitRequest{Limit: limit})
		if err != nil {
			return err
		}

		if created.GetStatus().GetDeviceCount() == 0 {
			return fmt.Errorf("the limit %s applies to no device", limit.GetName())
		}
	}

	return nil
}

// wellFleet makes a database to copy: that of a fleet, after finish has changed it.
func (r *rig) wellFleet(ctx context.Context, devices int, finish func(*server) error) (*database, error) {
	f, err := r.startFleet(ctx, devices)
	if err != nil {
		return nil, err
	}
	defer f.exit()

	if err := finish(f.server); err != nil {
		return nil, err
	}

	return f.database, f.database.rest(ctx)
}

// dealtToWells gives the well of each of that many devices, by its number.
func dealtToWells(devices int) func(number int) int {
	wells := max(devices/devicesPerWell, 1)

	return func(number int) int { return number % wells }
}

// wellsByDevice is dealtToWells by the devices' ids.
func wellsByDevice(devices int) map[string]int {
	wells, wellOf := make(map[string]int, devices), dealtToWells(devices)
	for number := range devices {
		wells[deviceName(number)] = wellOf(number)
	}

	return wells
}
