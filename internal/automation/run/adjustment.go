package run

import (
	"encoding/json"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/dakik-dev/dakik/internal/automation/command"
	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/schedule"
)

// An adjustment scales the duration of a job's run as that is created, by the time for which the run is scheduled. It
// selects as a hold does. Those that overlap multiply, and the result is rounded once.

// maxScaled bounds the payloads that are remembered.
const maxScaled = 4096

// Adjustment scales the durations of some devices' jobs for a period.
type Adjustment struct {
	// DeviceIDs are sorted.
	DeviceIDs []string
	Labels    map[string]string
	Percent   int32
	StartsAt  time.Time
	Until     *time.Time
}

// Active reports whether the adjustment applies to runs that fall due at the instant.
func (a *Adjustment) Active(instant time.Time) bool {
	return !instant.Before(a.StartsAt) && (a.Until == nil || instant.Before(*a.Until))
}

// Adjustments is some adjustments, indexed. The zero value has none. It is safe for concurrent use.
type Adjustments struct {
	indexed index[*Adjustment]
	scaled  *scaledPayloads
}

// IndexAdjustments indexes adjustments.
func IndexAdjustments(all ...*Adjustment) Adjustments {
	if len(all) == 0 {
		return Adjustments{}
	}

	adjustments := Adjustments{scaled: &scaledPayloads{known: map[scaling]scaledPayload{}}}
	for _, a := range all {
		adjustments.indexed.add(a, a.DeviceIDs, a.Labels)
	}

	return adjustments
}

// Apply returns the payload of the job's run at that instant, and how it differs from the job's own. If nothing applies,
// it returns the job's payload and nil. Callers must change neither result.
func (a Adjustments) Apply(d *Device, job *jobdef.Job, kind *command.Type, scheduledAt time.Time) (json.RawMessage, *column.Adjustment) {
	if a.scaled == nil || job.OneOff || kind == nil || kind.Activity.GetDurationField() == "" {
		return job.CommandPayload, nil
	}

	key := scaling{kind: kind, percent: a.percent(d, job.Labels, scheduledAt)}
	if key.percent == 100 {
		return job.CommandPayload, nil
	}

	if key.payload = string(job.CommandPayload); key.percent > 100 {
		key.room = roomInWindow(job, kind, scheduledAt)
	}

	if scaled := a.scaled.get(key); scaled.payload != nil {
		return scaled.payload, scaled.adjustment
	}

	return job.CommandPayload, nil
}

// roomInWindow is how long a run can last if it starts when it would with its job's own duration. A longer one would be put
// off, or lost. It is zero if there is no bound.
func roomInWindow(job *jobdef.Job, kind *command.Type, scheduledAt time.Time) time.Duration {
	if job.Window == "" || kind.Safe {
		return 0
	}

	open, found := (&Run{CommandPayload: job.CommandPayload}).firstOpening(job, kind, scheduledAt)
	if !found {
		return 0
	}

	spare := min(open.until.Sub(open.from), open.until.Sub(scheduledAt)) - schedule.AllowedDrift

	return kind.Duration(job.CommandPayload) + max(0, spare).Truncate(time.Second)
}

func (a Adjustments) percent(d *Device, jobLabels map[string]string, instant time.Time) float64 {
	factors := make([]int32, 0, 8)

	take := func(adjustment *Adjustment) {
		if adjustment.Active(instant) && d.selectedBy(adjustment.DeviceIDs, adjustment.Labels, jobLabels) {
			factors = append(factors, adjustment.Percent)
		}
	}

	for adjustment := range a.indexed.near(d.ID, d.Labels) {
		take(adjustment)
	}

	for key, value := range jobLabels {
		if !hasLabel(d.Labels, key, value) {
			for _, adjustment := range a.indexed.byLabel[label{key, value}] {
				take(adjustment)
			}
		}
	}

	// Or the rounding would depend on the order of a map.
	slices.Sort(factors)

	percent := 100.0
	for _, factor := range factors {
		percent = percent * float64(factor) / 100
	}

	return percent
}

type scaling struct {
	kind    *command.Type
	payload string
	percent float64
	room    time.Duration
}

func (s scaling) scale() json.RawMessage {
	own, percent := json.RawMessage(s.payload), s.percent
	if s.room == 0 {
		return s.kind.Scale(own, percent)
	}

	// The nearest duration that a schema allows may be a longer one.
	for percent = min(percent, 100*s.room.Seconds()/s.kind.Duration(own).Seconds()); percent > 100; percent *= 0.99 {
		if scaled := s.kind.Scale(own, percent); s.kind.Duration(scaled) <= s.room {
			return scaled
		}
	}

	return s.kind.Scale(own, 100)
}

// scaledPayload is empty for a payload that cannot be scaled.
type scaledPayload struct {
	payload    json.RawMessage
	adjustment *column.Adjustment
}

// scaledPayloads saves checking the same payload against its schema for every job of a burst.
type scaledPayloads struct {
	mutex sync.Mutex
	known map[scaling]scaledPayload
}

func (p *scaledPayloads) get(key scaling) scaledPayload {
	p.mutex.Lock()
	scaled, found := p.known[key]
	p.mutex.Unlock()

	if found {
		return scaled
	}

	own := json.RawMessage(key.payload)

	if scaled.payload = key.scale(); scaled.payload != nil {
		scaled.adjustment = &column.Adjustment{
			Planned: key.kind.Duration(own), Adjusted: key.kind.Duration(scaled.payload),
			Percent: int32(min(max(1, math.Round(key.percent)), math.MaxInt32)),
		}
	}

	p.mutex.Lock()
	defer p.mutex.Unlock()

	if len(p.known) == maxScaled {
		clear(p.known)
	}

	p.known[key] = scaled

	return scaled
}
