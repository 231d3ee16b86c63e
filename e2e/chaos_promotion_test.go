//go:build e2e

package e2e

import (
	"context"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/e2e/history"
)

// longestLoss is how long a standby that is behind waits for something to lose.
const longestLoss = 20 * time.Second

// promoteSynchronous loses nothing.
func (w *world) promoteSynchronous(b *activeFault) {
	primary, standby := w.database.primary.Load(), w.database.takeStandby()

	primary.requireStandby()
	time.Sleep(b.length)

	b.Began, b.Hits = time.Now(), 1
	promotion := history.Promotion{Crashed: w.database.failOver(standby)}

	w.record(func(h *history.History) { h.Promotions = append(h.Promotions, promotion) })
	require.NoError(w.t, os.RemoveAll(primary.folder))
}

func (w *world) promoteBehind(b *activeFault) {
	w.loseWhile(b, func() {
		w.awaitSomethingToLose()
		time.Sleep(b.length)
	})
}

// loseWhile loses all that is committed until wait returns. The old primary is then started where no replica looks for it,
// so that the checks know what that was.
func (w *world) loseWhile(b *activeFault, wait func()) {
	primary, standby := w.database.primary.Load(), w.database.takeStandby()

	b.Began, b.Hits = time.Now(), 1
	promotion := history.Promotion{Behind: b.Began}

	standby.fallBehind(primary)
	wait()

	promotion.Crashed = w.database.failOver(standby)

	primary.start()
	require.NoError(w.t, session(w.t.Context(), primary, func(conn *pgx.Conn) (err error) {
		promotion.Old, err = readWitnessed(w.t.Context(), conn)

		return err
	}))
	primary.stop(syscall.SIGQUIT)

	w.record(func(h *history.History) { h.Promotions = append(h.Promotions, promotion) })
	require.NoError(w.t, os.RemoveAll(primary.folder))
}

// failOver moves the address before the standby is promoted, so that replicas meet it in both states.
func (d *replicatedDatabase) failOver(standby *cluster) (crashed time.Time) {
	d.primary.Load().stop(syscall.SIGQUIT)

	crashed = time.Now()

	d.primary.Store(standby)
	standby.promote()

	return crashed
}

// awaitSomethingToLose has the lost time take in a start, unless the service stays down. The first also takes in a
// greeting. A write-off ends the day, so no later one can.
func (w *world) awaitSomethingToLose() {
	ctx, cancel := context.WithTimeout(w.t.Context(), longestLoss)
	defer cancel()

	since := time.Now()

	retryUntil(ctx, func() (done bool) {
		w.record(func(h *history.History) {
			over := time.Now().After(w.end)
			started := slices.ContainsFunc(h.Switches, func(s history.Switch) bool { return s.On && s.At.After(since) })
			greeted := slices.ContainsFunc(h.Greetings, func(greeting history.Greeting) bool { return over || greeting.At.After(since) })

			done = (started || over) && (greeted || len(h.Losses()) > 0)
		})

		return done
	})
}
