package run_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/automation/run"
)

func TestWhenAWaitingRunExpires(t *testing.T) {
	for name, test := range map[string]struct {
		commandType string
		limit       *time.Duration
		late        time.Duration
		want        string
	}{
		"inside the type's limit": {"PUMP_START", nil, time.Hour - time.Microsecond, "queued"},
		"at the type's limit":     {"PUMP_START", nil, time.Hour, "EXPIRED"},
		"at the job's own limit":  {"PUMP_START", new(time.Minute), time.Minute, "EXPIRED"},
		"a job without a limit":   {"PUMP_START", new(time.Duration(0)), 100 * time.Hour, "queued"},
		"a type without a limit":  {"PUMP_STOP", nil, 100 * time.Hour, "queued"},
	} {
		t.Run(name, func(t *testing.T) {
			job := dueJob()
			job.ScheduleExpr, job.CommandType, job.MaxLateness = "0 6 1 3 *", test.commandType, test.limit

			onTime, _ := createRuns(job, builtIn(), six)
			deviceWith(onTime...).EndOverdue(builtIn(), six.Add(test.late))
			require.Equal(t, test.want, state(onTime[0]))

			job.NextRunAt = new(six)

			createdLate, _ := createRuns(job, builtIn(), six.Add(test.late))
			require.Equal(t, test.want, state(createdLate[0]))
		})
	}
}

func TestAnAttemptPastTheLimitKeepsItsDeviceButIsNotRetried(t *testing.T) {
	limit := six.Add(time.Second)
	r := queued(func(r *run.Run) { r.SendBy = &limit }, inFlight)

	deviceWith(r).EndOverdue(builtIn(), limit)
	require.True(t, r.InFlight())
	require.False(t, r.StillWanted(limit))

	deviceWith(r).EndOverdue(builtIn(), r.AckDeadline())
	require.Equal(t, "EXPIRED", state(r))
	require.True(t, r.OutcomeUnknown)
}
