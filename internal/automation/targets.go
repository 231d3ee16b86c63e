package automation

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dakik-dev/dakik/ent/tally"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/list"
)

const targetHours = 24

// SaveTallies adds what this replica has measured to the cluster's figures. Every replica calls it now and then.
func (s *Service) SaveTallies(ctx context.Context) error {
	tallies := s.meter.take()
	if len(tallies) == 0 {
		return nil
	}

	keys := slices.Collect(maps.Keys(tallies))

	batch := &pgx.Batch{}
	batch.Queue(addTallies,
		list.Map(keys, func(key tallyKey) time.Time { return key.hour }),
		list.Map(keys, func(key tallyKey) string { return key.measure }),
		list.Map(keys, func(key tallyKey) int16 { return key.bucket }),
		list.Map(keys, func(key tallyKey) int64 { return tallies[key] }))

	err := s.db.Send(ctx, batch)
	if err != nil {
		s.meter.putBack(tallies)
	}

	return err
}

// Targets tells how the cluster has done in the last day.
func (s *Service) Targets(ctx context.Context) (*automationv1.Targets, error) {
	if err := s.SaveTallies(ctx); err != nil {
		return nil, err
	}

	since := s.now().Truncate(time.Hour).Add(-(targetHours - 1) * time.Hour)

	rows, err := s.db.Tally.Query().Where(tally.HourGTE(since)).All(ctx)
	if err != nil {
		return nil, err
	}

	measures := map[string]histogram{}

	for _, row := range rows {
		if measures[row.Measure] == nil {
			measures[row.Measure] = histogram{}
		}

		measures[row.Measure][row.Bucket] += row.Count
	}

	acked, faulted := measures[measureAcked].total(), measures[measureFaulted].total()

	return &automationv1.Targets{
		Since:              timestamppb.New(since),
		DriftP95:           measures[measureDrift].percentile(95),
		DriftMax:           measures[measureDrift].percentile(100),
		SuccessRate:        share(acked, faulted),
		DuplicateRate:      share(measures[measureRepeats].total(), measures[measureDrift].total()),
		DispatchLatencyP95: measures[measureLatency].percentile(95),
		RunsAcked:          acked,
		RunsFaulted:        faulted,
		RunsWithdrawn:      measures[measureWithdrawn].total(),
	}, nil
}

// histogram holds a count for each bucket.
type histogram map[int16]int64

func (h histogram) total() (total int64) {
	for _, count := range h {
		total += count
	}

	return total
}

// percentile is nil if nothing was measured.
func (h histogram) percentile(percent int64) *durationpb.Duration {
	total, seen := h.total(), int64(0)

	for _, bucket := range slices.Sorted(maps.Keys(h)) {
		if seen += h[bucket]; seen*100 >= total*percent {
			return durationpb.New(bucketEnd(bucket))
		}
	}

	return nil
}

// share is nil if there are none of either.
func share(these, others int64) *float64 {
	if these+others == 0 {
		return nil
	}

	return new(float64(these) / float64(these+others))
}
