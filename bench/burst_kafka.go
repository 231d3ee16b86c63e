package main

import (
	"context"
	"errors"
	"fmt"
	"time"
)

const kafkaTarget = 1.5

// kafkaBurst gives each run a new database and a new broker. Both ways, the results are sent once the last command
// has come, and are timed until the last is on record.
func kafkaBurst(ctx context.Context, r *rig) error {
	devices := r.size(burstSize)

	fmt.Printf("\n%d jobs due at one instant, through Kafka (kfake, %d partitions)\n", devices, partitions)

	outcomes, err := outcomesInTurns[[]burstOutcome](r.runs,
		retryOnOverrun(r, func() (burstOutcome, error) { return gatewayBurst(ctx, r, devices) }),
		retryOnOverrun(r, func() (burstOutcome, error) { return brokerBurst(ctx, r, devices) }))
	if err != nil {
		return err
	}

	compare := func(what string, figure func(burstOutcome) float64) {
		direct, brokered := column(outcomes[0], figure), column(outcomes[1], figure)

		direct.print("A gateway, seconds "+what, 2, "")
		brokered.print("Kafka, seconds "+what, 2, "")
		brokered.over(direct).printAtMost("Kafka over the gateway", 2, kafkaTarget)
	}

	compare("until the last command", burstOutcome.commandSeconds)
	compare("to take in the results", burstOutcome.resultSeconds)
	column(outcomes[1], burstOutcome.peakMegabytes).printUnder("The server's peak memory with Kafka, MB", 0, memoryMegabytes)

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

	instant, err := f.allDueSoon(ctx)
	if err != nil {
		return outcome, err
	}

	records, last, err := broker.receive(ctx, devices)
	if err != nil {
		return outcome, err
	}

	commands, replies, err := prepareReplies(records)
	if err == nil {
		err = verifyOneEach(commands, devices, instant)
	}

	if err != nil {
		return outcome, err
	}

	began := time.Now()

	if err := broker.client.ProduceSync(ctx, replies...).FirstErr(); err != nil {
		return outcome, err
	}

	if err := f.database.awaitNoneInFlight(ctx); err != nil {
		return outcome, err
	}

	outcome.commands, outcome.results = last.Sub(instant).Seconds(), time.Since(began).Seconds()

	r.logf("Kafka took %.2f s for the commands, and %.2f s for the results", outcome.commands, outcome.results)

	if outcome.memory, err = f.peakMemory(); err != nil {
		return outcome, err
	}

	return outcome, errors.Join(f.database.verifyRuns(ctx, devices, 0), broker.verifyNoMore(ctx))
}
