//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/dakik-dev/dakik/e2e/history"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/sleep"
)

const (
	// burstPeriod leaves time for a failover, the commands and their results before the next preparation.
	burstPeriod = 8 * time.Second
	// The test looks for a preparation from lookAhead before the instant. It aims once half of the fleet is prepared, or at aimAhead.
	lookAhead = 3 * time.Second
	aimAhead  = time.Second
)

// callsOnly is the name by which a trial with bursts and no strikes is chosen.
const callsOnly = "calls before a burst"

// missed returns the kinds of call and strike that have never come between a preparation and its instant.
func (plan trial) missed(h *history.History) []string {
	kinds, landed := list.Map(burstCalls, func(each burstCall) string { return each.name }), h.Landed()

	for _, each := range plan.strikes() {
		if !each.atInstant {
			kinds = append(kinds, each.name)
		}
	}

	return list.Filter(kinds, func(kind string) bool { return !slices.Contains(landed, kind) })
}

// makeLostBurst comes before all other work, since a write-off hides much of what went before it. It tries up to three times.
func (w *world) makeLostBurst() {
	ctx, cancel := context.WithTimeout(w.t.Context(), w.recovery)
	defer cancel()

	for tries, lost := 0, false; tries < 3 && !lost; tries++ {
		// Making a standby takes longer than a preparation lasts.
		w.database.spare = w.database.takeStandby()

		w.makeSeries(ctx, []*strike{&lossStrike})
		retryUntil(ctx, func() bool { return w.resume(ctx) })
		w.awaitRest(ctx, selectAllRunsEnded)
		w.record(func(h *history.History) { lost = lostBurst(h) })
	}
}

func lostBurst(h *history.History) bool {
	return slices.ContainsFunc(h.Bursts, func(burst history.Burst) bool {
		return slices.Contains(h.LandedIn(burst), loseBurst) && h.Published(burst)
	})
}

// makeBursts makes series of bursts until the faults end. Other faults or a busy machine can spoil its aim, so it then goes on
// with whatever has yet to land, for up to half of the time for recovery.
func (w *world) makeBursts(ctx context.Context) {
	random := rand.New(rand.NewPCG(w.seed, uint64(len(lanes)+4)))

	for time.Now().Before(w.end) {
		w.makeSeries(ctx, deal(w.strikes(), random))
	}

	for time.Since(w.end) < w.recovery/2 {
		var missed []string

		if w.record(func(h *history.History) { missed = w.missed(h) }); len(missed) == 0 {
			return
		}

		w.resume(ctx)
		w.makeSeries(ctx, deal(list.Filter(strikes, func(each strike) bool { return slices.Contains(missed, each.name) }), random))
	}
}

// deal shuffles the strikes. It leaves the first burst without one, and every third after it, so that those are published.
func deal(with []strike, random *rand.Rand) []*strike {
	series := []*strike{nil}

	for _, card := range random.Perm(len(with)) {
		if len(series)%3 == 0 {
			series = append(series, nil)
		}

		series = append(series, &with[card])
	}

	return series
}

// makeSeries gives the fleet new jobs, with a burst for each place in the series.
func (w *world) makeSeries(ctx context.Context, series []*strike) {
	first := time.Now().UTC().Add(burstPeriod).Truncate(time.Second)
	instant := func(n int) time.Time { return first.Add(time.Duration(n) * burstPeriod) }

	jobs := w.createFleetJobs(ctx, first, instant(len(series)-1))
	rand.Shuffle(len(jobs), func(i, j int) { jobs[i], jobs[j] = jobs[j], jobs[i] })

	var bursts sync.WaitGroup

	// Each burst has jobs of its own to aim at, so that none is changed twice.
	for n, each := range series {
		share := len(jobs) / len(series)

		bursts.Go(func() { w.aimAt(ctx, instant(n), each, jobs[n*share:][:share]) })
	}

	bursts.Wait()
}

// aimAt makes each kind of call twice: once it has seen the preparation, and again about the instant, where it races with the
// publication and with the advance of the jobs.
func (w *world) aimAt(ctx context.Context, instant time.Time, with *strike, jobs []*automationv1.Job) {
	burst := history.Burst{Instant: instant, Prepared: w.awaitPrepared(ctx, instant), Seen: time.Now()}

	if prepared := list.Filter(jobs, func(job *automationv1.Job) bool { return burst.Prepared[job.GetDeviceId()].ID != 0 }); len(prepared) > 2*len(burstCalls) {
		jobs = prepared
	}

	var calls sync.WaitGroup

	aim := func(kind, device string, after time.Duration, do func() time.Time) {
		calls.Go(func() {
			sleep.For(ctx, after)

			at := do()

			w.record(func(*history.History) {
				burst.Aimed = append(burst.Aimed, history.Aimed{Kind: kind, Device: device, At: at})
			})
		})
	}

	for n, job := range jobs[:min(len(jobs), 2*len(burstCalls))] {
		kind, after := burstCalls[n/2], time.Duration(0)
		if n%2 == 1 {
			after = time.Until(instant) - 100*ms + rand.N(400*ms)
		}

		aim(kind.name, job.GetDeviceId(), after, func() time.Time {
			return kind.do(ctx, w, target{job, instant, fmt.Sprint("burst-", instant.Unix(), "-", n), burst.Prepared[job.GetDeviceId()].ID})
		})
	}

	if with != nil {
		aim(with.name, "", time.Until(instant)/3, func() time.Time { return with.do(ctx, w, instant) })
	}

	calls.Wait()
	w.record(func(h *history.History) { h.Bursts = append(h.Bursts, burst) })

	// The devices then have what was published.
	sleep.For(ctx, time.Until(instant.Add(burstPeriod/4)))
}

// awaitPrepared returns the runs that are prepared for the instant, by device. No method of the API shows them.
func (w *world) awaitPrepared(ctx context.Context, instant time.Time) (runs map[string]history.PreparedRun) {
	query := fmt.Sprintf(`
		SELECT coalesce(json_object_agg(r.device_id, json_build_object('ID', r.id, 'Preparation', p.id)), '{}')
		FROM automation_preparations p JOIN automation_job_runs r ON r.preparation_id = p.id WHERE r.scheduled_at = to_timestamp(%d)`, instant.Unix())

	ctx, cancel := context.WithDeadline(ctx, instant.Add(-aimAhead/4))
	defer cancel()

	for wait := time.Until(instant) - lookAhead; sleep.For(ctx, wait); wait = 100 * ms {
		runs, _ = ask[map[string]history.PreparedRun](ctx, w.database, query)

		if len(runs) >= fleetSize/2 || len(runs) > 0 && time.Until(instant) < aimAhead {
			break
		}
	}

	return runs
}
