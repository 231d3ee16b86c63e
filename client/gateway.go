package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"
	"unicode/utf8"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

const (
	defaultConcurrency = 64
	defaultStopTimeout = 5 * time.Second
)

// GatewayConfig says which commands a gateway takes and what it does with them. Only Handler is required.
type GatewayConfig struct {
	// Handler carries out one command. What it returns decides whether the command can ever be tried again:
	//
	//   - nil: the device acted.
	//   - A [*Failure]: the device did not act. Dakik retries as the job says.
	//   - Any other error, or a panic: the device may have acted. The outcome is unknown, and there is no retry
	//     unless the command is safe, as a stop is.
	//
	// So return a Failure whenever you know that the command never reached the device. The device to talk to is
	// the command's address, which is its id until somebody replaces the controller. Pass what the device has
	// measured to [SetOutput].
	//
	// The context ends at the command's expires_at, or when a safe command comes for the device of an unsafe one.
	// Do not send anything to the device after that. A handler may outlive it to wait for the device's answer,
	// since a late success counts. It holds up that device's next command until it returns, but an unsafe
	// command's handler holds up a safe one for only a second.
	Handler func(ctx context.Context, command *automationv1.Command) error

	// DeviceIDs are the devices that this gateway serves, at most 1,000. Empty means all. Gateways with the
	// same key and the same devices are copies, of which only the newest gets commands. Any other gateway that
	// serves a device gets its commands too, so no two of those may share one.
	DeviceIDs []string

	// Concurrency is how many handlers may run at once, each for another device. Safe commands get the next
	// free place. The default is 64.
	Concurrency int

	// StopTimeout bounds each of the two steps of stopping: waiting for the handlers that are running, and
	// reporting the last results. The default is 5 s.
	StopTimeout time.Duration

	// Logger hears of lost connections, standing by, dropped commands and unknown outcomes.
	// The default is [slog.Default].
	Logger *slog.Logger
}

// RunGateway receives commands, hands them to config.Handler and reports the results, until ctx ends.
//
// # Acting once
//
// A device's commands are handled one at a time, in the order in which they came. A command whose expires_at
// has passed when its turn comes is dropped unanswered, so this machine's clock must be right. When an
// idempotency key comes again, the loop looks at what became of it:
//
//   - It succeeded: the success is repeated, for any attempt.
//   - It failed: the handler runs again for a higher attempt. Otherwise the failure is repeated.
//   - Its handler is still running: that outcome will answer the newest attempt too.
//   - Its outcome is unknown: that is repeated, for any attempt. It is reported as a permanent ACK_TIMEOUT,
//     which ends the run as failed with outcome_unknown set, and leaves the decision to a person.
//
// A safe command never gives up in that way. Its unknown outcome is reported as an ACK_TIMEOUT that is not
// permanent, and the handler runs again for each higher attempt until one succeeds.
//
// The loop remembers at least the latest 200,000 keys, however old, and as many unknown outcomes besides. It
// stops acting while 100,000 results wait for the server, so it never forgets one that Dakik has not heard.
//
// This memory dies with the process, and indeed with the call. If a gateway dies after acting and before its
// result has reached Dakik, the next one gets the command again and acts again. To close that gap, have the
// handler write the key to disk before it acts, as the journal example does, or have the device check the key.
//
// # Safe commands
//
// Dakik sends a device its next command only once it has given up on the last. So when a safe command comes,
// that device's unsafe commands that have not begun are dropped, and the context of one that has is cancelled.
// If its handler has not returned a second later, the safe command's handler runs beside it. Whatever the first
// one returns is still reported.
//
// # Connection
//
// A stream that breaks, or is silent for 45 s, is opened again after a random delay that grows to 5 s. Results
// go out at once, in batches when they pile up, and are repeated until the server takes them.
//
// While a newer copy of the gateway is connected, this one stands by. It lets its running handlers finish, and
// leaves the commands that have not begun to the newer copy. It tells Dakik which commands it has begun, also
// while it is stopping. For as long as this gateway's stream stays open, the newer copy gets neither those nor
// their retries until their results are in, however long the devices take. Safe commands go to it at once, and so
// cancel no context here.
//
// # Stopping
//
// When ctx ends, no further unsafe command is begun; Dakik offers those to the next gateway that connects.
// Running handlers get StopTimeout to finish, and safe commands are still carried out meanwhile. Then the
// handlers' contexts are cancelled, and one that has not returned a second later is left behind, with an unknown
// outcome. RunGateway returns nil once every result is reported, or an error if that takes another StopTimeout.
//
// It stops in the same way, and returns the server's error, when trying again cannot help: the key is wrong,
// revoked or lacks the role, a device id is invalid, or the URL has no such service from the start.
func (c *Client) RunGateway(ctx context.Context, config GatewayConfig) error {
	config, err := config.withDefaults()
	if err != nil {
		return err
	}

	receiving, stopReceiving := context.WithCancel(ctx)
	defer stopReceiving()

	// Reporting outlives ctx, so that what was done before the stop is not done again after it.
	reporting, stopReporting := context.WithCancel(context.WithoutCancel(ctx))
	defer stopReporting()

	results := newOutbox(c.Gateway, config.Logger)
	reported := make(chan error, 1)

	go func() {
		reported <- results.deliver(reporting)

		stopReceiving()
	}()

	// The stream outlives ctx too. Closing it has a copy that stands by take over all that is unanswered.
	line, hangUp := context.WithCancel(context.WithoutCancel(ctx))
	defer hangUp()

	commands := newDispatcher(receiving, config, results)
	received := make(chan error, 1)

	go func() {
		received <- receive(receiving, line, c.Gateway, config, commands)

		stopReceiving()
	}()

	<-receiving.Done()
	commands.drain()
	results.close()

	timeout := time.AfterFunc(config.StopTimeout, stopReporting)
	defer timeout.Stop()

	reportErr := <-reported

	hangUp()

	return errors.Join(<-received, reportErr)
}

func (config GatewayConfig) withDefaults() (GatewayConfig, error) {
	switch {
	case config.Handler == nil:
		return config, errors.New("the gateway has no Handler")
	case config.Concurrency < 0:
		return config, fmt.Errorf("the gateway's Concurrency is negative: %d", config.Concurrency)
	case config.StopTimeout < 0:
		return config, fmt.Errorf("the gateway's StopTimeout is negative: %s", config.StopTimeout)
	}

	// Such an id would fail in the encoder, before the server could refuse it.
	for _, id := range config.DeviceIDs {
		if !utf8.ValidString(id) {
			return config, fmt.Errorf("the device id %q is not valid UTF-8", id)
		}
	}

	config.Concurrency = cmp.Or(config.Concurrency, defaultConcurrency)
	config.StopTimeout = cmp.Or(config.StopTimeout, defaultStopTimeout)
	config.Logger = cmp.Or(config.Logger, slog.Default())

	return config, nil
}
