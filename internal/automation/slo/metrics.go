// Package slo measures the four targets: drift, success, duplicates and dispatch latency.
//
// Each is measured twice. Prometheus gets this replica's part. Rollups, which are counts by minute and by hour, are
// added up in the database, so that GetStatus tells the same on every replica and after a restart. Only what has
// committed is measured, and a rollup that cannot be saved is kept for the next try.
package slo

import (
	"math"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/clock"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// The measures. Their names are stored data.
const (
	measureDrift     = "drift"
	measureLatency   = "latency"
	measureAcked     = "acked"
	measureFaulted   = "faulted"
	measureWithdrawn = "withdrawn"
	measureRepeats   = "repeats"
)

// bucketGrowth is how much longer each bucket of a duration's rollup is than the one before. Bucket 0 ends at 1 ms.
const bucketGrowth = 1.1

// Metrics is one replica's measurements. It is safe for concurrent use.
type Metrics struct {
	db    *postgres.DB
	clock clock.Clock

	drift   prometheus.Histogram
	latency prometheus.Histogram
	ended   *prometheus.CounterVec
	repeats prometheus.Counter

	mutex   sync.Mutex
	unsaved map[store.RollupKey]int64
}

// New registers the metrics.
func New(db *postgres.DB, clock clock.Clock, registerer prometheus.Registerer) *Metrics {
	metrics := promauto.With(registerer)
	buckets := []float64{.005, .01, .025, .05, .1, .2, .5, 1, 2, 5, 10, 30, 60, 300}

	m := &Metrics{
		db:    db,
		clock: clock,
		drift: metrics.NewHistogram(prometheus.HistogramOpts{
			Name: "dakik_run_drift_seconds", Buckets: buckets,
			Help: "Time from an occurrence until its run was sent or found blocked. Target: under 5 s.",
		}),
		latency: metrics.NewHistogram(prometheus.HistogramOpts{
			Name: "dakik_dispatch_latency_seconds", Buckets: buckets,
			Help: "Time from a run being free to go until a gateway had it. Target: p95 under 200 ms.",
		}),
		ended: metrics.NewCounterVec(prometheus.CounterOpts{
			Name: "dakik_runs_ended_total",
			Help: "Runs that ended as acked, faulted or withdrawn. Target: over 99% of acked and faulted are acked.",
		}, []string{"outcome"}),
		repeats: metrics.NewCounter(prometheus.CounterOpts{
			Name: "dakik_duplicate_occurrences_total",
			Help: "Occurrences that came due although they had a run, and got no second. Target: under 0.1% of all.",
		}),
		unsaved: map[store.RollupKey]int64{},
	}

	for _, outcome := range []string{measureAcked, measureFaulted, measureWithdrawn} {
		m.ended.WithLabelValues(outcome)
	}

	return m
}

// RecordChanges measures what a transaction has committed.
func (m *Metrics) RecordChanges(jobs []*run.DueJob, created, changed []*run.Run) {
	now := postgres.Now(m.clock)

	m.mutex.Lock()
	defer m.mutex.Unlock()

	for _, job := range jobs {
		if job.Repeats > 0 {
			m.count(m.repeats, measureRepeats, job.Repeats, now)
		}
	}

	for _, r := range created {
		if r.Origin == run.Scheduled {
			m.observe(m.drift, measureDrift, r.ScheduledAt, now)
		}
	}

	for _, r := range changed {
		if r.NeedsEvent && !r.Open() {
			m.count(m.ended.WithLabelValues(outcome(r)), outcome(r), max(1, r.MissedCount), now)
		}
	}
}

// RecordDrift measures runs that were prepared for an instant, and have just been published.
func (m *Metrics) RecordDrift(instant time.Time, runs int) {
	now := postgres.Now(m.clock)

	m.mutex.Lock()
	defer m.mutex.Unlock()

	for range runs {
		m.observe(m.drift, measureDrift, instant, now)
	}
}

// RecordDeliveries measures commands that a receiver has just been given, from when each was free to go.
func (m *Metrics) RecordDeliveries(readyAt []time.Time) {
	now := postgres.Now(m.clock)

	m.mutex.Lock()
	defer m.mutex.Unlock()

	for _, since := range readyAt {
		m.observe(m.latency, measureLatency, since, now)
	}
}

func (m *Metrics) count(counter prometheus.Counter, measure string, count int64, now time.Time) {
	counter.Add(float64(count))
	m.unsaved[store.RollupKey{Minute: now.Truncate(time.Minute), Measure: measure}] += count
}

func (m *Metrics) observe(histogram prometheus.Histogram, measure string, since, now time.Time) {
	seconds := max(0, now.Sub(since).Seconds())
	bucket := math.Ceil(math.Log(max(1, seconds*1000)) / math.Log(bucketGrowth))

	histogram.Observe(seconds)
	m.unsaved[store.RollupKey{Minute: now.Truncate(time.Minute), Measure: measure, Bucket: int16(bucket)}]++
}

func bucketEnd(bucket int16) time.Duration {
	return time.Duration(math.Pow(bucketGrowth, float64(bucket))*1000) * time.Microsecond
}

// outcome is the measure that a run which has ended counts towards.
func outcome(r *run.Run) string {
	switch {
	case r.Status == run.Acked:
		return measureAcked
	case r.Faulted():
		return measureFaulted
	default:
		return measureWithdrawn
	}
}
