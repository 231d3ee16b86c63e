package main

import (
	"context"
	"fmt"
	"strconv"
	"strings"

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

// wellFleet makes a database to copy, whose devices are dealt out to the wells of the north farm. Finish may change it.
func (r *rig) wellFleet(ctx context.Context, devices int, finish func(*server) error) (*database, error) {
	s, err := r.startServer(ctx)
	if err != nil {
		return nil, err
	}
	defer s.exit()

	if err := s.createJobs(ctx, 0, devices); err != nil {
		return nil, err
	}

	if err := s.database.labelWells(ctx, "north", 0, devices/devicesPerWell); err != nil {
		return nil, err
	}

	if err := finish(s); err != nil {
		return nil, err
	}

	return s.database, s.database.rest(ctx)
}

// startGatewayOn is startGateway for a copy of a database.
func (r *rig) startGatewayOn(ctx context.Context, original *database, devices int) (*gateway, error) {
	f, err := r.startCopy(ctx, original, devices)
	if err != nil {
		return nil, err
	}

	return f.connectGateway(ctx)
}

// byWell sorts commands as labelWells has dealt out their devices. It fails unless each of the wells from first until end
// has that many, and no other has any.
func byWell(commands []*automationv1.Command, wells, first, end, each int) ([][]*automationv1.Command, error) {
	sorted := make([][]*automationv1.Command, wells)

	for _, command := range commands {
		well := wellOf(command, wells)
		sorted[well] = append(sorted[well], command)
	}

	for well, starts := range sorted {
		wanted := 0
		if first <= well && well < end {
			wanted = each
		}

		if len(starts) != wanted {
			return nil, fmt.Errorf("well %d got %d starts for %d free places", well, len(starts), wanted)
		}
	}

	return sorted, nil
}

func wellOf(command *automationv1.Command, wells int) int {
	number, _ := strconv.Atoi(strings.TrimPrefix(command.GetDeviceId(), "pump-"))

	return number % wells
}
