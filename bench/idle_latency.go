package main

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

const (
	// fewDevices is the fleet of a server whose tables are all but empty.
	fewDevices = 1000

	// pause comes before each sample, so that it meets an idle server and an idle database.
	pause = 10 * time.Millisecond
)

// idleLatency times one command at a time, from the call that frees it to go until the gateway has it.
func idleLatency(ctx context.Context, r *rig) error {
	samples := r.size(200)

	fmt.Printf("\nMilliseconds for one command on an idle server, the median of %d in each run\n", samples)

	g, err := r.startGateway(ctx, fewDevices)
	if err != nil {
		return err
	}
	defer g.stop()

	bare, err := r.newDatabase(ctx, nil)
	if err != nil {
		return err
	}
	defer bare.drop()

	listener, err := pgx.Connect(ctx, bare.url)
	if err != nil {
		return err
	}
	defer listener.Close(ctx)

	if _, err := listener.Exec(ctx, "CREATE TABLE notes (id bigserial PRIMARY KEY, body text); LISTEN notes"); err != nil {
		return err
	}

	results, err := inTurns(r.runs,
		medianOf(samples, func() (float64, error) { return timeRoundTrip(ctx, bare, listener) }),
		medianOf(samples, func() (float64, error) { return g.timeTrigger(ctx) }),
		medianOf(samples, func() (float64, error) { return g.timeFreedLock(ctx) }))
	if err != nil {
		return err
	}

	results[0].print("A bare commit and notify", 2, "")
	results[1].print("TriggerJob to gateway", 2, "")
	results[2].print("A freed lock to the next command", 2, "")
	results[1].over(results[0]).printAtMost("TriggerJob over the bare round trip", 1, 10)
	results[2].over(results[0]).printAtMost("A freed lock over the bare round trip", 1, 10)

	return g.verify(ctx, 0)
}

// timeRoundTrip times one statement, which commits by itself, until another connection hears of it.
func timeRoundTrip(ctx context.Context, bare *database, listener *pgx.Conn) (float64, error) {
	time.Sleep(pause)

	began := time.Now()

	_, err := bare.Exec(ctx, `WITH note AS (INSERT INTO notes (body) VALUES ($1) RETURNING id)
		SELECT pg_notify('notes', id::text) FROM note`, "start the pump")
	if err == nil {
		_, err = listener.WaitForNotification(ctx)
	}

	return milliseconds(time.Since(began)), err
}

func (g *gateway) timeTrigger(ctx context.Context) (float64, error) {
	time.Sleep(pause)

	began := time.Now()

	runID, err := g.trigger(ctx, g.nextJob())
	if err != nil {
		return 0, err
	}

	return g.timeCommand(ctx, runID, began)
}

// timeFreedLock times a queued command from the call that reports the result of the one before it.
func (g *gateway) timeFreedLock(ctx context.Context) (float64, error) {
	jobID := g.nextJob()

	if _, err := g.trigger(ctx, jobID); err != nil {
		return 0, err
	}

	inFlight, err := g.receive(ctx, 1)
	if err != nil {
		return 0, err
	}

	queuedID, err := g.trigger(ctx, jobID)
	if err != nil {
		return 0, err
	}

	time.Sleep(pause)

	began := time.Now()

	if err := g.report(ctx, inFlight.commands); err != nil {
		return 0, err
	}

	return g.timeCommand(ctx, queuedID, began)
}

// nextJob goes round the first few devices.
func (g *gateway) nextJob() int64 {
	return g.finished.Load()%fewDevices + 1
}

func (g *gateway) trigger(ctx context.Context, jobID int64) (runID int64, err error) {
	response, err := g.Automation.TriggerJob(ctx, &automationv1.TriggerJobRequest{Id: jobID})

	return response.GetRun().GetId(), err
}

// timeCommand returns the milliseconds from began until the run's command came, and answers it.
func (g *gateway) timeCommand(ctx context.Context, runID int64, began time.Time) (float64, error) {
	arrived, err := g.receive(ctx, 1)

	switch {
	case err != nil:
		return 0, err
	case len(arrived.commands) != 1 || arrived.commands[0].GetRunId() != runID:
		return 0, fmt.Errorf("in place of the command of run %d came %v", runID, arrived.commands)
	case arrived.at.Before(began):
		return 0, fmt.Errorf("run %d was sent before it was free to go", runID)
	}

	return milliseconds(arrived.at.Sub(began)), g.report(ctx, arrived.commands)
}
