//go:build e2e

package e2e

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/e2e/history"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/sleep"
)

const replicaCount = 3

// supervisedReplica is started again whenever it ends, as a service manager would have it.
type supervisedReplica struct {
	world *world
	proxy *databaseProxy
	// serving is nil between two processes, and while one starts.
	serving atomic.Pointer[replicaProcess]
}

// replicaProcess is one process of a replica.
type replicaProcess struct {
	*process

	number       int
	holder, host string
	// stopOrder is set before the test ends it.
	stopOrder atomic.Pointer[stopOrder]
	over      chan struct{}
}

type stopOrder struct {
	signal syscall.Signal
	// downtime is how long it stays down.
	downtime time.Duration
}

var servingAt = regexp.MustCompile(`serving at http://(\S+)\n`)

// startReplicas returns once all are serving, with the function that stops them.
func (w *world) startReplicas() func() {
	var (
		started     atomic.Int64
		supervisors []func(context.Context)
		programs    = w.programs(w.t)
	)

	for range replicaCount {
		r := &supervisedReplica{world: w, proxy: startDatabaseProxy(w.t, w.database)}

		w.replicas = append(w.replicas, r)
		supervisors = append(supervisors, func(ctx context.Context) {
			for downtime := time.Duration(0); sleep.For(ctx, downtime) && ctx.Err() == nil; {
				number := int(started.Add(1))
				downtime = r.runOnce(ctx, number, programs[number%len(programs)])
			}
		})
	}

	stop := inBackground(w.t.Context(), supervisors...)
	w.t.Cleanup(stop)

	require.Eventually(w.t, func() bool { return len(w.servingProcesses()) == replicaCount }, waitTimeout, 10*ms)

	return stop
}

func (w *world) servingProcesses() []*replicaProcess {
	started := list.Map(w.replicas, func(r *supervisedReplica) *replicaProcess { return r.serving.Load() })

	return list.Filter(started, func(l *replicaProcess) bool { return l != nil })
}

// runOnce runs one process to its end, and returns how long to wait with the next.
func (r *supervisedReplica) runOnce(ctx context.Context, number int, run program) time.Duration {
	w, told := r.world, history.Process{Number: number, ClockOffset: run.offset, Began: time.Now()}

	l := &replicaProcess{number: number, over: make(chan struct{}), process: launchProgram(w.t, []string{}, run.path, slices.Concat(
		[]string{"serve", "--listen", "127.0.0.1:0", "--database-url", r.proxy.url(number), "--mqtt-url", "mqtt://" + w.broker.address},
		w.mailPeers.flags())...)}

	machine, _ := os.Hostname()
	l.holder = fmt.Sprintf("%s/%d", machine, l.command.Process.Pid)

	running, ended := context.WithCancel(w.t.Context())

	go func() {
		_ = l.wait()

		ended()
	}()

	defer close(l.over)
	defer context.AfterFunc(ctx, func() { l.end(syscall.SIGTERM, 0) })()

	// One that finds no database as it starts gives up, and that is no collapse.
	if retryUntil(running, func() bool { return servingAt.MatchString(l.printed()) }) {
		l.host = servingAt.FindStringSubmatch(l.printed())[1]
		r.serving.Store(l)

		told.Served = time.Now()
		told.OffsetReported = retryUntil(running, func() bool { return w.reportsOffset(running, l.host, run.offset) })
	}

	exit := l.wait()
	given := cmp.Or(l.stopOrder.Load(), &stopOrder{downtime: 250 * ms})

	if r.serving.Swap(nil) != nil && given.signal != syscall.SIGKILL && (given.signal == 0 || exit != nil) {
		told.Crash = fmt.Sprintf("it ended with %v, after %v", exit, given.signal)
	}

	told.Holder, told.Ended, told.Log = l.holder, time.Now(), l.takePrinted()
	w.record(func(h *history.History) { h.Processes = append(h.Processes, told) })

	return given.downtime
}

func (l *replicaProcess) end(signal syscall.Signal, downtime time.Duration) {
	l.stopOrder.Store(&stopOrder{signal, downtime})

	// If it has collapsed, there is nobody to signal.
	_ = l.command.Process.Signal(signal)
}

// replicaFault is done to a replica that is serving.
type replicaFault func(*supervisedReplica, *replicaProcess, *activeFault)

func toAnyReplica(do replicaFault) func(*world, *activeFault) {
	return func(w *world, b *activeFault) { w.replicas[b.pick%replicaCount].strike(b, do) }
}

func toLeader(do replicaFault) func(*world, *activeFault) {
	return func(w *world, b *activeFault) {
		ctx, cancel := context.WithDeadline(w.t.Context(), w.end)
		defer cancel()

		w.strikeLeader(ctx, b, do)
	}
}

// strikeLeader waits until a replica that is serving holds the lease.
func (w *world) strikeLeader(ctx context.Context, b *activeFault, do replicaFault) {
	retryUntil(ctx, func() bool {
		holder, _ := ask[string](ctx, w.database, "SELECT holder FROM leader_lease WHERE expires_at > clock_timestamp()")

		for _, r := range w.replicas {
			if l := r.serving.Load(); l != nil && l.holder == holder {
				r.strike(b, do)

				return true
			}
		}

		return false
	})
}

func (r *supervisedReplica) strike(b *activeFault, do replicaFault) {
	if l := r.serving.Load(); l != nil {
		b.Began, b.Victim, b.Hits = time.Now(), history.ProcessName(l.number), 1
		do(r, l, b)
	}
}

func (*supervisedReplica) kill(l *replicaProcess, b *activeFault) {
	l.end(syscall.SIGKILL, b.length)
	<-l.over
}

func (*supervisedReplica) stop(l *replicaProcess, b *activeFault) {
	l.end(syscall.SIGTERM, b.length)
	<-l.over
}

func (*supervisedReplica) freeze(l *replicaProcess, b *activeFault) {
	_ = l.command.Process.Signal(syscall.SIGSTOP)

	time.Sleep(b.length)

	_ = l.command.Process.Signal(syscall.SIGCONT)
}

// isolate leaves the replica its callers, the broker and the mail server, but not the database.
func (r *supervisedReplica) isolate(_ *replicaProcess, b *activeFault) {
	r.proxy.stall(b.length)
}

func (r *supervisedReplica) cut(_ *replicaProcess, b *activeFault) {
	b.Hits = r.proxy.cut()
}

func (r *supervisedReplica) silence(_ *replicaProcess, b *activeFault) {
	b.Hits = r.proxy.silence([]float64{1, 0.5, 0.25}[b.pick%3], b.length)
}
