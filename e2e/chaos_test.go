//go:build e2e

package e2e

import (
	"cmp"
	"context"
	"flag"
	"math/rand/v2"
	"regexp"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"google.golang.org/protobuf/proto"

	"github.com/dakik-dev/dakik/e2e/history"
	"github.com/dakik-dev/dakik/internal/sleep"
)

// shortRunSeed deals nearly every kind of fault within the default length, the leader's among them.
const shortRunSeed = 127

var (
	chaosSeed   = flag.Uint64("chaos-seed", shortRunSeed, "decides the faults and the operator's calls; 0 picks a new seed")
	chaosLength = flag.Duration("chaos-for", 20*time.Second, "how long the faults go on")
	chaosOnly   = flag.String("chaos-only", "", "a pattern for the names of the faults to choose from")
)

// TestChaos is the fault test that docs/operations/reliability.md describes.
func TestChaos(t *testing.T) {
	seed := cmp.Or(*chaosSeed, rand.Uint64())
	t.Logf("make chaos SEED=%d FOR=%s ONLY=%q", seed, *chaosLength, *chaosOnly)

	plan := trial{
		binary: binaries + "dakik", seed: seed, only: regexp.MustCompile(*chaosOnly),
		length: *chaosLength, recovery: 4 * waitTimeout, longestGap: *chaosLength,
	}

	lossy, bursts := plan, plan
	lossy.lossy, lossy.length, bursts.bursts = true, plan.length*3/5, true

	if plan.only.MatchString(skewClocks) || slices.ContainsFunc(lanes, func(each lane) bool { return len(plan.kindsOf(each)) > 0 }) {
		t.Run("lossless", plan.check)
	}

	// A write-off ends the day's mail and empties the log, and would hide much of what the other faults do to those.
	if plan.only.MatchString(promoteBehind) {
		t.Run("lossy", lossy.check)
	}

	// A burst is published only if the service is well at its instant, which in the other trials it seldom is.
	if plan.only.MatchString(callsOnly) || plan.only.MatchString(loseBurst) || len(plan.strikes()) > 0 {
		t.Run("bursts", bursts.check)
	}
}

func (plan trial) check(t *testing.T) {
	t.Helper()

	recorded := plan.run(t)
	t.Log("\n" + recorded.Figures())

	for _, check := range history.Checks {
		if found := check.Find(recorded); len(found) > 0 {
			t.Errorf("the check %q found %d violations. The first:\n\n%s", check.Name, len(found), recorded.Story(earliest(found)))
		}
	}

	if plan.bursts {
		plan.assertAimed(t, recorded)
	} else {
		plan.assertBusy(t, recorded)
	}

	if t.Failed() || *chaosKeep {
		t.Logf("all violations and the whole timeline are in %s", writeReport(t, recorded))
	}
}

// assertAimed is there because a service that prepared nothing would pass every check.
func (plan trial) assertAimed(t *testing.T, recorded *history.History) {
	t.Helper()

	assert.True(t, slices.ContainsFunc(recorded.Bursts, func(burst history.Burst) bool { return len(burst.Prepared) > 0 }), "no burst was prepared")
	assert.True(t, slices.ContainsFunc(recorded.Bursts, recorded.Published), "no burst was published")
	assert.Empty(t, plan.missed(recorded), "these never came between a preparation and its instant")

	if plan.only.MatchString(loseBurst) {
		assert.True(t, lostBurst(recorded), "no publication was lost")
	}
}

// assertBusy is there because an idle service would pass every check, and so would one that met no fault.
func (plan trial) assertBusy(t *testing.T, recorded *history.History) {
	t.Helper()

	assert.True(t, slices.ContainsFunc(recorded.Faults, func(fault history.Fault) bool { return fault.Hits > 0 }), "no fault hit anything")
	assert.True(t, slices.ContainsFunc(recorded.Tasks, history.Task.GetUndo), "nothing was undone")
	assert.NotEmpty(t, recorded.Acknowledged.Triggers)
	assert.NotEmpty(t, recorded.Followed)
	assert.NotEmpty(t, recorded.Answers)
	assert.NotEmpty(t, recorded.Tasks)
	assert.NotEmpty(t, recorded.Greetings)
	assert.NotEmpty(t, recorded.Faulted(), "no run was lost")

	pumps, valves := recorded.SwitchedOffByStops()
	assert.Positive(t, pumps, "no stop met a running pump")
	assert.Positive(t, valves, "no stop met an open valve")
	assert.Positive(t, recorded.WaitedForFullGroups(), "no group was full with a start waiting")

	if plan.only.MatchString(skewClocks) {
		assert.Positive(t, recorded.TermsWithWrongClocks(), "no leader had a wrong clock")
	}

	if plan.lossy {
		assert.NotEmpty(t, recorded.Losses(), "nothing was lost")
	} else {
		assert.Positive(t, recorded.StartsOfHeldKeys(), "no start found its key held")
		assert.Positive(t, recorded.Children(), "no batch started a child")
	}
}

// trial is one run of traffic under faults.
type trial struct {
	binary string
	seed   uint64
	// length is how long the faults go on, and recovery how long the work may then take to finish.
	length, recovery time.Duration
	// longestGap caps the time between two faults of a lane.
	longestGap time.Duration
	// only matches the names of the kinds of fault to choose from.
	only *regexp.Regexp
	// lossy lets the database go back in time.
	lossy bool
	// bursts adds the fleet, and the calls and strikes that are aimed at its bursts.
	bursts bool
}

// world is the service of a trial and all that surrounds it.
type world struct {
	trial
	*caller

	t *testing.T
	// end is when the last fault may begin.
	end time.Time

	database  *replicatedDatabase
	replicas  []*supervisedReplica
	broker    *mosquitto
	mailPeers *mailPeers

	deviceResponder, workerResponder responder
	// away keeps commands from the remote devices. delayed has their starts arrive at the last moment, and go unanswered.
	away, delayed misbehaviour

	mutex    sync.Mutex
	recorded history.History
	// controllers are used only within record, so that the history has their deeds in order.
	controllers map[string]*controller
}

func (plan trial) run(t *testing.T) *history.History {
	t.Helper()

	w := &world{trial: plan, t: t, database: startReplicatedDatabase(t), broker: startMosquitto(t, t.TempDir()), controllers: newControllers(plan.devices())}
	w.caller, w.mailPeers = newCaller(w), startMailPeers(w)
	w.recorded.Began, w.recorded.Resumed, w.recorded.Acknowledged.Calls = time.Now(), map[int64]time.Time{}, map[proto.Message]history.Call{}
	w.recorded.Acknowledged.JobChanges = map[int64]history.JobChange{}

	stopReplicas := w.startReplicas()
	defer stopReplicas()

	w.database.primary.Load().exec("dakik", witness)
	w.setUp()
	w.subscribe()

	peers := []func(context.Context){w.serveGateway, w.serveMQTT, w.work, w.work, w.work}
	if plan.bursts {
		peers = append(peers, w.serveFleet)
	}

	stopPeers := inBackground(t.Context(), peers...)
	defer stopPeers()

	stopFollowing := inBackground(t.Context(), w.follow)
	defer stopFollowing()

	if plan.bursts && plan.only.MatchString(loseBurst) {
		w.makeLostBurst()
	}

	w.mailPeers.enable()
	w.end = time.Now().Add(plan.length)

	ctx, giveUp := context.WithDeadline(t.Context(), w.end.Add(plan.recovery))
	defer giveUp()

	w.createStandingJobs(ctx)

	var actors sync.WaitGroup

	actors.Go(func() { w.operate(ctx) })
	actors.Go(func() { w.bill(ctx) })
	actors.Go(func() { w.startPumps(ctx) })
	actors.Go(func() { w.mailPeers.approve(ctx) })
	actors.Go(func() { w.makeStops(ctx) })
	actors.Go(func() { w.watchStatus(ctx) })
	actors.Go(w.injectFaults)

	if plan.bursts {
		actors.Go(func() { w.makeBursts(ctx) })
	}

	actors.Wait()

	w.mailPeers.noDelay.Store(true)
	retryUntil(ctx, func() bool { return w.resume(ctx) })
	w.startWatering(ctx)
	w.crowdWell(ctx, "north")

	// The last stop would end the work that is stuck, so it comes afterwards.
	if began := time.Now(); w.awaitRest(ctx, selectAtRest) {
		t.Logf("all work had finished %s after the last fault and call", time.Since(began).Round(100*ms))
	}

	w.readStillQueued()
	w.stopEverything()
	stopPeers()
	w.record(func(h *history.History) { h.Ended = time.Now() })
	w.awaitTold()
	w.readStored()
	stopFollowing()
	stopReplicas()

	// A failure's report has what matters.
	w.broker.takePrinted()

	return &w.recorded
}

func (w *world) record(note func(*history.History)) {
	w.mutex.Lock()
	defer w.mutex.Unlock()

	note(&w.recorded)
}

// inBackground returns the function that stops the activities and waits for them.
func inBackground(ctx context.Context, activities ...func(context.Context)) func() {
	ctx, stop := context.WithCancel(ctx)

	var running sync.WaitGroup
	for _, activity := range activities {
		running.Go(func() { activity(ctx) })
	}

	return func() {
		stop()
		running.Wait()
	}
}

// retryUntil calls try until it succeeds or ctx ends, and reports which.
func retryUntil(ctx context.Context, try func() bool) bool {
	for delay := 50 * ms; !try(); delay = min(delay*3/2, 500*ms) {
		if !sleep.For(ctx, delay) {
			return false
		}
	}

	return true
}
