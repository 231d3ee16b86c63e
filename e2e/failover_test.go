//go:build e2e

package e2e

import (
	"fmt"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/postgres/builtin"
)

const (
	devices     = 20
	driftTarget = 5 * time.Second
)

func TestLosingTheLeaderDoublesNoRunLosesNoneAndDelaysNoneByFiveSeconds(t *testing.T) {
	for name, fault := range map[string]syscall.Signal{"killed": syscall.SIGKILL, "frozen": syscall.SIGSTOP, "stopped": syscall.SIGTERM} {
		t.Run(name, func(t *testing.T) {
			leader, follower := startPair(t)
			received := acknowledgeEverything(t, follower)
			jobs := createJobsOfEverySecond(t, follower)

			follower.awaitAck(jobs[0].GetId(), time.Time{})

			// Just after a whole second, the leader is in the middle of its pass.
			time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second + 3*time.Millisecond)))
			leader.signal(fault)

			follower.await("msg=leading")
			follower.awaitAck(jobs[0].GetId(), time.Now())

			if fault == syscall.SIGSTOP {
				leader.signal(syscall.SIGCONT)
				leader.await("no longer leading")
			}

			end := time.Now()

			var worst time.Duration

			for _, job := range jobs {
				follower.awaitAck(job.GetId(), end)
				worst = max(worst, requireEveryOccurrenceOnce(t, job, follower.runs(job.GetId()), end, received))
			}

			t.Logf("the longest delay was %s", worst)
			require.Less(t, worst, driftTarget)
		})
	}
}

// startPair starts two replicas together on an empty database.
func startPair(t *testing.T, args ...string) (leader, follower *server) {
	t.Helper()

	database, err := builtin.StartTemporary(t.Context(), builtin.Config{})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, database.Stop()) })

	args = append(args, "--database-url", database.URL(), "--admin-key", adminKey)
	leader, follower = launchServer(t, args...), launchServer(t, args...)
	leader.ready()
	follower.ready()

	var status *adminv1.GetStatusResponse

	require.Eventually(t, func() bool {
		status, err = leader.Admin.GetStatus(t.Context(), &adminv1.GetStatusRequest{})

		return err == nil && status.GetLeader() != nil
	}, waitTimeout, 50*time.Millisecond)

	if status.GetLeader().GetReplica() != status.GetReplica() {
		return follower, leader
	}

	return leader, follower
}

func createJobsOfEverySecond(t *testing.T, through *server) []*automationv1.Job {
	t.Helper()

	request := &automationv1.BatchCreateJobsRequest{}

	for i := range devices {
		request.Jobs = append(request.Jobs, &automationv1.Job{
			DeviceId: fmt.Sprint("pump-", i), CommandType: "RESTART", Backlog: automationv1.Backlog_BACKLOG_KEEP_ALL,
			ScheduleType: automationv1.ScheduleType_SCHEDULE_TYPE_INTERVAL, ScheduleExpr: "1s",
		})
	}

	created, err := through.Automation.BatchCreateJobs(t.Context(), request)
	require.NoError(t, err)

	return created.GetJobs()
}

// acknowledgeEverything is a gateway with no memory, which would act on a doubled command. It returns a function
// that tells when each copy of a key arrived.
func acknowledgeEverything(t *testing.T, through *server) func(key string) []time.Time {
	t.Helper()

	stream, err := through.Gateway.ReceiveCommands(t.Context(), &automationv1.ReceiveCommandsRequest{})
	require.NoError(t, err)

	var (
		mutex    sync.Mutex
		arrivals = map[string][]time.Time{}
	)

	go func() {
		for message, err := stream.Receive(); err == nil; message, err = stream.Receive() {
			report := &automationv1.ReportResultsRequest{}

			mutex.Lock()
			for _, command := range message.GetCommands() {
				arrivals[command.GetIdempotencyKey()] = append(arrivals[command.GetIdempotencyKey()], time.Now())
				report.Results = append(report.Results, &automationv1.Result{RunId: command.GetRunId(), Attempt: command.GetAttempt()})
			}
			mutex.Unlock()

			// A result that is lost shows as a run that was never acknowledged.
			_, _ = through.Gateway.ReportResults(t.Context(), report)
		}
	}()

	return func(key string) []time.Time {
		mutex.Lock()
		defer mutex.Unlock()

		return arrivals[key]
	}
}

// requireEveryOccurrenceOnce returns the longest time from an occurrence until the gateway had its command.
func requireEveryOccurrenceOnce(
	t *testing.T, job *automationv1.Job, runs []*automationv1.Run, end time.Time, received func(string) []time.Time,
) (worst time.Duration) {
	t.Helper()

	for i, due := 0, job.GetNextRunAt().AsTime(); due.Before(end); i, due = i+1, due.Add(time.Second) {
		require.Equal(t, due, runs[i].GetScheduledAt().AsTime())
		require.Equal(t, automationv1.RunStatus_RUN_STATUS_ACKED, runs[i].GetStatus())

		arrivals := received(runs[i].GetIdempotencyKey())
		require.Len(t, arrivals, 1)

		worst = max(worst, arrivals[0].Sub(due))
	}

	return worst
}
