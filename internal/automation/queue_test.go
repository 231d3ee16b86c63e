package automation_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

// These tests free a device by a timeout. No run is then woken, so the rules rest on the statements that read a queue.

const (
	oneTry       = `"retry": {}`
	neverExpires = `"max_lateness": "0s"`
	tenMinutes   = `"ack_timeout": "600s"`
)

func at(minute int) string { return fmt.Sprintf(`"schedule_expr": "%d 6 * * *"`, minute) }

func (f *fixture) occupyForTenMinutes() {
	f.t.Helper()
	f.send(restart, oneTry, tenMinutes)
	f.one(0)
}

func TestAQueueIsReadInTheOrderOfRank(t *testing.T) {
	f := newFixture(t)
	f.occupyForTenMinutes()

	stale := f.create(restart, oneTry, at(0), `"priority": 1, "max_lateness": "300s"`)
	newer := f.create(restart, oneTry, at(2))
	older := f.create(restart, oneTry, at(1))
	urgent := f.create(restart, oneTry, at(3), `"priority": 5`)

	f.none(5 * time.Minute)

	manual := f.send(restart, oneTry, `"priority": 900`)
	f.none(0)

	order := []int64{f.one(5 * time.Minute).GetJobId()}
	for range 3 {
		order = append(order, f.one(time.Minute).GetJobId())
	}

	require.Equal(t, []int64{manual.GetJobId(), urgent.GetId(), older.GetId(), newer.GetId()}, order)
	f.requireStates(stale, "EXPIRED")
}

func TestOfRunsCreatedTogetherTheOlderGoesFirst(t *testing.T) {
	f := newFixture(t)
	f.create(restart, at(2))
	older := f.create(restart, at(1))

	require.Equal(t, older.GetId(), f.one(5*time.Minute).GetJobId())
}

func TestAJobDisplacesOnlyItsOwnRuns(t *testing.T) {
	f := newFixture(t)
	f.occupyForTenMinutes()

	daily, frequent := f.create(restart), f.create(restart, everyMinute)
	f.none(time.Minute)
	f.none(time.Minute)

	f.requireStates(daily, "queued")
	f.requireStates(frequent, "MISSED", "queued")
}

func TestARetryThatWasNotWokenIsSupersededByACommandOfItsOwnInstant(t *testing.T) {
	f := newFixture(t)
	starter := f.create(`"priority": 1, "retry": {"delays": ["3600s"]}`, neverExpires)
	f.create(restart, oneTry, `"priority": 2`)
	f.create(stop, `"priority": 3`)

	f.fail(f.one(time.Minute))
	require.Equal(t, "RESTART", f.one(0).GetCommandType())
	require.Equal(t, "PUMP_STOP", f.one(time.Minute).GetCommandType())
	f.requireStates(starter, "SUPERSEDED")
}

func TestABacklogTooLargeForOneBatchStillGoesInOrder(t *testing.T) {
	f := newFixture(t)
	require.NoError(t, f.put(doseSource(500, "")))

	large := fmt.Sprintf(`"command_type": "DOSE", "command_payload": {"note": %q}`, strings.Repeat("x", 15_000))

	var last *automationv1.Job
	for priority := range 4 {
		last = f.create(large, everyMinute, keepAll, fmt.Sprintf(`"priority": %d`, 9-priority))
	}

	require.Equal(t, last.GetId(), f.one(100*time.Minute).GetJobId())
	require.Len(t, f.runs(nil), 400)
}

func TestManualRunsGetTheirOwnInstantsWhileTheClockIsBehind(t *testing.T) {
	f := newFixture(t)
	f.create(restart)
	stopper := f.create(stop, `"enabled": false`)

	f.fail(f.one(time.Minute))
	f.none(-5 * time.Second)

	for range 3 {
		f.trigger(stopper)
		f.ack(f.one(0))
	}

	f.requireStates(stopper, "acked", "acked", "acked")
}

func TestAnUnreadableRunBlocksNoOtherResult(t *testing.T) {
	f := newFixture(t)
	createMany(t, f.Server, 20, func(i int) *automationv1.Job { return jobWith(t, fmt.Sprintf(`"device_id": "d%d"`, i)) })

	request := &automationv1.ReportResultsRequest{}
	for _, command := range f.advance(time.Minute) {
		request.Results = append(request.Results, &automationv1.Result{RunId: command.GetRunId(), Attempt: 1})
	}

	require.NoError(t, f.exec(`UPDATE automation_job_runs SET retry = '[]' WHERE device_id = 'd7'`))

	response, err := f.Gateway.ReportResults(t.Context(), request)
	require.NoError(t, err)
	require.Len(t, slices.DeleteFunc(response.GetEffects(), func(effect automationv1.ResultEffect) bool {
		return effect == automationv1.ResultEffect_RESULT_EFFECT_APPLIED
	}), 1)
}

func TestANewCommandLeavesTheOlderRunsOfItsQueueUnchanged(t *testing.T) {
	f := newFixture(t)
	f.occupy()

	older := f.send(restart)
	f.none(3 * time.Second)
	f.send(restart)
	f.none(0)

	require.Equal(t, older.GetUpdatedAt().AsTime(), f.run(older.GetId()).GetUpdatedAt().AsTime())
}
