package kafka_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/dakiktest"
	"github.com/dakik-dev/dakik/internal/list"
)

// BenchmarkSteps times dispatching a burst, publishing it, and taking in its results, each by itself.
func BenchmarkSteps(b *testing.B) {
	const devices = 50_000

	for b.Loop() {
		c := startCluster(b)
		server := dakiktest.Start(b, dakiktest.WithBrokers(c.broker()))
		server.PollAsGateway()

		for first := 0; first < devices; first += 1000 {
			request := &automationv1.BatchCreateJobsRequest{}
			for i := range 1000 {
				request.Jobs = append(request.Jobs, &automationv1.Job{
					DeviceId: fmt.Sprint("d", first+i), Name: "stop", CommandType: "PUMP_STOP",
					ScheduleType: automationv1.ScheduleType_SCHEDULE_TYPE_CRON, ScheduleExpr: "0 6 * * *",
				})
			}

			_, err := server.Automation.BatchCreateJobs(b.Context(), request)
			require.NoError(b, err)
		}

		began := time.Now()

		server.Advance(time.Minute)
		b.ReportMetric(time.Since(began).Seconds(), "dispatch-s")

		began = time.Now()
		stop := serve(b, server.Replica.Brokers.Publish, c.broker())

		server.AwaitBroker("kafka", published)
		b.ReportMetric(time.Since(began).Seconds(), "publish-s")
		stop()

		c.produce(list.Map(c.read(requested, devices), func(command *kgo.Record) *kgo.Record {
			return &kgo.Record{Topic: acks, Key: command.Key, Value: command.Value}
		})...)

		began = time.Now()

		serve(b, server.Replica.Brokers.Consume, c.broker())
		c.awaitCommitted(devices)
		b.ReportMetric(time.Since(began).Seconds(), "results-s")
	}
}

// BenchmarkRelay times a burst from the database to a consumer.
func BenchmarkRelay(b *testing.B) {
	const devices = 20_000

	c := startCluster(b)
	server := dakiktest.Start(b, c.adapter())
	server.PollAsGateway()

	repeat, consumer := server.SendBurst(devices), c.client(kgo.ConsumeTopics(requested))

	consume := func() {
		for count := 0; count < devices; {
			fetches := consumer.PollFetches(b.Context())
			require.NoError(b, fetches.Err())

			count += fetches.NumRecords()
		}
	}

	serve(b, server.Replica.Brokers.Publish, c.broker())
	consume()

	for b.Loop() {
		b.StopTimer()
		repeat()
		b.StartTimer()
		consume()
	}
}
