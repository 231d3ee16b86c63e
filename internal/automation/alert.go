package automation

import (
	"cmp"
	"context"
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
	// silenceGrace is the longest that a device's heartbeat is waited for after an outage, in which it could not be heard.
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

	retries, err := store.StillFailing(ctx, s.db, cause.Keys(open), cause.RecordIDs(open))

	for _, item := range open {
		retry := retries[item.DeviceID]
		if retry == nil {
			continue
		}

		// Whoever cancels it must see which command that is.
		if retry.RunID != item.RecordID {
			item.RecordID, item.Detail = retry.RunID, retry.CommandType
		}

		found = append(found, item)
	}

	return found, err
}

func (s *Service) silentDevices(ctx context.Context, _ []cause.Item) ([]cause.Item, error) {
	silent, err := store.SilentDevices(ctx, s.db, clock.Earliest(s.clock))

	return list.Map(slices.Sorted(maps.Keys(silent)), func(id string) cause.Item {
		return cause.Item{Key: id, DeviceID: id, Grace: min(time.Duration(silent[id]), silenceGrace)}
	}), err
}

// unservedDevices finds those that were sent a command which no gateway takes. They count until one does, since the end of their runs
// mends nothing. A broker that is down has an alert of its own.
func (s *Service) unservedDevices(ctx context.Context, open []cause.Item) (found []cause.Item, err error) {
	if s.dispatcher.WaitsForBrokers() {
		return nil, nil
	}

	gateways, err := s.connectedGateways(ctx)
	if err != nil || gateways.ServeAll() {
		s.unservedSince = nil

		return nil, err
	}

	labels, err := store.AwaitedDevices(ctx, s.db, slices.AppendSeq(cause.Keys(open), maps.Keys(s.unservedSince)))
	if err != nil {
		return nil, err
	}

	now, wasOpen, since := s.now(), cause.KeySet(open), map[string]time.Time{}

	for _, id := range slices.Sorted(maps.Keys(labels)) {
		switch first := cmp.Or(s.unservedSince[id], now); {
		case gateways.Serve(id, labels[id]):
		case wasOpen[id] || now.Sub(first) >= gatewayGrace:
			found = append(found, cause.Item{Key: id, DeviceID: id, Grace: gatewayGrace})
		default:
			since[id] = first
		}
	}

	s.unservedSince = since

	return found, nil
}

func (s *Service) connectedGateways(ctx context.Context) (run.Gateways, error) {
	ways, err := store.ReadWaysOut(ctx, s.db)
	if err != nil || len(ways.GatewayKeys) == 0 {
		return run.Gateways{}, err
	}

	rows, err := store.LoadGateways(ctx, s.db, ways.GatewayKeys)

	return run.NewGateways(list.Map(rows, func(row *store.KeyedGateway) run.Gateway { return row.Gateway })), err
}
