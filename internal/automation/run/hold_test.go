package run_test

import (
	"cmp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/automation/run"
)

func TestWhatAHoldDoesToANewRun(t *testing.T) {
	now := six.Add(10 * time.Second)

	for name, test := range map[string]struct {
		hold              run.Hold
		commandType       string
		scheduled, manual string
	}{
		"all":                     {scheduled: "ON_HOLD", manual: "ON_HOLD"},
		"a safe command":          {commandType: "PUMP_STOP", scheduled: "queued", manual: "queued"},
		"its device":              {hold: run.Hold{DeviceIDs: []string{"a", "pump"}}, scheduled: "ON_HOLD", manual: "ON_HOLD"},
		"other devices":           {hold: run.Hold{DeviceIDs: []string{"a", "z"}}, scheduled: "queued", manual: "queued"},
		"one of its labels":       {hold: run.Hold{Labels: map[string]string{"farm": "north"}}, scheduled: "ON_HOLD", manual: "ON_HOLD"},
		"a label that it lacks":   {hold: run.Hold{Labels: map[string]string{"farm": "north", "row": ""}}, scheduled: "queued", manual: "queued"},
		"over by the occurrence":  {hold: run.Hold{Until: &six}, scheduled: "queued", manual: "queued"},
		"over since then":         {hold: run.Hold{Until: &now}, scheduled: "ON_HOLD", manual: "queued"},
		"released since then":     {hold: run.Hold{ReleasedAt: &now}, scheduled: "ON_HOLD", manual: "queued"},
		"released before its end": {hold: run.Hold{Until: new(now.Add(time.Hour)), ReleasedAt: &six}, scheduled: "queued", manual: "queued"},
	} {
		t.Run(name, func(t *testing.T) {
			job, rules := dueJob(), builtIn(&test.hold)
			job.CommandType, job.Labels = cmp.Or(test.commandType, job.CommandType), map[string]string{"farm": "north", "crop": "peach"}

			runs, _ := createRuns(job, rules, now)
			require.Equal(t, test.scheduled, state(runs[0]))
			require.Equal(t, test.manual, state(deviceWith().NewManual(&job.Job, nil, rules, now)))
		})
	}
}

func TestAHoldLetsAnAttemptFinishButNotBeRetried(t *testing.T) {
	r := queued(inFlight)

	require.True(t, deviceWith(r).ApplyHolds(r, run.Source{}, run.IndexHolds(&run.Hold{}), six))
	require.True(t, r.InFlight())

	take(r, failure(1, "JAMMED"), six)
	require.Equal(t, "ON_HOLD", state(r))
}

func TestTheLongestHoldIsTheOneInForceThatEndsLast(t *testing.T) {
	short, long, open, released := &run.Hold{Until: new(six.Add(time.Hour))}, &run.Hold{Until: new(six.Add(2 * time.Hour))}, &run.Hold{}, &run.Hold{ReleasedAt: &six}

	require.Same(t, long, run.Longest([]*run.Hold{released, short, long}, six))
	require.Same(t, open, run.Longest([]*run.Hold{short, open, long}, six))
	require.Nil(t, run.Longest([]*run.Hold{released}, six))
}
