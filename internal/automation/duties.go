package automation

import (
	"context"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/internal/automation/slo"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/clock"
)

// These are what a replica runs in the background.

// Shards is how many dispatch loops the leader runs.
const Shards = store.Shards

// Topic is notified when a shard has new work for Dispatch.
func Topic(shard int16) string {
	return store.Topic(shard)
}

// Dispatch does one batch of what is due in a shard. It returns when to call it again, or zero if nothing is to
// come. Only the leader calls it, and calls for one shard must not overlap.
func (s *Service) Dispatch(ctx context.Context, shard int16) (time.Time, error) {
	return s.dispatcher.Pass(ctx, shard)
}

// Prepare does a batch of a coming burst ahead of its time. It returns when to call it again, or zero if no burst is near.
// Only the leader calls it, and calls must not overlap.
func (s *Service) Prepare(ctx context.Context) (time.Time, error) {
	return s.dispatcher.Prepare(ctx)
}

// Purge deletes the runs and holds that ended before cutoff, and then what was kept only for their sake.
// An open run is never purged, nor a figure that Targets still shows.
func (s *Service) Purge(ctx context.Context, cutoff time.Time) error {
	return store.Purge(ctx, s.db, cutoff, slices.MinFunc([]time.Time{cutoff, clock.Earliest(s.clock).Add(-slo.Window)}, time.Time.Compare))
}

// FlushRollups adds what this replica has measured to the cluster's figures. Every replica calls it now and then.
func (s *Service) FlushRollups(ctx context.Context) error {
	return s.metrics.Flush(ctx)
}
