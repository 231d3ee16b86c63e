package automation_test

import (
	"fmt"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/list"
)

const halfHour = 30 * time.Minute

// well gives each of the pumps a job of half an hour at six, on well 1.
func (f *fixture) well(ids ...string) []*automationv1.Job {
	f.t.Helper()
	f.labelled("well=1", ids...)

	return list.Map(ids, func(id string) *automationv1.Job { return f.create(pumping(id, halfHour)) })
}

func TestAWellsPumpsTakeItsPlacesInRankAcrossShards(t *testing.T) {
	f := newFixture(t)
	limit := f.limit(perWell + `, "max_active": 2`)
	jobs := f.well("a", "b", "c", "d", "e")
	f.change(jobs[4], `"priority": 1`)

	f.labelled("well=2", "other")
	f.create(pumping("other", halfHour))
	f.create(pumping("unlabelled", halfHour))

	f.starts(time.Minute, "a", "e", "other", "unlabelled")
	f.requireWaitsFor("well", jobs[1])
	require.Equal(t, "1", f.runs(jobs[1])[0].GetLimitGroup())

	listed, err := f.Automation.ListLimits(t.Context(), &automationv1.ListLimitsRequest{})
	require.NoError(t, err)
	require.JSONEq(t, `{"deviceCount": 6, "groupCount": 2, "ungroupedDeviceCount": 1, "activeCount": 3, "waitingCount": 3}`,
		protojson.Format(listed.GetStatuses()[limit.GetId()]))

	f.starts(halfHour - time.Microsecond)
	f.starts(time.Microsecond, "b", "c")
	f.starts(halfHour, "d")
}

func TestEightZonesRunInTurnAndNoneExpires(t *testing.T) {
	f := newFixture(t)
	f.limit(zonesInTurn)

	for valve := 1; valve <= 8; valve++ {
		f.create(opening("box", valve, halfHour))
	}

	f.starts(time.Minute, "box/1")

	for valve := 2; valve <= 8; valve++ {
		f.starts(halfHour, fmt.Sprint("box/", valve))
	}
}

func TestAPlaceIsFreedByARefusalOrAStopButNotBySilence(t *testing.T) {
	f := newFixture(t)
	f.limit(onePerWell)
	jobs := f.well("refuses", "stopped", "silent", "last")
	f.change(jobs[0], `"retry": {}`, "retry")
	f.change(jobs[2], `"retry": {}`, "retry")

	f.fail(f.one(time.Minute))
	f.starts(0, "stopped")

	f.send(`"device_id": "stopped"`, stop)
	stopCommand := f.one(time.Minute)
	f.none(time.Second)
	f.ack(stopCommand)
	require.Equal(t, "silent", f.one(0).GetDeviceId())

	// It may have started just before it expired.
	f.none(time.Minute)
	f.none(halfHour - time.Microsecond)
	f.starts(time.Microsecond, "last")
}

func TestARetryUsesThePlaceOfItsUnansweredAttempt(t *testing.T) {
	f := newFixture(t)
	f.limit(onePerWell)
	jobs := f.well("silent", "next")

	f.one(time.Minute)
	f.change(jobs[1], `"enabled": false`)
	f.trigger(jobs[1])
	f.none(time.Minute)
	f.starts(time.Minute, "silent")
	f.starts(halfHour - time.Second)
	f.starts(time.Second, "next")
}

func TestTheGapCountsFromTheAnswerOrElseFromTheExpiry(t *testing.T) {
	f := newFixture(t)
	f.limit(perWell + `, "min_start_gap": "10s"`)
	jobs := f.well("slow", "silent", "last")
	f.change(jobs[1], `"retry": {}`, "retry")

	slow := f.one(time.Minute)
	f.none(halfHour / 60)
	f.ack(slow)
	f.none(9 * time.Second)
	require.Equal(t, "silent", f.one(time.Second).GetDeviceId())
	f.none(time.Minute)
	f.none(9 * time.Second)
	f.starts(time.Second, "last")
}

func TestManualStartsWaitTooButGoFirstAndOtherCommandsDoNotWait(t *testing.T) {
	f := newFixture(t)
	f.limit(onePerWell)
	f.well("a", "b")
	f.labelled("well=1", "manual")
	f.starts(time.Minute, "a")

	manual := f.send(pumping("manual", time.Minute))
	f.starts(0)
	require.Equal(t, "well", f.run(manual.GetId()).GetLimitName())

	f.send(`"device_id": "b"`, restart)
	f.send(`"device_id": "manual", "command_type": "VALVE_CLOSE", "command_payload": {"valve": 1}`)
	f.starts(0, "b", "manual/1")

	f.starts(halfHour, "manual")
	f.starts(time.Minute, "b")
}

func TestAStopEndsAStartThatWaitsForAPlace(t *testing.T) {
	f := newFixture(t)
	f.limit(onePerWell)
	jobs := f.well("a", "b", "c")
	f.starts(time.Minute, "a")

	f.send(`"device_id": "b"`, stop)
	f.starts(time.Second, "b")
	f.requireStates(jobs[1], "SUPERSEDED")
	f.starts(halfHour, "c")
}

func TestAJobsOwnLatenessAndItsNextOccurrenceBindAWait(t *testing.T) {
	f := newFixture(t)
	f.limit(onePerWell)
	f.labelled("well=1", "long", "own", "hourly")
	f.create(pumping("long", 90*time.Minute))
	own := f.create(pumping("own", halfHour), `"max_lateness": "600s"`)
	hourly := f.create(pumping("hourly", time.Minute), `"schedule_expr": "0 * * * *"`)

	f.starts(time.Minute, "long")
	f.starts(10 * time.Minute)
	f.requireStates(own, "EXPIRED")
	require.Equal(t, "well", f.runs(own)[0].GetLimitName())

	f.starts(50 * time.Minute)
	f.requireStates(hourly, "MISSED", "queued")
	f.starts(halfHour, "hourly")
}

func TestAnOutageIsNoWaitForAPlace(t *testing.T) {
	f := newFixture(t)
	f.limit(onePerWell)
	jobs := f.well("a", "b", "c", "d")

	f.starts(time.Minute, "a")
	f.starts(halfHour+50*time.Minute, "b")
	f.starts(10 * time.Hour)
	f.requireStates(jobs[2], "EXPIRED")
	f.requireStates(jobs[3], "EXPIRED")
}

func TestAGroupThatIsShortOfPlacesLeavesOutEachDeviceInTurn(t *testing.T) {
	f := newFixture(t)
	f.limit(onePerWell)
	f.labelled("well=1", "a", "b", "c")

	for _, id := range []string{"a", "b", "c"} {
		f.create(pumping(id, time.Hour), `"schedule_expr": "0 * * * *"`)
	}

	f.starts(time.Minute, "a")

	for _, id := range []string{"b", "c", "a", "b", "c"} {
		f.starts(time.Hour, id)
	}
}

func TestADeviceCannotKeepItsPlaceByStartingAgain(t *testing.T) {
	f := newFixture(t)
	f.limit(onePerWell)
	f.labelled("well=1", "eager", "other")
	f.create(pumping("eager", 15*time.Minute), `"schedule_expr": "*/10 * * * *"`)
	f.create(pumping("other", time.Minute), `"schedule_expr": "15 6 * * *"`)

	f.starts(time.Minute, "eager")
	f.starts(10*time.Minute, "eager")
	f.starts(5 * time.Minute)
	f.starts(5 * time.Minute)
	f.starts(5*time.Minute, "other")
	f.starts(time.Minute, "eager")
}

func TestTwoWateringsOfOnePumpThatAWaitBringsTogetherBothRunInFull(t *testing.T) {
	f := newFixture(t)
	f.limit(perWell + `, "max_active": 2`)
	f.labelled("well=1", "a", "b", "twice")
	f.create(pumping("a", 2*time.Hour))
	f.create(pumping("b", 2*time.Hour))
	f.create(pumping("twice", 90*time.Minute))
	f.create(pumping("twice", halfHour), `"schedule_expr": "30 7 * * *"`)

	f.starts(time.Minute, "a", "b")
	f.starts(90 * time.Minute)
	f.starts(halfHour, "twice")
	f.starts(90*time.Minute - 10*time.Second)
	f.starts(10*time.Second, "twice")
}

func TestAStartTakesAllItsPlacesOrNoneAndDoesNotStarve(t *testing.T) {
	f := newFixture(t)
	f.limit(onePerWell)
	f.limit(onePerLine)
	f.labelled("well=1 feeder=1", "both")
	f.labelled("well=1", "w1", "w2")
	f.labelled("feeder=1", "f1", "f2")

	f.send(pumping("f1", 2*time.Minute))
	f.starts(0, "f1")

	both := f.send(pumping("both", time.Minute))
	f.starts(time.Second)
	require.Equal(t, "feeder", f.run(both.GetId()).GetLimitName())

	for _, id := range []string{"w1", "w2", "f2"} {
		f.send(pumping(id, 3*time.Minute))
	}

	f.starts(0, "w1")

	// The feeder is free, and would be taken again before the well is.
	f.starts(2 * time.Minute)
	f.starts(time.Minute, "both")
	f.starts(time.Minute, "f2", "w2")
}

func TestZonesThatWaitForTheirControllerLeaveTheWellToOthers(t *testing.T) {
	f := newFixture(t)
	f.limit(`"name": "well", "group_by": "well", "max_active": 2`)
	f.limit(zonesInTurn)
	f.labelled("well=1", "a", "b", "c")

	for _, id := range []string{"a", "b", "c"} {
		for valve := 1; valve <= 3; valve++ {
			f.create(opening(id, valve, halfHour))
		}
	}

	f.starts(time.Minute, "a/1", "b/1")
	f.starts(halfHour, "a/2", "b/2")
	f.starts(halfHour, "a/3", "b/3")
	f.starts(halfHour, "c/1")
}

func TestValvesWaitWithTheirPumpAndKeepTheirOrder(t *testing.T) {
	f := newFixture(t)
	f.limit(onePerWell)
	f.limit(zonesInTurn)
	f.labelled("well=1", "first", "box")
	f.create(pumping("first", 2*time.Hour))
	valve := f.create(opening("box", 1, halfHour))
	f.create(pumping("box", time.Hour))
	f.create(opening("box", 2, halfHour))

	f.starts(time.Minute, "first")
	f.requireWaitsFor("well", valve)
	require.Equal(t, []string{"box/1", "box"}, list.Map(f.answerAll(2*time.Hour), nameOf))
	f.starts(halfHour, "box/2")
}

func TestAPumpWaitsForItsFirstValveAndIsLostWithIt(t *testing.T) {
	f := newFixture(t)
	f.limit(`"name": "canal", "command_type": "VALVE_OPEN", "max_active": 1`)
	f.create(opening("first", 1, 3*time.Hour))

	f.create(pumping("lost", halfHour))
	f.create(opening("lost", 1, halfHour), `"max_lateness": "7200s"`)
	f.create(opening("box", 1, halfHour))
	f.create(pumping("box", halfHour))

	f.starts(time.Minute, "first/1")
	f.starts(2 * time.Hour)
	require.Equal(t, []string{"box/1", "box"}, list.Map(f.answerAll(time.Hour), nameOf))
	f.starts(time.Hour)
}

func TestWithNoCommandTypeADevicesPumpAndValveShareAPlace(t *testing.T) {
	f := newFixture(t)
	f.limit(`"name": "well", "group_by": "well", "max_active": 1`)
	f.labelled("well=1", "a", "b")

	for _, id := range []string{"a", "b"} {
		f.create(opening(id, 1, halfHour+time.Minute))
		f.create(pumping(id, halfHour), `"schedule_expr": "1 6 * * *"`)
	}

	f.starts(time.Minute, "a/1")
	f.starts(time.Minute, "a")
	require.Equal(t, []string{"b/1", "b"}, list.Map(f.answerAll(halfHour), nameOf))
}

func TestANewLimitCountsWhatIsOnAndChangesTakeEffectAtOnce(t *testing.T) {
	f := newFixture(t)
	f.labelled("well=1", "on", "flying")
	f.send(pumping("on", day))
	f.starts(0, "on")
	f.send(pumping("flying", day), longTimeouts)
	f.one(0)

	limit := f.limit(perWell + `, "max_active": 2`)
	f.well("a", "b", "c", "d", "e")
	f.starts(time.Minute)

	update := func(fields string) {
		_, err := f.Automation.UpdateLimit(t.Context(), &automationv1.UpdateLimitRequest{Limit: parse(t, &automationv1.Limit{}, `"name": "well", `+fields)})
		require.NoError(t, err)
	}
	relabel := func(id, labels string) {
		_, err := f.Device.UpdateDevice(t.Context(), &automationv1.UpdateDeviceRequest{
			Device: &automationv1.Device{Id: id, Labels: pairsOf(labels)}, UpdateMask: &fieldmaskpb.FieldMask{Paths: []string{"labels"}},
		})
		require.NoError(t, err)
	}

	update(`"max_active": 3`)
	f.starts(0, "a")

	relabel("on", "well=2")
	f.starts(0, "b")

	relabel("d", "")
	f.starts(0, "d")

	relabel("c", "well=1 deep=yes")
	relabel("a", "well=1 deep=yes")
	update(`"labels": {"deep": "yes"}, "max_active": 1`)
	f.starts(0, "e")

	_, err := f.Automation.DeleteLimit(t.Context(), &automationv1.DeleteLimitRequest{Id: limit.GetId()})
	require.NoError(t, err)
	f.starts(0, "c")
}

func TestAStartThatMayOvertakeAnEmergencyStopKeepsItsPlace(t *testing.T) {
	f := newFixture(t)
	f.limit(onePerWell)
	f.well("a", "b")
	f.one(time.Minute)

	_, err := f.Automation.CreateHold(t.Context(), &automationv1.CreateHoldRequest{
		Hold: parse(t, &automationv1.Hold{}, `"device_ids": ["a"], "stop": true, "reason": "leak"`),
	})
	require.NoError(t, err)

	f.none(0)
	f.starts(5*time.Second, "a")

	again := f.one(55 * time.Second)
	require.Equal(t, "PUMP_STOP", again.GetCommandType())
	f.ack(again)
	f.starts(0, "b")
}

func TestTheDatabaseRefusesAStartThatBreaksALimit(t *testing.T) {
	f := newFixture(t)
	f.limit(onePerWell + `, "min_start_gap": "10s"`)
	f.well("a")
	f.starts(time.Minute, "a")

	start := `UPDATE automation_limit_starts SET sent_at = sent_at + $1`
	require.ErrorContains(t, f.exec(start, 9*time.Second), "too close")
	require.NoError(t, f.exec(start, 10*time.Second))

	require.NoError(t, f.exec(`
		INSERT INTO automation_limit_places (limit_id, group_key, device_id, command_type, run_id, started_at, ends_at)
		SELECT limit_id, group_key, 'b', command_type, run_id, started_at, ends_at FROM automation_limit_places`))
	require.ErrorContains(t, f.exec(start, 10*time.Second), "2 of the 1 places")
}

func TestALimitThatMakesNoSenseIsRefused(t *testing.T) {
	f := newFixture(t)
	limit := f.limit(onePerWell)

	for fields, field := range map[string]string{
		`"name": "x"`: "limit.max_active",
		`"name": "x", "max_active": 1, "per_device": true, "group_by": "well"`: "limit.per_device",
		`"name": "x", "max_active": 1, "command_type": "PUMP_STOP"`:            "limit.command_type",
		`"name": "x", "max_active": 1, "command_type": "PUMP_BEGIN"`:           "limit.command_type",
	} {
		_, err := f.Automation.CreateLimit(t.Context(), &automationv1.CreateLimitRequest{Limit: parse(t, &automationv1.Limit{}, fields)})
		requireAPIError(t, err, connect.CodeInvalidArgument, field)
	}

	_, err := f.Automation.CreateLimit(t.Context(), &automationv1.CreateLimitRequest{Limit: limit})
	requireAPIError(t, err, connect.CodeAlreadyExists, "limit.name")

	_, err = f.Automation.DeleteLimit(t.Context(), &automationv1.DeleteLimitRequest{Name: "well", Etag: "stale"})
	require.ErrorContains(t, err, "has changed")

	_, err = f.Automation.DeleteLimit(t.Context(), &automationv1.DeleteLimitRequest{Name: "Well"})
	requireAPIError(t, err, connect.CodeNotFound, "")
}
