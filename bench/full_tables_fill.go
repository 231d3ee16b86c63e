package main

import (
	"context"
	"errors"
	"fmt"
)

const (
	// Each device of the full fleet has that many jobs, and that many finished runs.
	rowsPerDevice = 10

	// A quarter of the devices are busy, each with that many runs behind the one in flight.
	queuedPerDevice = 4
)

// fill grows the fleet, and returns how many runs it leaves open. The jobs and runs of one burst are real, and are
// copied. The queues are real too.
func (g *gateway) fill(ctx context.Context, devices int) (open int, err error) {
	if err := errors.Join(g.setAutovacuum(ctx, false), g.database.rest(ctx), g.warmUp(ctx)); err != nil {
		return 0, err
	}

	if err := g.createJobs(ctx, g.devices, devices-g.devices); err != nil {
		return 0, err
	}

	g.devices = devices

	if err := g.burstNow(ctx); err != nil {
		return 0, err
	}

	if err := errors.Join(g.database.copyJobs(ctx, devices, rowsPerDevice-1), g.database.copyRuns(ctx, rowsPerDevice-1)); err != nil {
		return 0, err
	}

	g.finished.Store(g.finished.Load() * rowsPerDevice)

	busy := devices / queuedPerDevice
	open = busy * (1 + queuedPerDevice)
	instant := nextSecond()

	for job := 1; job <= 1+queuedPerDevice; job++ {
		if err := g.database.moveJobs(ctx, job*devices-busy+1, job*devices, instant); err != nil {
			return 0, err
		}
	}

	unanswered, err := g.receive(ctx, busy)
	if err != nil {
		return 0, err
	}

	return open, errors.Join(verifyOneEach(unanswered.commands, busy, instant), g.database.awaitRuns(ctx, int(g.finished.Load())+open))
}

func (g *gateway) setAutovacuum(ctx context.Context, enabled bool) (err error) {
	for _, table := range growingTables {
		err = errors.Join(err, g.database.run(ctx, fmt.Sprintf("ALTER TABLE %s SET (autovacuum_enabled = %t)", table, enabled)))
	}

	return err
}

// warmUp has the server open its connections and plan its statements.
func (g *gateway) warmUp(ctx context.Context) error {
	if err := g.burstNow(ctx); err != nil {
		return err
	}

	_, err := medianOf(50, func() (float64, error) { return g.timeTrigger(ctx) })()

	return err
}
