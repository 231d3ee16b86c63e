package slo

import (
	"context"
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dakik-dev/dakik/ent"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// Window is how far back Targets looks.
const Window = targetHours * time.Hour

// Targets has this many periods of each length.
const (
	targetHours   = 24
	targetMinutes = 60
)

// Targets tells how the cluster has done in the last day.
func (m *Metrics) Targets(ctx context.Context) (*automationv1.Targets, error) {
	if err := m.Flush(ctx); err != nil {
		return nil, err
	}

	now := postgres.Now(m.clock)

	hours, measures, err := m.readPeriods(ctx, now, time.Hour, targetHours)
	if err != nil {
		return nil, err
	}

	minutes, _, err := m.readPeriods(ctx, now, time.Minute, targetMinutes)
	if err != nil {
		return nil, err
	}

	acked, faulted := measures[measureAcked].total(), measures[measureFaulted].total()

	return &automationv1.Targets{
		Since:              hours[0].GetStart(),
		DriftP95:           measures[measureDrift].percentile(95),
		DriftMax:           measures[measureDrift].percentile(100),
		SuccessRate:        ratio(acked, faulted),
		DuplicateRate:      ratio(measures[measureRepeats].total(), measures[measureDrift].total()),
		DispatchLatencyP95: measures[measureLatency].percentile(95),
		RunsAcked:          acked,
		RunsFaulted:        faulted,
		RunsWithdrawn:      measures[measureWithdrawn].total(),
		Hours:              hours,
		Minutes:            minutes,
	}, nil
}

// readPeriods returns the last count periods of that length, up to the one that contains now, and their sum.
func (m *Metrics) readPeriods(ctx context.Context, now time.Time, length time.Duration, count int) ([]*automationv1.Period, figures, error) {
	since := now.Truncate(length).Add(-time.Duration(count-1) * length)

	// A replica whose clock is ahead may have begun the next period.
	rows, err := store.Rollups(ctx, m.db, length, since, now)
	if err != nil {
		return nil, nil, err
	}

	each, sum := make([]figures, count), figures{}
	for i := range each {
		each[i] = figures{}
	}

	for _, row := range rows {
		each[row.Start.Sub(since)/length].add(row)
		sum.add(row)
	}

	periods := make([]*automationv1.Period, count)
	for i, measures := range each {
		periods[i] = &automationv1.Period{
			Start:         timestamppb.New(since.Add(time.Duration(i) * length)),
			RunsAcked:     measures[measureAcked].total(),
			RunsFaulted:   measures[measureFaulted].total(),
			RunsWithdrawn: measures[measureWithdrawn].total(),
			DriftP95:      measures[measureDrift].percentile(95),
			DriftMax:      measures[measureDrift].percentile(100),
		}
	}

	return periods, sum, nil
}

// figures has a histogram for each measure.
type figures map[string]histogram

func (f figures) add(row *ent.Tally) {
	if f[row.Measure] == nil {
		f[row.Measure] = histogram{}
	}

	f[row.Measure][row.Bucket] += row.Count
}

// histogram has a count for each bucket.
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

// ratio is nil if there are none of either.
func ratio(these, others int64) *float64 {
	if these+others == 0 {
		return nil
	}

	return new(float64(these) / float64(these+others))
}
