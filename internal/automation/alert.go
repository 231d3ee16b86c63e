package automation

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/ent/hold"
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

	runs, err := store.StillFailing(ctx, s.db, cause.Keys(open), cause.RecordIDs(open))

	for _, item := range open {
		if item.RecordID = runs[item.DeviceID]; item.RecordID != 0 {
			found = append(found, item)
		}
	}

	return found, err
}

// unconfirmedStops has one item for each hold and device, however many commands the hold sends it. The end of the hold switches nothing
// off, so an item outlasts it for as long as the device may be on.
func (s *Service) unconfirmedStops(ctx context.Context, open []cause.Item) ([]cause.Item, error) {
	now := clock.Earliest(s.clock)

	holds, err := s.db.Hold.Query().Where(hold.CommandedCountGT(0), hold.ReleasedAtIsNil(), hold.Or(hold.UntilIsNil(), hold.UntilGT(now))).
		Select(hold.FieldReason, hold.FieldStop).All(ctx)
	if err != nil {
		return nil, err
	}

	arguments := map[int64]map[string]string{}
	for _, row := range holds {
		arguments[row.ID] = cause.HoldArguments(row.ID, row.Reason, row.Stop)
	}

	inForce := slices.Collect(maps.Keys(arguments))

	stops, err := store.UnconfirmedStops(ctx, s.db, inForce, now)
	if err != nil {
		return nil, err
	}

	wasOpen, found := cause.KeySet(open), map[string]cause.Item{}

	for _, stop := range stops {
		key := fmt.Sprint(stop.HoldID, "/", stop.DeviceID)
		if other, has := found[key]; has && other.RecordID < stop.RunID || stop.JustSent && !wasOpen[key] {
			continue
		}

		found[key] = cause.Item{
			Key: key, Arguments: arguments[stop.HoldID],
			DeviceID: stop.DeviceID, RecordID: stop.RunID, ErrorCode: stop.Code, Detail: run.Detail(stop.CommandType, stop.Message),
		}
	}

	gone := list.Filter(open, func(item cause.Item) bool { return found[item.Key].Key == "" })
	leftOn, err := store.LeftOn(ctx, s.db, cause.RecordIDs(gone), inForce, now)

	return append(list.Map(slices.Sorted(maps.Keys(found)), func(key string) cause.Item { return found[key] }),
		list.Filter(gone, func(item cause.Item) bool { return leftOn[item.RecordID] })...), err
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
