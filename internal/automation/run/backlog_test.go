package run_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/list"
)

func TestWhichDueOccurrencesGetRuns(t *testing.T) {
	keepAll := func(j *run.DueJob) { j.Backlog, j.MaxLateness = jobdef.KeepAll, new(time.Duration(0)) }

	for name, test := range map[string]struct {
		edit func(*run.DueJob)
		// late is how many minutes after six the leader comes.
		late           int
		missed         int64
		waiting, room  int
		outcomeUnknown bool
	}{
		"on time":                {waiting: 1},
		"the latest":             {late: 5, missed: 5, waiting: 1},
		"all":                    {edit: keepAll, late: 5, waiting: 6, room: 994},
		"at most a thousand":     {edit: keepAll, late: 1004, missed: 5, waiting: 1000},
		"none after a write-off": {edit: func(j *run.DueJob) { j.WrittenOff = true }, late: 5, missed: 6, outcomeUnknown: true},
	} {
		t.Run(name, func(t *testing.T) {
			job, now := dueJob(), six.Add(time.Duration(test.late)*time.Minute)
			if test.edit != nil {
				test.edit(job)
			}

			runs, room := createRuns(job, builtIn(), now)
			require.Equal(t, six, runs[0].ScheduledAt)
			require.Equal(t, test.missed, runs[0].MissedCount)
			require.Equal(t, test.outcomeUnknown, runs[0].OutcomeUnknown)

			want := slices.Repeat([]string{"queued"}, test.waiting)
			if test.missed > 0 {
				want = slices.Insert(want, 0, "MISSED")
			}

			require.Equal(t, want, list.Map(runs, state))
			require.Equal(t, test.room, room.Size)
			require.Equal(t, now.Add(time.Minute), *job.NextRunAt)
		})
	}
}

func TestOnlyAnUnsentScheduledRunIsDisplaced(t *testing.T) {
	for name, test := range map[string]struct {
		run  *run.Run
		want string
	}{
		"unsent":    {queued(), "MISSED"},
		"manual":    {queued(manual), "queued"},
		"tried":     {queued(awaitingRetry), "queued"},
		"in flight": {queued(inFlight), "sent"},
	} {
		t.Run(name, func(t *testing.T) {
			test.run.Displace(six)
			require.Equal(t, test.want, state(test.run))
		})
	}
}

func TestAScheduleThatCannotBeReadFailsOnceAndIsTriedAgain(t *testing.T) {
	job := dueJob()
	job.ScheduleExpr = "never"

	runs, _ := createRuns(job, builtIn(), six)
	require.Equal(t, []string{"INVALID_JOB"}, list.Map(runs, state))

	runs, _ = createRuns(job, builtIn(), *job.NextRunAt)
	require.Empty(t, runs)
	require.Equal(t, six.Add(time.Minute), *job.NextRunAt)

	// The time of a try is no occurrence.
	job.ScheduleExpr = "*/5 * * * *"
	readable := *job

	runs, _ = createRuns(job, builtIn(), *job.NextRunAt)
	require.Empty(t, runs)
	require.Equal(t, six.Add(5*time.Minute), *job.NextRunAt)
	require.Nil(t, job.UnreadableSince)

	runs, _ = createRuns(&readable, builtIn(), six.Add(11*time.Minute))
	require.Equal(t, []string{"MISSED", "queued"}, list.Map(runs, state))
	require.Equal(t, six.Add(10*time.Minute), runs[1].ScheduledAt)
	require.Zero(t, readable.Repeats)
}
