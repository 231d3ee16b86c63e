//go:build e2e

package e2e

import (
	"context"
	"math/rand/v2"
	"sync"
	"syscall"
	"time"

	"github.com/dakik-dev/dakik/e2e/history"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/sleep"
)

// faultKind is one way to hurt the service.
type faultKind struct {
	name string
	// It lasts between these two.
	shortest, longest time.Duration
	// deposes and halts are those of history.Fault.
	deposes, halts bool
	// One that loses is dealt only in a lossy trial.
	promotes, loses bool
	// inject returns once it has put things right again.
	inject func(*world, *activeFault)
}

// activeFault is a fault while it lasts.
type activeFault struct {
	history.Fault

	length time.Duration
	// pick chooses the victim, if there is a choice.
	pick int
	// certain marks the promotion that even a short trial must have. It comes early, and is never left out.
	certain bool
}

// lane is a series of faults, one at a time. The lanes go on side by side, so faults of different ones overlap.
type lane struct {
	longestGap time.Duration
	kinds      []faultKind
}

const ms = time.Millisecond

const promoteBehind = "promote a standby that is behind"

// A leader is away for longer than its lease of 3 s; any other replica may be back before its locks time out.
var lanes = []lane{
	{5000 * ms, []faultKind{
		{name: "kill the leader", longest: 2000 * ms, deposes: true, inject: toLeader((*supervisedReplica).kill)},
		{name: "freeze the leader", shortest: 4500 * ms, longest: 6000 * ms, deposes: true, inject: toLeader((*supervisedReplica).freeze)},
		{name: "isolate the leader", shortest: 4500 * ms, longest: 6000 * ms, deposes: true, inject: toLeader((*supervisedReplica).isolate)},
		{name: "stop the leader", longest: 1000 * ms, deposes: true, inject: toLeader((*supervisedReplica).stop)},
		{name: "kill a replica", longest: 2000 * ms, inject: toAnyReplica((*supervisedReplica).kill)},
		{name: "freeze a replica", shortest: 200 * ms, longest: 3500 * ms, inject: toAnyReplica((*supervisedReplica).freeze)},
	}},
	{25000 * ms, []faultKind{
		{name: "restart PostgreSQL", longest: 1000 * ms, halts: true, inject: toPrimary(endDatabase(syscall.SIGINT))},
		{name: "crash PostgreSQL", longest: 1000 * ms, halts: true, inject: toPrimary(endDatabase(syscall.SIGQUIT))},
	}},
	{5000 * ms, []faultKind{
		{name: "end the database's sessions", inject: (*world).endSessions},
		{name: "cut a replica's connections", inject: toAnyReplica((*supervisedReplica).cut)},
		{name: "lose the replies to commits", shortest: 200 * ms, longest: 800 * ms, inject: (*world).loseCommitReplies},
	}},
	{60000 * ms, []faultKind{
		{name: "silence the leader's connections", shortest: 10000 * ms, longest: 10000 * ms, halts: true, inject: toLeader((*supervisedReplica).silence)},
	}},
	{10000 * ms, []faultKind{
		{name: "stop the broker", longest: 3000 * ms, inject: endBroker(syscall.SIGTERM)},
		{name: "kill the broker", longest: 3000 * ms, inject: endBroker(syscall.SIGKILL)},
		{name: "freeze the broker", shortest: 500 * ms, longest: 6000 * ms, inject: (*world).freezeBroker},
	}},
	{4000 * ms, []faultKind{
		misbehaviourFault("drop SMTP before the body", func(w *world) *misbehaviour { return &w.mailPeers.dropsBefore }),
		misbehaviourFault("drop SMTP after the body", func(w *world) *misbehaviour { return &w.mailPeers.dropsAfter }),
		misbehaviourFault("defer mails", func(w *world) *misbehaviour { return &w.mailPeers.defers }),
	}},
	{5000 * ms, []faultKind{
		misbehaviourFault("slow devices", func(w *world) *misbehaviour { return &w.deviceResponder.slow }),
		misbehaviourFault("silent devices", func(w *world) *misbehaviour { return &w.deviceResponder.silent }),
		misbehaviourFault("repetitive devices", func(w *world) *misbehaviour { return &w.deviceResponder.repetitive }),
	}},
	{5000 * ms, []faultKind{
		misbehaviourFault("slow workers", func(w *world) *misbehaviour { return &w.workerResponder.slow }),
		misbehaviourFault("silent workers", func(w *world) *misbehaviour { return &w.workerResponder.silent }),
		misbehaviourFault("repetitive workers", func(w *world) *misbehaviour { return &w.workerResponder.repetitive }),
	}},
	{10000 * ms, []faultKind{
		{name: "take devices away", shortest: 1000 * ms, longest: 4000 * ms, inject: func(w *world, b *activeFault) { w.away.activate(b) }},
		{name: "delay starts", shortest: 1000 * ms, longest: 4000 * ms, inject: func(w *world, b *activeFault) { w.delayed.activate(b) }},
	}},
	{30000 * ms, []faultKind{
		{name: "promote a synchronous standby", longest: 1000 * ms, halts: true, promotes: true, inject: toPrimary((*world).promoteSynchronous)},
	}},
	{20000 * ms, []faultKind{{
		name: promoteBehind, shortest: 1000 * ms, longest: 3000 * ms, halts: true, promotes: true, loses: true,
		inject: toPrimary((*world).promoteBehind),
	}}},
}

// injectFaults returns when the last fault is over.
func (w *world) injectFaults() {
	var running sync.WaitGroup

	for i, each := range lanes {
		// The strikes take the place of the first lane, so that no process gets two signals at once.
		if w.bursts && i == 0 {
			continue
		}

		running.Go(func() { w.runLane(each, rand.New(rand.NewPCG(w.seed, uint64(i)))) })
	}

	running.Wait()
}

// runLane deals its kinds like a pack of cards, so that each has had its turn before any has another.
func (w *world) runLane(of lane, random *rand.Rand) {
	ctx, cancel := context.WithDeadline(w.t.Context(), w.end)
	defer cancel()

	between := func(shortest, longest time.Duration) time.Duration {
		return shortest + time.Duration(random.Int64N(int64(longest-shortest)+1))
	}

	kinds := w.kindsOf(of)

	for first := true; len(kinds) > 0; first = false {
		for _, card := range random.Perm(len(kinds)) {
			kind := kinds[card]
			certain := first && kind.promotes && kind.loses == w.lossy

			if !sleep.For(ctx, between(0, w.gapBefore(of, kind, certain))) {
				return
			}

			active := &activeFault{
				Fault:  history.Fault{Kind: kind.name, Began: time.Now(), Deposes: kind.deposes, Halts: kind.halts},
				length: between(kind.shortest, kind.longest), pick: random.Int(), certain: certain,
			}

			kind.inject(w, active)
			w.recordFault(active)
		}
	}
}

func (w *world) recordFault(over *activeFault) {
	over.Ended = time.Now()
	w.record(func(h *history.History) { h.Faults = append(h.Faults, over.Fault) })
}

func (plan trial) kindsOf(of lane) []faultKind {
	return list.Filter(of.kinds, func(kind faultKind) bool { return plan.only.MatchString(kind.name) && (plan.lossy || !kind.loses) })
}

func (plan trial) gapBefore(of lane, kind faultKind, certain bool) time.Duration {
	longest := of.longestGap

	switch {
	case certain:
		longest = min(longest, plan.length/4)
	case plan.lossy && !kind.loses, plan.bursts:
		// Write-offs and strikes stop the service too, and one that is always down has nothing to lose or to prepare.
		longest *= 3
	}

	// A short trial has its certain promotion, and more would crowd out the other faults.
	if kind.promotes && plan.longestGap >= plan.length {
		return longest
	}

	return min(longest, plan.longestGap)
}

func endBroker(signal syscall.Signal) func(*world, *activeFault) {
	return func(w *world, b *activeFault) {
		w.broker.stop(signal)
		w.broker.takePrinted()
		time.Sleep(b.length)
		w.broker.start()

		b.Hits = 1
	}
}

func (w *world) freezeBroker(b *activeFault) {
	defer w.broker.freeze()()

	time.Sleep(b.length)

	b.Hits = 1
}
