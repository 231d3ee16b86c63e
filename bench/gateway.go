package main

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

// unreadMessages is room enough that the stream never waits for its reader.
const unreadMessages = 100_000

// gateway serves every device of a fleet over one ReceiveCommands stream.
type gateway struct {
	*fleet

	arrivals chan arrival
	hangUp   context.CancelFunc

	// finished is how many runs should be acked by now.
	finished atomic.Int64

	// failure says why arrivals was closed.
	failure error
}

// startGateway starts a fleet of its own, and returns once the stream is open.
func (r *rig) startGateway(ctx context.Context, devices int) (*gateway, error) {
	f, err := r.startFleet(ctx, devices)
	if err != nil {
		return nil, err
	}

	return f.connectGateway(ctx)
}

// startGatewayOn is startGateway for a copy of a database.
func (r *rig) startGatewayOn(ctx context.Context, original *database, devices int) (*gateway, error) {
	f, err := r.startCopy(ctx, original, devices)
	if err != nil {
		return nil, err
	}

	return f.connectGateway(ctx)
}

// connectGateway stops the fleet if it fails.
func (f *fleet) connectGateway(ctx context.Context) (*gateway, error) {
	ctx, hangUp := context.WithCancel(ctx)
	g := &gateway{fleet: f, arrivals: make(chan arrival, unreadMessages), hangUp: hangUp}

	stream, err := f.Gateway.ReceiveCommands(ctx, &automationv1.ReceiveCommandsRequest{})
	if err == nil {
		_, err = stream.Receive()
	}

	if err != nil {
		g.stop()
		return nil, err
	}

	go func() {
		defer close(g.arrivals)
		defer stream.Close()

		for {
			message, err := stream.Receive()
			if err != nil {
				g.failure = err
				return
			}

			if len(message.GetCommands()) > 0 {
				g.arrivals <- arrivedAt(time.Now(), message.GetCommands()...)
			}
		}
	}()

	return g, nil
}

func (g *gateway) stop() {
	g.hangUp()
	g.fleet.stop()
}

// follow passes on each message until count commands have come.
func (g *gateway) follow(ctx context.Context, count int, each func(arrival)) error {
	ctx, cancel := context.WithTimeout(ctx, runTimeout)
	defer cancel()

	for missing := count; missing > 0; {
		select {
		case arrived, open := <-g.arrivals:
			if !open {
				return fmt.Errorf("the stream ended: %w", g.failure)
			}

			each(arrived)

			missing -= len(arrived.commands)
		case <-ctx.Done():
			return fmt.Errorf("wait for %d of %d commands: %w", missing, count, ctx.Err())
		}
	}

	return nil
}

// receive waits for count commands, and returns them with the time at which the last one came.
func (g *gateway) receive(ctx context.Context, count int) (all arrival, err error) {
	err = g.follow(ctx, count, all.add)

	return all, err
}

// verify fails if a command has come that nobody waited for, or unless every answered run is acked and that many
// are left.
func (g *gateway) verify(ctx context.Context, left int) error {
	if err := g.database.verifyRuns(ctx, int(g.finished.Load()), left); err != nil {
		return err
	}

	if unread := len(g.arrivals); unread > 0 {
		return fmt.Errorf("%d messages came after the last command", unread)
	}

	return nil
}
