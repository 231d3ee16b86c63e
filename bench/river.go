package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
)

// riverConnections is the size of Dakik's pool.
const riverConnections = 16

// pumpStart is a River job that carries what a command does. It is unique by its arguments, as a run is by its key.
type pumpStart struct {
	DeviceID    string `json:"device_id"`
	DurationSec int    `json:"duration_sec"`
	Occurrence  int    `json:"occurrence"`
}

func (pumpStart) Kind() string { return "pump_start" }

// riverQueue is River with its workers in this process, so its jobs cross no network. They do nothing, and the clock
// stops when the last one begins, before its end is on record. Inserting them is not timed either.
type riverQueue struct {
	database *database
	devices  int

	// bursts counts those that are in the table.
	bursts int
}

// newRiver returns a queue with the jobs of one burst.
func (r *rig) newRiver(ctx context.Context, devices int) (*riverQueue, error) {
	original, err := r.riverDatabase(ctx, devices)
	if err != nil {
		return nil, err
	}

	database, err := r.newDatabase(ctx, original)
	if err != nil {
		return nil, err
	}

	r.logf("River is on %s", database.url)

	return &riverQueue{database: database, devices: devices, bursts: 1}, nil
}

// riverDatabase returns a database to copy, which it makes at the first call.
func (r *rig) riverDatabase(ctx context.Context, devices int) (*database, error) {
	if made := r.rivers[devices]; made != nil {
		return made, nil
	}

	database, err := r.newDatabase(ctx, nil)
	if err != nil {
		return nil, err
	}

	migrator, err := rivermigrate.New(riverpgxv5.New(database.Pool), &rivermigrate.Config{Logger: warnings()})
	if err != nil {
		return nil, err
	}

	if _, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return nil, err
	}

	if err := (&riverQueue{database: database, devices: devices}).insert(ctx); err != nil {
		return nil, err
	}

	r.rivers[devices] = database

	return database, database.rest(ctx)
}

func warnings() *slog.Logger {
	return slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
}

// burst makes the scheduled jobs due at one instant, and times them until the last one is worked.
// River runs only meanwhile, so that its polling does not weigh on another contender.
func (q *riverQueue) burst(ctx context.Context) (outcome burstOutcome, err error) {
	ctx, cancel := context.WithTimeout(ctx, runTimeout)
	defer cancel()

	config, err := pgxpool.ParseConfig(q.database.url)
	if err != nil {
		return outcome, err
	}

	config.MinConns, config.MaxConns = riverConnections, riverConnections

	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return outcome, err
	}
	defer pool.Close()

	lastWorked := make(chan time.Time, 1)

	client, err := q.newClient(pool, lastWorked)
	if err != nil {
		return outcome, err
	}

	if err := client.Start(ctx); err != nil {
		return outcome, err
	}

	outcome.last, err = q.timeBurst(ctx, lastWorked)
	if err := errors.Join(err, client.Stop(ctx)); err != nil {
		return outcome, err
	}

	return outcome, q.database.verifyRiverJobs(ctx, q.bursts*q.devices)
}

func (q *riverQueue) newClient(pool *pgxpool.Pool, lastWorked chan<- time.Time) (*river.Client[pgx.Tx], error) {
	var worked atomic.Int64

	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(context.Context, *river.Job[pumpStart]) error {
		if worked.Add(1) == int64(q.devices) {
			lastWorked <- time.Now()
		}

		return nil
	}))

	return river.NewClient(riverpgxv5.New(pool), &river.Config{
		Queues:            map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 2000}},
		FetchCooldown:     time.Millisecond,
		FetchPollInterval: 20 * time.Millisecond,
		Workers:           workers,
		Logger:            warnings(),
	})
}

// insert schedules a job for each device, for tomorrow.
func (q *riverQueue) insert(ctx context.Context) error {
	client, err := river.NewClient(riverpgxv5.New(q.database.Pool), &river.Config{Logger: warnings()})
	if err != nil {
		return err
	}

	q.bursts++

	options := &river.InsertOpts{ScheduledAt: time.Now().AddDate(0, 0, 1), UniqueOpts: river.UniqueOpts{ByArgs: true}}

	for done := 0; done < q.devices; done += batchSize {
		jobs := make([]river.InsertManyParams, min(q.devices-done, batchSize))
		for index := range jobs {
			number := done + index
			jobs[index] = river.InsertManyParams{Args: pumpStart{deviceName(number), wateringSeconds(number), q.bursts}, InsertOpts: options}
		}

		if _, err := client.InsertMany(ctx, jobs); err != nil {
			return err
		}
	}

	return nil
}

func (q *riverQueue) timeBurst(ctx context.Context, lastWorked <-chan time.Time) (time.Duration, error) {
	instant, err := q.database.dueSoon(ctx, riverTable, q.devices, 0, func(instant time.Time) error {
		return q.database.moveRiverJobs(ctx, instant)
	})
	if err != nil {
		return 0, err
	}

	select {
	case last := <-lastWorked:
		q.database.rig.logf("River took %.2f s", last.Sub(instant).Seconds())

		return last.Sub(instant), nil
	case <-ctx.Done():
		return 0, fmt.Errorf("wait for River's last job: %w", ctx.Err())
	}
}
