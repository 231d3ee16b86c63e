//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/dakik-dev/dakik/e2e/history"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/list"
)

// strike is aimed at a whole burst.
type strike struct {
	name string
	// do returns when it is over, with the time at which it struck, if it did.
	do func(ctx context.Context, w *world, instant time.Time) time.Time
	// atInstant races with the publication, and so need not come before it.
	atInstant bool
}

var strikes = []strike{
	leaderStrike(history.Fault{Kind: "kill the leader before a burst", Deposes: true}, (*supervisedReplica).kill, 0),
	// The next leader may have time to prepare the burst again.
	leaderStrike(history.Fault{Kind: "stop the leader before a burst", Deposes: true}, (*supervisedReplica).stop, 0),
	leaderStrike(history.Fault{Kind: "freeze the leader before a burst", Deposes: true}, (*supervisedReplica).freeze, 3500*ms),
	// It wakes too late to publish, and most likely still has its lease.
	leaderStrike(history.Fault{Kind: "pause the leader before a burst"}, (*supervisedReplica).freeze, 700*ms),
	{name: killDuringBurst, do: killAtInstant, atInstant: true},
	{name: "stop all devices before a burst", do: func(ctx context.Context, w *world, instant time.Time) time.Time {
		return w.holdOver(ctx, instant, fmt.Sprint("stop-", instant.Unix()), &automationv1.Hold{All: true, Stop: true}, w.devices())
	}},
}

const loseBurst = "lose the publication of a burst"

// lossStrike leaves a database in which the burst is still only prepared, although the devices have had it.
var lossStrike = strike{name: loseBurst, do: func(_ context.Context, w *world, instant time.Time) (behind time.Time) {
	active := &activeFault{Fault: history.Fault{Kind: loseBurst, Halts: true}}

	w.loseWhile(active, func() {
		behind = time.Now()

		time.Sleep(time.Until(instant) + time.Second)
	})
	w.recordFault(active)

	return behind
}}

// leaderStrike keeps the leader away until so long after the instant.
func leaderStrike(fault history.Fault, do replicaFault, after time.Duration) strike {
	return strike{name: fault.Kind, do: func(ctx context.Context, w *world, instant time.Time) time.Time {
		return w.strikeLeaderBy(ctx, instant, &activeFault{Fault: fault, length: time.Until(instant) + after}, do)
	}}
}

const killDuringBurst = "kill the leader during a burst"

// killAtInstant leaves some shards published, or their jobs not yet advanced.
func killAtInstant(ctx context.Context, w *world, instant time.Time) time.Time {
	return w.strikeLeaderBy(ctx, instant, &activeFault{Fault: history.Fault{Kind: killDuringBurst, Deposes: true}},
		func(r *supervisedReplica, l *replicaProcess, b *activeFault) {
			time.Sleep(time.Until(instant) + rand.N(100*ms))

			b.Began = time.Now()
			r.kill(l, b)
		})
}

// strikeLeaderBy gives up if nobody leads before the instant.
func (w *world) strikeLeaderBy(ctx context.Context, instant time.Time, active *activeFault, do replicaFault) time.Time {
	ctx, cancel := context.WithDeadline(ctx, instant)
	defer cancel()

	if w.strikeLeader(ctx, active, do); active.Hits > 0 {
		w.recordFault(active)
	}

	return active.Began
}

func (plan trial) strikes() []strike {
	return list.Filter(strikes, func(each strike) bool { return plan.only.MatchString(each.name) })
}
