package automation_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/dakiktest"
)

// BenchmarkImport creates many jobs from a file, imports it again, and then changes them all, on a server whose leader
// runs. Meanwhile ten jobs fire every second, and it reports how late their latest command reached the gateway. The
// changing file changes those ten too. Its database does not sync.
func BenchmarkImport(b *testing.B) {
	// Twelve hours off, so that the fleet's own burst stays out of the figures.
	farOff := fmt.Sprintf("0 %d * * *", (time.Now().UTC().Hour()+12)%24)

	for _, jobs := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(jobs), func(b *testing.B) {
			steps := []string{"create", "same", "change"}
			files := []*automationv1.ImportJobsRequest{plan(jobs, farOff, 60), plan(jobs, farOff, 60), plan(jobs, farOff, 90)}
			want := [][]int32{{int32(jobs), 0, probes}, {0, 0, int32(jobs) + probes}, {0, int32(jobs) + probes, 0}}
			took, worst := make([]time.Duration, len(steps)), make([]time.Duration, len(steps))

			for b.Loop() {
				server := dakiktest.StartLive(b)
				latestSince := watchProbes(b, server)

				for i, file := range files {
					began := time.Now()

					summary, err := importJobs(b.Context(), server, file, nil)
					require.NoError(b, err)
					require.Equal(b, want[i], counts(summary))

					took[i] += time.Since(began)
					worst[i] = max(worst[i], latestSince(began))
				}

				server.StopServing()
			}

			for i, step := range steps {
				b.ReportMetric(took[i].Seconds()/float64(b.N), step+"-s/op")
				b.ReportMetric(float64(worst[i].Milliseconds()), step+"-late-ms")
			}
		})
	}
}

const probes = 10

// plan is a file of the probes and of a job on each of many devices.
func plan(jobs int, schedule string, seconds int) *automationv1.ImportJobsRequest {
	var file strings.Builder

	file.WriteString(essentials + ";timezone;command_payload;labels\n")

	for i := range probes + jobs {
		expr := schedule
		if i < probes {
			expr = "* * * * * *"
		}

		fmt.Fprintf(&file, `d%d;Sabah sulaması;cron;%s;PUMP_START;UTC;"{""duration_sec"":%d}";farm=%d`+"\n", i, expr, seconds, seconds)
	}

	return sheet(file.String())
}

// watchProbes starts the probes and their gateway. The function that it returns waits for a command that is not yet
// due, and gives the greatest delay of those that have come since a time.
func watchProbes(b *testing.B, server *dakiktest.Server) func(since time.Time) time.Duration {
	b.Helper()

	type arrival struct{ due, at time.Time }

	gateway, err := server.Gateway.ReceiveCommands(b.Context(), &automationv1.ReceiveCommandsRequest{})
	require.NoError(b, err)

	_, err = importJobs(b.Context(), server, plan(0, "", 60), nil)
	require.NoError(b, err)

	arrivals := make(chan arrival, 100_000)

	go func() {
		defer close(arrivals)

		for message, err := gateway.Receive(); err == nil; message, err = gateway.Receive() {
			answer := &automationv1.ReportResultsRequest{}

			for _, command := range message.GetCommands() {
				arrivals <- arrival{due: command.GetScheduledAt().AsTime(), at: time.Now()}

				answer.Results = append(answer.Results, &automationv1.Result{RunId: command.GetRunId(), Attempt: command.GetAttempt()})
			}

			// A lost answer keeps its device busy, which shows as a delay.
			_, _ = server.Gateway.ReportResults(b.Context(), answer)
		}
	}()

	// Each probe fires every second, so an occurrence that was passed over is as late as the next to arrive.
	latest := (<-arrivals).due

	return func(since time.Time) (worst time.Duration) {
		until := time.Now()

		for command := range arrivals {
			if command.at.After(since) {
				worst = max(worst, command.at.Sub(command.due), command.at.Sub(latest)-time.Second)
			}

			if latest = command.due; latest.After(until) {
				return worst
			}
		}

		b.Fatal("the gateway's stream ended")

		return 0
	}
}
