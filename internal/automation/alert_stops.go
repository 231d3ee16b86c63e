package automation

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dakik-dev/dakik/ent/hold"
	"github.com/dakik-dev/dakik/internal/alert/cause"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/clock"
	"github.com/dakik-dev/dakik/internal/list"
)

// stopKey gives one item to each hold and device, however many commands the hold sends it.
func stopKey(holdID int64, deviceID string) string {
	return fmt.Sprint(holdID, "/", deviceID)
}

func holdOfStop(item cause.Item) int64 {
	text, _, _ := strings.Cut(item.Key, "/")
	id, _ := strconv.ParseInt(text, 10, 64) // stopKey wrote it.

	return id
}

func (s *Service) unconfirmedStops(ctx context.Context, open []cause.Item) ([]cause.Item, error) {
	now := clock.Earliest(s.clock)

	holds, err := s.db.Hold.Query().Where(hold.CommandedCountGT(0), hold.ReleasedAtIsNil(), hold.Or(hold.UntilIsNil(), hold.UntilGT(now))).
		Select(hold.FieldReason, hold.FieldStop).All(ctx)
	if err != nil {
		return nil, err
	}

	inForce := map[int64]map[string]string{}
	for _, row := range holds {
		inForce[row.ID] = cause.HoldArguments(row.ID, row.Reason, row.Stop)
	}

	stops, err := store.UnconfirmedStops(ctx, s.db, slices.Collect(maps.Keys(inForce)), now)
	if err != nil {
		return nil, err
	}

	wasOpen, found := cause.KeySet(open), map[string]cause.Item{}

	for _, stop := range stops {
		key := stopKey(stop.HoldID, stop.DeviceID)
		if other, has := found[key]; has && other.RecordID < stop.RunID || stop.JustSent && !wasOpen[key] {
			continue
		}

		found[key] = cause.Item{
			Key: key, Arguments: inForce[stop.HoldID],
			DeviceID: stop.DeviceID, RecordID: stop.RunID, ErrorCode: stop.Code, Detail: run.Detail(stop.CommandType, stop.Message),
		}
	}

	left, err := s.leftOn(ctx, list.Filter(open, func(item cause.Item) bool { return inForce[holdOfStop(item)] == nil }), now)

	return append(list.Map(slices.Sorted(maps.Keys(found)), func(key string) cause.Item { return found[key] }), left...), err
}

// leftOn takes the items of holds that have ended. That switches nothing off, so it keeps those whose devices may still be on.
func (s *Service) leftOn(ctx context.Context, items []cause.Item, now time.Time) ([]cause.Item, error) {
	if len(items) == 0 {
		return nil, nil
	}

	ids := list.Map(items, func(item cause.Item) string { return item.DeviceID })

	stops, err := store.UnconfirmedRuns(ctx, s.db, list.Map(items, holdOfStop), ids)
	if err != nil {
		return nil, err
	}

	devices, err := store.LoadDevices(ctx, s.db, ids)
	if err != nil {
		return nil, err
	}

	catalog, err := s.catalogs.Read(ctx, s.db)
	if err != nil {
		return nil, err
	}

	inDoubt := map[string]bool{}

	for _, stop := range stops {
		if devices[stop.DeviceID].LeftOn(stop, catalog.Types, now) {
			inDoubt[stopKey(stop.HoldID, stop.DeviceID)] = true
		}
	}

	return list.Filter(items, func(item cause.Item) bool { return inDoubt[item.Key] }), nil
}
