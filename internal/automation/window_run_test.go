package automation_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

const untilSeven = `"window": {"start": "22:00", "end": "07:00"}`

func TestAnOccurrenceThatDoesNotFitWaitsForTheWindowToOpen(t *testing.T) {
	f := newFixture(t)
	f.create(pumping("fits", time.Hour), untilSeven)
	long := f.create(pumping("long", time.Hour+time.Minute), untilSeven)
	own := f.create(pumping("own", 2*time.Hour), untilSeven, `"max_lateness": "3600s"`)

	f.starts(time.Minute, "fits")
	require.Equal(t, automationv1.WaitReason_WAIT_REASON_WINDOW, f.runs(long)[0].GetWaitReason())
	require.Equal(t, six.Add(16*time.Hour), f.runs(long)[0].GetNextAttemptAt().AsTime())

	f.starts(16*time.Hour - time.Second)
	f.starts(time.Second, "long")
	f.requireStates(own, "EXPIRED")
}

func TestNeitherARetryNorAWaitForAPlaceRunsPastTheWindow(t *testing.T) {
	f := newFixture(t)
	f.limit(onePerWell)
	f.labelled("well=1", "a", "b")
	f.create(pumping("a", 40*time.Minute), untilSeven)
	waiting := f.create(pumping("b", halfHour), untilSeven)
	retried := f.create(pumping("pump", 59*time.Minute), untilSeven, `"retry": {"delays": ["120s"]}`)

	for _, command := range f.advance(time.Minute) {
		if command.GetDeviceId() == "a" {
			f.ack(command)
		} else {
			f.fail(command)
		}
	}

	f.starts(40 * time.Minute)
	f.requireStates(waiting, "EXPIRED")
	f.requireStates(retried, "EXPIRED")
}

func TestTheOccurrencesOutsideTheWindowAreNoFaults(t *testing.T) {
	f := newFixture(t)
	job := f.create(`"schedule_expr": "0 * * * *"`, `"window": {"start": "08:00", "end": "09:00"}`)

	require.Equal(t, "OUTSIDE_WINDOW", state(f.trigger(job)))
	f.starts(time.Minute)
	f.starts(time.Hour)
	f.starts(time.Hour, "pump")
	f.requireStates(job, "OUTSIDE_WINDOW", "OUTSIDE_WINDOW", "OUTSIDE_WINDOW", "acked")

	faults, err := f.Automation.ListRuns(t.Context(), &automationv1.ListRunsRequest{FaultsOnly: true})
	require.NoError(t, err)
	require.Empty(t, faults.GetRuns())
}

func TestAWaitingRunFollowsItsJobsNewWindow(t *testing.T) {
	f := newFixture(t)
	moved := f.create(pumping("moved", halfHour), `"window": {"start": "08:00", "end": "09:00"}`)
	removed := f.create(pumping("removed", halfHour), `"window": {"start": "12:00", "end": "13:00"}`)

	f.starts(time.Minute)
	f.starts(90 * time.Minute)
	f.change(moved, `"window": {"start": "10:00", "end": "11:00"}`)
	f.change(removed, "", "window")

	f.starts(0, "removed")
	f.starts(halfHour)
	f.starts(2*time.Hour, "moved")
}

func TestAnAdjustmentScalesAJobsRunsAndTheRunShowsBoth(t *testing.T) {
	f := newFixture(t)
	job := f.create(pumping("pump", halfHour))

	_, err := f.Automation.CreateAdjustment(t.Context(), &automationv1.CreateAdjustmentRequest{Adjustment: &automationv1.Adjustment{Name: "September", Percent: 70}})
	require.NoError(t, err)

	command := f.answerAll(time.Minute)[0]
	require.InDelta(t, 1260, command.GetCommandPayload().GetFields()["duration_sec"].GetNumberValue(), 0)

	run := f.run(command.GetRunId())
	require.InDelta(t, 1260, run.GetCommandPayload().GetFields()["duration_sec"].GetNumberValue(), 0)
	require.Equal(t, halfHour, run.GetAdjustment().GetPlanned().AsDuration())
	require.Equal(t, 21*time.Minute, run.GetAdjustment().GetAdjusted().AsDuration())
	require.InDelta(t, 1800, f.job(job.GetId()).GetCommandPayload().GetFields()["duration_sec"].GetNumberValue(), 0)
}

func TestAWiderWindowSavesARunThatWaitsForAPlace(t *testing.T) {
	f := newFixture(t)
	f.limit(onePerWell)
	f.labelled("well=1", "a", "b")
	f.create(pumping("a", 40*time.Minute))
	waiting := f.create(pumping("b", halfHour), `"window": {"start": "05:00", "end": "07:00"}`)
	f.starts(time.Minute, "a")
	f.change(waiting, `"window": {"start": "05:00", "end": "12:00"}`)
	f.starts(40*time.Minute, "b")
}

func TestALeaderThatIsLateAtTheWindowsOpeningRecordsNoFault(t *testing.T) {
	f := newFixture(t)
	job := f.create(`"schedule_expr": "0 * * * *"`, `"window": {"start": "07:00", "end": "09:00"}`)
	f.starts(time.Minute)
	f.starts(time.Hour+6*time.Second, "pump")
	f.requireStates(job, "OUTSIDE_WINDOW", "acked")
}
