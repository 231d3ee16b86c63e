package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

const (
	// reporters is how many calls of ReportResults a gateway makes at once.
	reporters = 4

	// unreadMessages is room enough that the stream never waits for its reader.
	unreadMessages = 100_000
)

// arrival is one message of commands, and when the gateway had it.
type arrival struct {
	commands []*automationv1.Command
	at       time.Time
}

// gateway serves every device over one ReceiveCommands stream.
type gateway struct {
	server   *server
	arrivals chan arrival
	close    context.CancelFunc

	// failure says why arrivals was closed.
	failure error
}

// openGateway returns once the stream is open.
func (s *server) openGateway(ctx context.Context) (*gateway, error) {
	ctx, cancel := context.WithCancel(ctx)

	stream, err := s.Gateway.ReceiveCommands(ctx, &automationv1.ReceiveCommandsRequest{})
	if err == nil {
		_, err = stream.Receive()
	}

	if err != nil {
		cancel()
		return nil, err
	}

	g := &gateway{server: s, arrivals: make(chan arrival, unreadMessages), close: cancel}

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
				g.arrivals <- arrival{commands: message.GetCommands(), at: time.Now()}
			}
		}
	}()

	return g, nil
}

// follow passes on each message until count commands have come.
func (g *gateway) follow(ctx context.Context, count int, each func(arrival)) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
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

func (a *arrival) add(next arrival) {
	a.commands, a.at = append(a.commands, next.commands...), next.at
}

// followAnswering is follow for a gateway that reports success as commands arrive. It waits for the last report.
func (g *gateway) followAnswering(ctx context.Context, count int, each func(arrival)) error {
	reports, ctx := errgroup.WithContext(ctx)
	reports.SetLimit(reporters)

	err := g.follow(ctx, count, func(arrived arrival) {
		each(arrived)
		g.startReports(ctx, reports, arrived.commands)
	})

	return errors.Join(err, reports.Wait())
}

// answer reports success for each command, and fails unless every result is applied.
func (g *gateway) answer(ctx context.Context, commands []*automationv1.Command) error {
	reports, ctx := errgroup.WithContext(ctx)
	reports.SetLimit(reporters)

	g.startReports(ctx, reports, commands)

	return reports.Wait()
}

func (g *gateway) startReports(ctx context.Context, reports *errgroup.Group, commands []*automationv1.Command) {
	for batch := range slices.Chunk(commands, batchSize) {
		reports.Go(func() error { return g.report(ctx, batch) })
	}
}

func (g *gateway) report(ctx context.Context, commands []*automationv1.Command) error {
	request := &automationv1.ReportResultsRequest{}
	for _, command := range commands {
		request.Results = append(request.Results, &automationv1.Result{RunId: command.GetRunId(), Attempt: command.GetAttempt()})
	}

	response, err := g.server.Gateway.ReportResults(ctx, request)
	if err != nil {
		return err
	}

	applied := []automationv1.ResultEffect{automationv1.ResultEffect_RESULT_EFFECT_APPLIED}
	if !slices.Equal(response.GetEffects(), slices.Repeat(applied, len(commands))) {
		return fmt.Errorf("not all of %d results were applied: %v", len(commands), slices.Compact(response.GetEffects()))
	}

	return nil
}

// verify fails if a command has come that nobody waited for, or unless that many runs are acked and that many are not.
func (g *gateway) verify(ctx context.Context, acked, others int) error {
	if err := g.server.database.verifyRuns(ctx, acked, others); err != nil {
		return err
	}

	if unread := len(g.arrivals); unread > 0 {
		return fmt.Errorf("%d messages came after the last command", unread)
	}

	return nil
}
