package client

import (
	"context"
	"log/slog"
	"sync"
	"time"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

// dispatcher decides which commands are acted on, and when.
//
// A device is in devices while it has work. It is then either in line or with exactly one worker, which is what
// keeps its commands in order and apart.
type dispatcher struct {
	// open ends when no further handler may start.
	open        context.Context
	concurrency int
	logger      *slog.Logger
	handlers    *handlers
	results     *outbox
	working     sync.WaitGroup

	mutex   sync.Mutex
	devices map[string]*device
	line    []*device
	workers int
	memory  memory
}

type device struct {
	id      string
	waiting []*automationv1.Command
	running *action
}

// action is a call of the handler. It copies what it needs from the command, which the handler may change.
type action struct {
	command *automationv1.Command
	key     string
	runID   int64
	attempt int32
	// newest is the highest attempt that has come while the handler ran.
	newest int32
}

func newDispatcher(open context.Context, config GatewayConfig, results *outbox) *dispatcher {
	return &dispatcher{
		open:        open,
		concurrency: config.Concurrency,
		logger:      config.Logger,
		handlers:    newHandlers(open, config),
		results:     results,
		devices:     map[string]*device{},
	}
}

// accept takes a command off the stream. It never waits for a handler, so a slow device delays no other.
func (d *dispatcher) accept(command *automationv1.Command) {
	d.mutex.Lock()
	defer d.mutex.Unlock()

	target := d.devices[command.GetDeviceId()]
	if target != nil && target.running != nil && target.running.key == command.GetIdempotencyKey() {
		target.running.newest = max(target.running.newest, command.GetAttempt())
		return
	}

	if d.dismiss(command) {
		return
	}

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
		d.drop(shift(&target.waiting))
	}

	target.waiting = append(target.waiting, command)
}

// dismiss deals with a command that must not be acted on, and reports whether this is one.
func (d *dispatcher) dismiss(command *automationv1.Command) bool {
	if result, ok := d.memory.answer(command); ok {
		d.results.add(command.GetRunId(), command.GetAttempt(), result.err)
		return true
	}

	if expired(command) {
		d.drop(command)
		return true
	}

	return false
}

func (d *dispatcher) drop(command *automationv1.Command) {
	d.logger.Warn("dropped an expired command",
		"device", command.GetDeviceId(), "key", command.GetIdempotencyKey(), "attempt", command.GetAttempt(),
		"expires_at", command.GetExpiresAt().AsTime())
}

// work serves the devices in line until there are none.
func (d *dispatcher) work() {
	for target := d.nextDevice(); target != nil; target = d.nextDevice() {
		for d.results.waitForRoom(d.open) {
			started := d.start(target)
			if started == nil {
				break
			}

			d.finish(target, d.handlers.call(started.command))
		}
	}
}

// nextDevice returns nil to retire the worker.
func (d *dispatcher) nextDevice() *device {
	d.mutex.Lock()
	defer d.mutex.Unlock()

	if len(d.line) == 0 || d.open.Err() != nil {
		d.workers--
		return nil
	}

	return shift(&d.line)
}

// start returns the next thing to do on target. If there is none, it lets go of the device and returns nil.
func (d *dispatcher) start(target *device) *action {
	d.mutex.Lock()
	defer d.mutex.Unlock()

	for len(target.waiting) > 0 {
		// While it waited, the command may have expired or an earlier copy may have been carried out.
		command := shift(&target.waiting)
		if d.dismiss(command) {
			continue
		}

		target.running = &action{
			command: command,
			key:     command.GetIdempotencyKey(),
			runID:   command.GetRunId(),
			attempt: command.GetAttempt(),
			newest:  command.GetAttempt(),
		}

		return target.running
	}

	delete(d.devices, target.id)

	return nil
}

func (d *dispatcher) finish(target *device, err *automationv1.CommandError) {
	d.mutex.Lock()
	defer d.mutex.Unlock()

	done := target.running
	target.running = nil

	d.memory.record(done.key, outcome{attempt: done.newest, err: err})
	d.results.add(done.runID, done.attempt, err)

	if done.newest > done.attempt {
		d.results.add(done.runID, done.newest, err)
	}
}

// drain returns once every handler that was started has an outcome. Call it after open has ended.
func (d *dispatcher) drain() {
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
