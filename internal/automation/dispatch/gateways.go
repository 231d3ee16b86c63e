package dispatch

import (
	"context"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/list"
)

// These stand for a shard where a loop serves them all: the pass over the lines, and the preparation of a burst.
const (
	everyShard = store.Shards + iota
	preparing
)

// shardGateways is what a shard has read of the gateways that serve its devices.
type shardGateways struct {
	keys []int64
	// byKey has nil for a gateway with no device in the shard.
	byKey map[int64]*run.Gateway
	index run.Gateways
	// searchedAt is when the lines last had no run that these gateways serve.
	searchedAt time.Time
}

// readGateways brings a shard's gateways up to those keys. It reads only the new ones.
func (d *Dispatcher) readGateways(ctx context.Context, shard int16, keys []int64) error {
	known := &d.gateways[shard]
	if slices.Equal(keys, known.keys) {
		return nil
	}

	var unknown []int64

	byKey := make(map[int64]*run.Gateway, len(keys))

	for _, key := range keys {
		if gateway, found := known.byKey[key]; found {
			byKey[key] = gateway
		} else {
			unknown = append(unknown, key)
		}
	}

	added, err := store.LoadGateways(ctx, d.db, unknown)
	if err != nil {
		return err
	}

	for _, gateway := range added {
		byKey[gateway.Key] = withinShard(gateway.Gateway, shard)
	}

	var serving []run.Gateway

	for _, gateway := range byKey {
		if gateway != nil {
			serving = append(serving, *gateway)
		}
	}

	*known = shardGateways{keys: keys, byKey: byKey, index: run.NewGateways(serving)}

	return nil
}

func withinShard(gateway run.Gateway, shard int16) *run.Gateway {
	ids := list.Filter(gateway.DeviceIDs, func(id string) bool { return shard >= everyShard || store.ShardOf(id) == shard })
	if len(ids) == 0 && len(gateway.DeviceIDs) > 0 {
		return nil
	}

	return &run.Gateway{DeviceIDs: ids, Scope: gateway.Scope}
}

// servedInLines returns the first of the shard's runs that wait for a broker although a gateway now serves their devices. It looks
// whenever the gateways change, and regularly, since labels change too.
func (d *Dispatcher) servedInLines(ctx context.Context, shard int16, skip []string, now time.Time) ([]*store.WokenRun, error) {
	known := &d.gateways[shard]
	if len(known.keys) == 0 || now.Sub(known.searchedAt).Abs() < lineSearchDelay {
		return nil, nil
	}

	served, err := store.ServedInLines(ctx, d.db, shard, skip, known.index)

	// The pass may leave some of those that were found, or fail.
	if err == nil && len(served) == 0 {
		known.searchedAt = now
	}

	return served, err
}
