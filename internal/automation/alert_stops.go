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

// endedHoldsWatched is how long after its end a hold's last attempts may still go unanswered.
const endedHoldsWatched = time.Hour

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
	lately := now.Add(-endedHoldsWatched)

	rows, err := s.db.Hold.Query().Where(hold.CommandedCountGT(0), hold.Or(
		hold.IDIn(list.Distinct(list.Map(open, holdOfStop))...),
		hold.And(hold.Or(hold.ReleasedAtIsNil(), hold.ReleasedAtGT(lately)), hold.Or(hold.UntilIsNil(), hold.UntilGT(lately))),
	)).Select(hold.FieldReason, hold.FieldStop, hold.FieldUntil, hold.FieldReleasedAt).All(ctx)
	if err != nil {
		return nil, err
	}

	arguments, ended := map[int64]map[string]string{}, map[int64]bool{}

	for _, row := range rows {
		arguments[row.ID] = cause.HoldArguments(row.ID, row.Reason, row.Stop)
		ended[row.ID] = !(&run.Hold{Until: row.Until, ReleasedAt: row.ReleasedAt}).InForce(now)
	}

	stops, err := store.UnconfirmedStops(ctx, s.db, slices.Collect(maps.Keys(arguments)), now)
	if err != nil {
		return nil, err
	}

	if stops, err = s.withoutSettled(ctx, stops, ended, now); err != nil {
		return nil, err
	}

	wasOpen, found := cause.KeySet(open), map[string]cause.Item{}

	for _, stop := range stops {
		key := stopKey(stop.HoldID, stop.DeviceID)
		if other, has := found[key]; has && other.RecordID < stop.RunID || stop.JustSent && !wasOpen[key] {
			continue
		}

		found[key] = cause.Item{
			Key: key, Arguments: arguments[stop.HoldID],
			DeviceID: stop.DeviceID, RecordID: stop.RunID, ErrorCode: stop.Code, Detail: run.Detail(stop.CommandType, stop.Message),
		}
	}

	return list.Map(slices.Sorted(maps.Keys(found)), func(key string) cause.Item { return found[key] }), nil
}

// withoutSettled leaves out the stops of holds that have ended, unless their devices may still be on: the end switches nothing off.
func (s *Service) withoutSettled(
	ctx context.Context, stops []*store.UnconfirmedStop, ended map[int64]bool, now time.Time,
) ([]*store.UnconfirmedStop, error) {
	over := list.Filter(stops, func(stop *store.UnconfirmedStop) bool { return ended[stop.HoldID] })
	if len(over) == 0 {
		return stops, nil
	}

	devices, err := store.LoadDevices(ctx, s.db, list.Map(over, func(stop *store.UnconfirmedStop) string { return stop.DeviceID }))
	if err != nil {
		return nil, err
	}

	catalog, err := s.catalogs.Read(ctx, s.db)
	if err != nil {
		return nil, err
	}

	return list.Filter(stops, func(stop *store.UnconfirmedStop) bool {
		return !ended[stop.HoldID] || devices[stop.DeviceID].LeftOn(stop.Stop, catalog.Types, now)
	}), nil
}
