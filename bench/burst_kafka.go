package main

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// kafkaBurst gives each run a new database and a new broker. The results are sent once the last command has come.
func kafkaBurst(ctx context.Context, r *rig) error {
	devices := r.size(burstSize)

	fmt.Printf("\n%d jobs due at one instant, through Kafka (kfake, %d partitions)\n", devices, partitions)

	outcomes, err := outcomesInTurns[[]burstOutcome](r.runs,
		retryOnOverrun(r, func() (burstOutcome, error) { return riverBurst(ctx, r, devices) }),
		retryOnOverrun(r, func() (burstOutcome, error) { return brokerBurst(ctx, r, devices) }))
	if err != nil {
		return err
	}

	printAgainstRiver(outcomes[1], outcomes[0], harderBurstTarget)
	printCosts(outcomes[1], "Seconds to take in the results")

	return nil
}

func brokerBurst(ctx context.Context, r *rig, devices int) (outcome burstOutcome, err error) {
	broker, err := startKafka()
	if err != nil {
		return outcome, err
	}
	defer broker.stop()

	f, err := r.startFleet(ctx, devices, "--kafka-brokers="+broker.cluster.ListenAddrs()[0])
	if err != nil {
		return outcome, err
	}
	defer f.stop()

	outcome, err = f.burst(ctx, func(ctx context.Context, instant time.Time) (burstOutcome, error) {
		return broker.answerAfterwards(ctx, f, instant)
	})
	if err != nil {
		return outcome, err
	}

	return outcome, errors.Join(f.database.verifyRuns(ctx, devices, 0), broker.verifyNoMore(ctx))
}

// answerAfterwards times the results until the last is on record.
func (k *kafka) answerAfterwards(ctx context.Context, f *fleet, instant time.Time) (outcome burstOutcome, err error) {
	all, replies, err := k.receive(ctx, f.devices)
	if err != nil {
		return outcome, err
	}

	if outcome, err = all.asBurst(f.devices, instant); err != nil {
		return outcome, err
	}

	began := time.Now()

	if err := k.client.ProduceSync(ctx, replies...).FirstErr(); err != nil {
		return outcome, err
	}

	err = f.database.awaitNoneInFlight(ctx)
	outcome.results = time.Since(began)

	return outcome, err
}
