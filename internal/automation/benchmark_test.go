package automation_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/gen/dakik/automation/v1/automationv1connect"
	"github.com/dakik-dev/dakik/internal/automation"
	"github.com/dakik-dev/dakik/internal/dakiktest"
)

// BenchmarkBurst has a job on each of many devices fall due in one second, on successive days. It reports how long
// it takes until one gateway has the last command, and then to take in the results. Its database does not sync.
func BenchmarkBurst(b *testing.B) {
	for _, devices := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(devices), func(b *testing.B) {
			server := dakiktest.Start(b)
			createMany(b, server, devices, func(i int) *automationv1.Job { return jobWith(b, fmt.Sprintf(`"device_id": "d%d"`, i)) })

			gateway, err := server.Gateway.ReceiveCommands(b.Context(), &automationv1.ReceiveCommandsRequest{})
			require.NoError(b, err)

			server.Clock.Advance(time.Minute)

			var dispatching, answering time.Duration

			for b.Loop() {
				began := time.Now()
				results := burst(b, server, gateway, devices)
				dispatching += time.Since(began)

				began = time.Now()

				for some := range slices.Chunk(results, 1000) {
					_, err := server.Gateway.ReportResults(b.Context(), &automationv1.ReportResultsRequest{Results: some})
					require.NoError(b, err)
				}

				answering += time.Since(began)

				server.Clock.Advance(day)
			}

			b.ReportMetric(dispatching.Seconds()/float64(b.N), "dispatch-s/op")
			b.ReportMetric(answering.Seconds()/float64(b.N), "results-s/op")
		})
	}
}

// burst dispatches every shard at once, and returns a success for each command that the gateway received.
func burst(
	b *testing.B, server *dakiktest.Server, gateway automationv1connect.GatewayServiceReceiveCommandsClientStream, count int,
) (results []*automationv1.Result) {
	b.Helper()

	var loops errgroup.Group

	for shard := range int16(automation.Shards) {
		loops.Go(func() error {
			for {
				next, err := server.Replica.Automation.Dispatch(b.Context(), shard)
				if err != nil || !next.Equal(server.Clock.Now()) {
					return err
				}
			}
		})
	}

	for len(results) < count {
		message, err := gateway.Receive()
		require.NoError(b, err)

		for _, command := range message.GetCommands() {
			results = append(results, &automationv1.Result{RunId: command.GetRunId(), Attempt: command.GetAttempt()})
		}
	}

	require.NoError(b, loops.Wait())

	return results
}
