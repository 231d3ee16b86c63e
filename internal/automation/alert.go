package automation

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/internal/alert"
	"github.com/dakik-dev/dakik/internal/alert/cause"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/clock"
	"github.com/dakik-dev/dakik/internal/list"
)

const (
	// gatewayGrace lets a gateway restart, or find a server that has.
	gatewayGrace = 10 * time.Second
	// silenceGrace is the longest that a server which has just started waits for a device's heartbeat. It was not listening before.
	silenceGrace = 5 * time.Minute
)

// AlertChecks find what is wrong with devices. Failed attempts and lost runs are reported as they are saved.
func (s *Service) AlertChecks() []alert.Check {
	return []alert.Check{
		{Cause: cause.DeviceFailing, Find: s.stillFailing},
		{Cause: cause.StopUnconfirmed, Find: s.unconfirmedStops},
		{Cause: cause.DeviceSilent, Find: s.silentDevices},
		{Cause: cause.NoGateway, Find: s.unservedDevices},
	}
}

func (s *Service) stillFailing(ctx context.Context, open []cause.Item) (found []cause.Item, err error) {
	if len(open) == 0 {
		return nil, nil
	}

	runs, err := store.StillFailing(ctx, s.db, cause.Keys(open), list.Map(open, func(item cause.Item) int64 { return item.RecordID }))

	for _, item := range open {
		if item.RecordID = runs[item.DeviceID]; item.RecordID != 0 {
			found = append(found, item)
		}
	}

	return found, err
}

// unconfirmedStops has one item for each hold and device, however many commands the hold sends it.
func (s *Service) unconfirmedStops(ctx context.Context, open []cause.Item) ([]cause.Item, error) {
	stops, err := store.UnconfirmedStops(ctx, s.db, clock.Earliest(s.clock))
	wasOpen, found := cause.KeySet(open), map[string]cause.Item{}

	for _, stop := range stops {
		key := fmt.Sprint(stop.HoldID, "/", stop.DeviceID)
		if other, has := found[key]; has && other.RecordID < stop.RunID || stop.JustSent && !wasOpen[key] {
			continue
		}

		found[key] = cause.Item{
			Key: key, Arguments: map[string]string{cause.Hold: fmt.Sprint(stop.HoldID)},
			DeviceID: stop.DeviceID, RecordID: stop.RunID, ErrorCode: stop.Code, Detail: run.Detail(stop.CommandType, stop.Message),
		}
	}

	return list.Map(slices.Sorted(maps.Keys(found)), func(key string) cause.Item { return found[key] }), err
}

func (s *Service) silentDevices(ctx context.Context, open []cause.Item) (found []cause.Item, err error) {
	silent, err := store.SilentDevices(ctx, s.db, clock.Earliest(s.clock))
	wasOpen, uptime := cause.KeySet(open), s.clock.Since(s.startedAt)

	for _, id := range slices.Sorted(maps.Keys(silent)) {
		if wasOpen[id] || uptime >= min(time.Duration(silent[id]), silenceGrace) {
			found = append(found, cause.Item{Key: id, DeviceID: id})
		}
	}

	return found, err
}

// unservedDevices leaves a broker that is down to an alert of its own.
func (s *Service) unservedDevices(ctx context.Context, open []cause.Item) (found []cause.Item, err error) {
	if s.dispatcher.WaitsForBrokers() {
		return nil, nil
	}

	if s.clock.Since(s.startedAt) < gatewayGrace {
		return open, nil
	}

	gateways, err := s.connectedGateways(ctx)
	if err != nil || gateways.ServeAll() {
		return nil, err
	}

	awaited, err := store.AwaitedDevices(ctx, s.db, s.now().Add(-gatewayGrace), cause.Keys(open))

	for _, id := range slices.Sorted(maps.Keys(awaited)) {
		if !gateways.Serve(id, awaited[id]) {
			found = append(found, cause.Item{Key: id, DeviceID: id})
		}
	}

	return found, err
}

func (s *Service) connectedGateways(ctx context.Context) (run.Gateways, error) {
	ways, err := store.ReadWaysOut(ctx, s.db)
	if err != nil || len(ways.GatewayKeys) == 0 {
		return run.Gateways{}, err
	}

	rows, err := store.LoadGateways(ctx, s.db, ways.GatewayKeys)

	return run.NewGateways(list.Map(rows, func(row *store.KeyedGateway) run.Gateway { return row.Gateway })), err
}
