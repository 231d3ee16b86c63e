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

func (r *rig) newRiver(ctx context.Context, devices int) (*riverQueue, error) {
	database, err := r.newDatabase(ctx, nil)
	if err != nil {
		return nil, err
	}

	r.logf("River is on %s", database.url)

	migrator, err := rivermigrate.New(riverpgxv5.New(database.Pool), &rivermigrate.Config{Logger: warnings()})
	if err == nil {
		_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	}

	return &riverQueue{database: database, devices: devices}, err
}

func warnings() *slog.Logger {
	return slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
}

// burst returns the seconds from the instant at which a job for each device is due until the last one is worked.
// River runs only meanwhile, so that its polling does not weigh on another contender.
func (q *riverQueue) burst(ctx context.Context) (float64, error) {
	ctx, cancel := context.WithTimeout(ctx, runTimeout)
	defer cancel()

	config, err := pgxpool.ParseConfig(q.database.url)
	if err != nil {
		return 0, err
	}

	config.MinConns, config.MaxConns = riverConnections, riverConnections

	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return 0, err
	}
	defer pool.Close()

	lastWorked := make(chan time.Time, 1)

	client, err := q.newClient(pool, lastWorked)
	if err != nil {
		return 0, err
	}

	if err := q.insert(ctx, client); err != nil {
		return 0, err
	}

	if err := client.Start(ctx); err != nil {
		return 0, err
	}

	seconds, err := q.timeBurst(ctx, lastWorked)
	if err := errors.Join(err, client.Stop(ctx)); err != nil {
		return 0, err
	}

	return seconds, q.database.verifyRiverJobs(ctx, q.bursts*q.devices)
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
func (q *riverQueue) insert(ctx context.Context, client *river.Client[pgx.Tx]) error {
	q.bursts++

	options := &river.InsertOpts{ScheduledAt: time.Now().AddDate(0, 0, 1), UniqueOpts: river.UniqueOpts{ByArgs: true}}

	for done := 0; done < q.devices; done += batchSize {
		jobs := make([]river.InsertManyParams, min(q.devices-done, batchSize))
		for index := range jobs {
			jobs[index] = river.InsertManyParams{Args: pumpStart{deviceName(done + index), pumpSeconds, q.bursts}, InsertOpts: options}
		}

		if _, err := client.InsertMany(ctx, jobs); err != nil {
			return err
		}
	}

	return nil
}

func (q *riverQueue) timeBurst(ctx context.Context, lastWorked <-chan time.Time) (float64, error) {
	instant, err := q.database.dueSoon(ctx, riverTable, q.devices, func(instant time.Time) error {
		return q.database.moveRiverJobs(ctx, instant)
	})
	if err != nil {
		return 0, err
	}

	select {
	case last := <-lastWorked:
		q.database.rig.logf("River took %.2f s", last.Sub(instant).Seconds())

		return last.Sub(instant).Seconds(), nil
	case <-ctx.Done():
		return 0, fmt.Errorf("wait for River's last job: %w", ctx.Err())
	}
}
