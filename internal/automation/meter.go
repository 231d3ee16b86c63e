package automation

import (
	"math"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/dakik-dev/dakik/ent/jobrun"
)

// What is tallied. The names are stored data.
const (
	measureDrift     = "drift"
	measureLatency   = "latency"
	measureAcked     = "acked"
	measureFaulted   = "faulted"
	measureWithdrawn = "withdrawn"
	measureRepeats   = "repeats"
)

// bucketGrowth is how much longer each bucket of a tallied duration is than the one before. Bucket 0 ends at 1 ms.
const bucketGrowth = 1.1

type tallyKey struct {
	minute  time.Time
	measure string
	bucket  int16
}

// meter measures the four targets twice over: for Prometheus, which wants this replica's part, and in tallies that
// are added up in the database, so that GetStatus tells the same on every replica and after a restart.
type meter struct {
	drift   prometheus.Histogram
	latency prometheus.Histogram
	ended   *prometheus.CounterVec
	repeats prometheus.Counter

	mutex   sync.Mutex
	unsaved map[tallyKey]int64
}

func newMeter(registerer prometheus.Registerer) *meter {
	metrics := promauto.With(registerer)
	buckets := []float64{.005, .01, .025, .05, .1, .2, .5, 1, 2, 5, 10, 30, 60, 300}

	m := &meter{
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
		unsaved: map[tallyKey]int64{},
	}

	for _, outcome := range []string{measureAcked, measureFaulted, measureWithdrawn} {
		m.ended.WithLabelValues(outcome)
	}

	return m
}

// recordChanges measures what a transaction has committed.
func (m *meter) recordChanges(jobs []*dueJob, opened, changed []*run, now time.Time) {
	m.mutex.Lock()
	defer m.mutex.Unlock()

	for _, job := range jobs {
		if job.repeats > 0 {
			m.count(m.repeats, measureRepeats, job.repeats, now)
		}
	}

	for _, r := range opened {
		if r.Origin == jobrun.OriginScheduled {
			m.time(m.drift, measureDrift, r.ScheduledAt, now)
		}
	}

	for _, r := range changed {
		if r.announced && !r.open() {
			m.count(m.ended.WithLabelValues(r.ending()), r.ending(), max(1, r.MissedCount), now)
		}
	}
}

// recordDeliveries measures commands that a receiver has just been given, from when each was free to go.
func (m *meter) recordDeliveries(readyAt []time.Time, now time.Time) {
	m.mutex.Lock()
	defer m.mutex.Unlock()

	for _, since := range readyAt {
		m.time(m.latency, measureLatency, since, now)
	}
}

func (m *meter) count(counter prometheus.Counter, measure string, count int64, now time.Time) {
	counter.Add(float64(count))
	m.unsaved[tallyKey{minute: now.Truncate(time.Minute), measure: measure}] += count
}

func (m *meter) time(histogram prometheus.Histogram, measure string, since, now time.Time) {
	seconds := max(0, now.Sub(since).Seconds())
	bucket := math.Ceil(math.Log(max(1, seconds*1000)) / math.Log(bucketGrowth))

	histogram.Observe(seconds)
	m.unsaved[tallyKey{minute: now.Truncate(time.Minute), measure: measure, bucket: int16(bucket)}]++
}

// take returns the tallies that are yet to be saved, and starts anew.
func (m *meter) take() map[tallyKey]int64 {
	m.mutex.Lock()
	defer m.mutex.Unlock()

	taken := m.unsaved
	m.unsaved = map[tallyKey]int64{}

	return taken
}

// putBack returns tallies that could not be saved.
func (m *meter) putBack(tallies map[tallyKey]int64) {
	m.mutex.Lock()
	defer m.mutex.Unlock()

	for key, count := range tallies {
		m.unsaved[key] += count
	}
}

func bucketEnd(bucket int16) time.Duration {
	return time.Duration(math.Pow(bucketGrowth, float64(bucket))*1000) * time.Microsecond
}

func (r *run) ending() string {
	switch {
	case r.Status == jobrun.StatusAcked:
		return measureAcked
	case r.withdrawn():
		return measureWithdrawn
	default:
		return measureFaulted
	}
}
