package main

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

const (
	commandTopic = "cinga.automation.command.requested"
	ackTopic     = "cinga.device.command.acked"
	partitions   = 4
)

// kafka is a kfake broker on loopback, and the devices' side of it. The broker runs in this process and keeps its
// log in memory, so it shares the cores with Dakik but waits for no disk.
type kafka struct {
	cluster *kfake.Cluster
	client  *kgo.Client
}

func startKafka() (*kafka, error) {
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(partitions,
		commandTopic, "cinga.automation.job.completed", "cinga.automation.job.failed",
		ackTopic, "cinga.device.command.failed", "cinga.dlq.automation"))
	if err != nil {
		return nil, err
	}

	client, err := kgo.NewClient(kgo.SeedBrokers(cluster.ListenAddrs()...), kgo.ConsumeTopics(commandTopic))
	if err != nil {
		cluster.Close()
		return nil, err
	}

	return &kafka{cluster: cluster, client: client}, nil
}

func (k *kafka) stop() {
	k.client.Close()
	k.cluster.Close()
}

// receive waits for count commands, and returns them with their replies. It reads them once the last has come.
func (k *kafka) receive(ctx context.Context, count int) (all arrival, replies []*kgo.Record, err error) {
	ctx, cancel := context.WithTimeout(ctx, runTimeout)
	defer cancel()

	var records []*kgo.Record

	for len(records) < count {
		fetches := k.client.PollFetches(ctx)
		if err := fetches.Err(); err != nil {
			return all, nil, fmt.Errorf("wait for %d of %d commands: %w", count-len(records), count, err)
		}

		all.add(arrivedAt(time.Now()))

		records = append(records, fetches.Records()...)
	}

	all.commands, replies, err = prepareReplies(records)

	return all, replies, err
}

// verifyNoMore fails if another command comes.
func (k *kafka) verifyNoMore(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, quietPeriod)
	defer cancel()

	if more := k.client.PollFetches(ctx).NumRecords(); more > 0 {
		return fmt.Errorf("%d commands came after the last", more)
	}

	return nil
}

// prepareReplies reads the commands, and writes a success for each.
func prepareReplies(records []*kgo.Record) (commands []*automationv1.Command, replies []*kgo.Record, err error) {
	for _, record := range records {
		message, err := readEnvelope(record.Value)
		if err != nil {
			return nil, nil, err
		}

		commands = append(commands, message.command())

		message.Event = "device.command.acked.v1"
		message.Meta.ProducerService, message.Meta.ProducedAt = "bench", time.Now().UTC()

		body, err := json.Marshal(message)
		if err != nil {
			return nil, nil, err
		}

		replies = append(replies, &kgo.Record{Topic: ackTopic, Key: record.Key, Value: body})
	}

	return commands, replies, nil
}
