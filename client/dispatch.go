package client

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

const droppedExpired = "dropped an expired command"

// dispatcher decides which commands are acted on, and when.
//
// A device is in devices while it has work. It is then either in line or with exactly one worker, which is what
// keeps its commands in order and apart.
type dispatcher struct {
	// open ends when the gateway begins to stop.
	open        context.Context
	concurrency int
	logger      *slog.Logger
	handlers    *handlers
	results     *outbox
	working     sync.WaitGroup

	mutex   sync.Mutex
	devices map[string]*device
	// urgent is the head of the line: the devices that have got a safe command. They are passed over when they come up again.
	urgent, line []*device
	// running is by key. It also has the handlers that a safe command has left behind.
	running map[string]*action
	workers int
	memory  memory
}

type device struct {
	id      string
	waiting []*automationv1.Command
	// taken is set once a worker has the device.
	taken bool
	// running is the latest action, which may have ended.
	running *action
}

func newDispatcher(open context.Context, config GatewayConfig, results *outbox) *dispatcher {
	return &dispatcher{
		open:        open,
		concurrency: config.Concurrency,
		logger:      config.Logger,
		handlers:    newHandlers(open, config),
		results:     results,
		devices:     map[string]*device{},
		running:     map[string]*action{},
	}
}

// accept takes a command off the stream. It never waits for a handler, so a slow device delays no other.
func (d *dispatcher) accept(command *automationv1.Command) {
	d.mutex.Lock()
	defer d.mutex.Unlock()

	// With no handler left, drain is about to return.
	if !d.mayStart(command) || d.open.Err() != nil && len(d.running) == 0 || d.joinRunning(command) || d.dismiss(command) {
		return
	}

	target := d.devices[command.GetDeviceId()]
	if target == nil {
		target = &device{id: command.GetDeviceId()}
		d.devices[target.id] = target
		d.line = append(d.line, target)

		if d.workers < d.concurrency {
			d.workers++
			d.working.Go(d.work)
		}
	}

	// Otherwise expired commands would pile up behind a handler that hangs.
	for len(target.waiting) > 0 && expired(target.waiting[0]) {
		d.drop(shift(&target.waiting), droppedExpired)
	}

	if command.GetSafe() {
		d.makeWay(target)
	}

	target.waiting = append(target.waiting, command)
}

// mayStart lets safe commands go on while the gateway waits for its handlers, since no other copy gets them meanwhile.
func (d *dispatcher) mayStart(command *automationv1.Command) bool {
	return d.open.Err() == nil || command.GetSafe() && d.handlers.acting.Err() == nil
}

// joinRunning reports whether the outcome of a running handler will answer the command. A safe command's retry waits
// instead, so that it is acted on if that handler fails.
func (d *dispatcher) joinRunning(command *automationv1.Command) bool {
	running := d.running[command.GetIdempotencyKey()]
	if running == nil || running.safe && command.GetAttempt() > running.attempt {
		return false
	}

	running.newest = max(running.newest, command.GetAttempt())

	return true
}

// makeWay is for a device that has got a safe command. Dakik has one attempt in flight to a device, so it has given up on
// all that came before. A start among those must neither delay the stop nor follow it.
func (d *dispatcher) makeWay(target *device) {
	target.waiting = slices.DeleteFunc(target.waiting, func(earlier *automationv1.Command) bool {
		if !earlier.GetSafe() {
			d.drop(earlier, "dropped a command that a safe one has overtaken")
		}

		return !earlier.GetSafe()
	})

	if target.running != nil && !target.running.safe {
		target.running.interrupt()
	}

	if !target.taken {
		d.urgent = append(d.urgent, target)
	}
}

// standBy forgets the commands that have not begun, since Dakik gives them to the newer copy of the gateway.
func (d *dispatcher) standBy() {
	d.mutex.Lock()
	defer d.mutex.Unlock()

	for _, target := range d.devices {
		target.waiting = nil
	}
}

// underWay returns, in order, the runs whose handlers are running or whose results the server has yet to take.
func (d *dispatcher) underWay() []int64 {
	// A run goes from running to the outbox under this mutex, so none is missed.
	d.mutex.Lock()
	runIDs := d.results.runIDs()

	for _, running := range d.running {
		runIDs = append(runIDs, running.runID)
	}
	d.mutex.Unlock()

	slices.Sort(runIDs)

	return slices.Compact(runIDs)
}

// dismiss deals with a command that must not be acted on, and reports whether this is one.
func (d *dispatcher) dismiss(command *automationv1.Command) bool {
	if result, ok := d.memory.answer(command); ok {
		d.results.add(command.GetRunId(), command.GetAttempt(), result)
		return true
	}

	if expired(command) {
		d.drop(command, droppedExpired)
		return true
	}

	return false
}

func (d *dispatcher) drop(command *automationv1.Command, message string) {
	d.logger.Warn(message,
		"device", command.GetDeviceId(), "key", command.GetIdempotencyKey(), "attempt", command.GetAttempt(),
		"expires_at", command.GetExpiresAt().AsTime())
}

// work serves the devices in line until there are none.
func (d *dispatcher) work() {
	for target := d.nextDevice(); target != nil; target = d.nextDevice() {
		for {
			d.results.waitForRoom(d.open)

			started := d.start(target)
			if started == nil {
				break
			}

			if !d.finish(started, started.overdue) {
				d.logger.Warn("a handler ignores its context; going on with the device's safe command", "device", target.id, "key", started.key)
				d.working.Go(func() { d.finish(started, nil) })
			}
		}
	}
}

// nextDevice returns nil to retire the worker.
func (d *dispatcher) nextDevice() *device {
	d.mutex.Lock()
	defer d.mutex.Unlock()

	for _, queue := range []*[]*device{&d.urgent, &d.line} {
		for len(*queue) > 0 {
			if next := shift(queue); !next.taken {
				next.taken = true

				return next
			}
		}
	}

	d.workers--

	return nil
}

// start returns the next thing to do on target. If there is none, it lets go of the device and returns nil.
func (d *dispatcher) start(target *device) *action {
	d.mutex.Lock()
	defer d.mutex.Unlock()

	for len(target.waiting) > 0 {
		// While it waited, the command may have expired or an earlier copy may have been carried out.
		command := shift(&target.waiting)
		if !d.mayStart(command) || d.joinRunning(command) || d.dismiss(command) {
			continue
		}

		target.running = d.handlers.start(command, d.setOutput)
		d.running[target.running.key] = target.running

		return target.running
	}

	delete(d.devices, target.id)

	return nil
}

// finish waits for a handler's outcome and records it. It reports false if giveUp comes first.
func (d *dispatcher) finish(done *action, giveUp <-chan struct{}) bool {
	err, ended := d.handlers.await(done, giveUp)
	if !ended {
		return false
	}

	d.mutex.Lock()
	defer d.mutex.Unlock()

	delete(d.running, done.key)

	done.ended = &outcome{attempt: done.newest, err: err, output: done.output}

	d.memory.record(done.key, *done.ended)
	d.results.add(done.runID, done.attempt, *done.ended)

	if done.newest > done.attempt {
		d.results.add(done.runID, done.newest, *done.ended)
	}

	return true
}

// setOutput reports the result again if the action has ended.
func (d *dispatcher) setOutput(of *action, output map[string]any) {
	logger := d.logger.With("device", of.deviceID, "key", of.key)
	fields := encodeOutput(output, logger)

	d.mutex.Lock()
	defer d.mutex.Unlock()

	if of.output = mergeOutput(of.output, fields, logger); of.ended == nil {
		return
	}

	of.ended.output = of.output
	d.memory.amend(of.key, *of.ended)

	if !d.results.repeat(of.runID, of.attempt, *of.ended) {
		logger.Warn("an output came after the gateway had stopped, and is not reported")
	}
}

// drain returns once every handler that was started has an outcome. Call it after open has ended.
func (d *dispatcher) drain() {
	d.mutex.Lock()
	d.mutex.Unlock() //nolint:staticcheck // This waits for a call of accept that may yet add the first worker.

	d.handlers.stop(d.working.Wait)
}

func expired(command *automationv1.Command) bool {
	return !time.Now().Before(command.GetExpiresAt().AsTime())
}

// shift removes the first item of a queue, and leaves no reference to it behind.
func shift[T any](queue *[]*T) *T {
	first := (*queue)[0]
	(*queue)[0] = nil
	*queue = (*queue)[1:]

	return first
}
