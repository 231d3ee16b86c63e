package automation_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/dakiktest"
	"github.com/dakik-dev/dakik/internal/list"
)

// brokerDown has no gateway, and a broker that takes nothing.
func brokerDown(t *testing.T) *fixture {
	t.Helper()
	t.Parallel()

	f := &fixture{Server: dakiktest.Start(t), t: t}
	f.Replica.Automation.WaitForBrokers(func(int64) run.Outlets { return run.Outlets{} })

	return f
}

// passes runs the shards until they rest, and returns how many passes that took, up to most, and the last error.
func (f *fixture) passes(most int) (count int, last error) {
	for again := true; again && count < most; {
		again = false

		for shard := range int16(4) {
			next, err := f.Replica.Automation.Dispatch(f.t.Context(), shard)
			if count++; err != nil {
				last = err
			}

			again = again || !next.IsZero() && !next.After(f.Clock.Now())
		}
	}

	return count, last
}

func TestLimitedStartsRestWhileTheBrokerIsDownAndThenExpire(t *testing.T) {
	f := brokerDown(t)
	f.limit(zonesInTurn)
	f.limit(onePerWell)
	pump := f.well("a")[0]
	f.create(`"device_id": "a"`, stop)
	zone := f.create(opening("box", 1, halfHour))
	f.create(opening("box", 2, halfHour))

	for range 15 {
		f.Clock.Advance(5 * time.Minute)

		count, err := f.passes(200)
		require.NoError(t, err)
		require.Less(t, count, 200, "the passes never rest")
	}

	f.requireStates(pump, "EXPIRED")
	f.requireStates(zone, "EXPIRED")
}

func TestASlowBrokerGetsLimitedStartsAtItsPace(t *testing.T) {
	f := brokerDown(t)
	f.Replica.Automation.WaitForBrokers(func(int64) run.Outlets { return run.Outlets{{{Rate: 4}}, {{Rate: 4}}} })
	f.limit(`"name": "each", "per_device": true, "max_active": 1`)
	createMany(t, f.Server, 60, func(i int) *automationv1.Job { return jobWith(t, pumping(fmt.Sprint("d", i), halfHour)) })

	waiting := func() []*automationv1.Run {
		return list.Filter(f.runs(nil), func(r *automationv1.Run) bool { return r.GetStatus() != sent })
	}

	f.Advance(time.Minute)
	require.Equal(t, automationv1.WaitReason_WAIT_REASON_BROKER, waiting()[0].GetWaitReason())

	f.Advance(time.Second)
	f.Advance(time.Second)
	require.Empty(t, waiting())
}

func TestAGatewaysPumpsNeedNoBrokerWhicheverShardFindsTheirPlace(t *testing.T) {
	f := brokerDown(t)
	ids := []string{"a", "b", "c", "d", "e", "f", "g", "h"}
	f.limit(onePerWell)
	jobs := f.well(ids...)
	stream := f.connect(ids...)
	f.Clock.Advance(time.Minute)
	_, err := f.passes(100)
	require.NoError(t, err)
	f.ack(f.receive(stream, 1)[0])
	_, err = f.passes(100)
	require.NoError(t, err)

	// The loop of another shard than b's is the first to see the free place.
	f.Clock.Advance(halfHour)

	for range 10 {
		_, err := f.Replica.Automation.Dispatch(t.Context(), (store.ShardOf("b")+1)%4)
		require.NoError(t, err)
	}

	f.requireStates(jobs[1], "sent")
}

func TestADeadControllerCannotIdleItsWell(t *testing.T) {
	for name, priority := range map[string]int{"behind its start": 200, "ahead of its start": 1} {
		t.Run("with a command "+name, func(t *testing.T) {
			f := newFixture(t)
			f.limit(onePerWell)
			f.change(f.well("dead", "healthy")[0], `"retry": {}`, "retry")
			f.create(`"device_id": "dead"`, restart, everyMinute, fmt.Sprint(`"priority": `, priority))

			var commanded []string
			for range 35 {
				commanded = append(commanded, list.Map(f.advance(time.Minute), nameOf)...)
			}

			require.Contains(t, commanded, "healthy")
		})
	}
}

func TestAWaitForTheDeviceIsNoWaitForAPlace(t *testing.T) {
	f := newFixture(t)
	f.limit(onePerWell)
	job := f.well("pump")[0]
	busy := f.occupy()
	f.none(time.Minute)
	f.none(10 * time.Hour)
	f.ack(busy)
	f.starts(0)
	f.requireStates(job, "EXPIRED")
}

func TestOneBadRowDoesNotStallItsWell(t *testing.T) {
	f := newFixture(t)
	f.limit(onePerWell)
	jobs := f.well("a", "bad", "c")
	f.starts(time.Minute, "a")
	require.NoError(t, f.exec(`UPDATE automation_job_runs SET attempts = '{"not": "a list"}' WHERE device_id = 'bad'`))

	f.Clock.Advance(halfHour)

	_, err := f.passes(100)
	require.ErrorContains(t, err, "device bad is set aside")
	require.Positive(t, f.runs(jobs[2])[0].GetAttempt())
}

func TestAGroupTooLargeForOneBatchStartsAllTheSame(t *testing.T) {
	const devices, jobsEach = 1150, 10

	f := newFixture(t)
	f.limit(`"name": "feeder", "command_type": "PUMP_START", "max_active": 1500`)
	createMany(t, f.Server, devices*jobsEach, func(i int) *automationv1.Job {
		if i%jobsEach == 0 {
			return jobWith(t, pumping(fmt.Sprint("d", i/jobsEach), halfHour))
		}

		return jobWith(t, opening(fmt.Sprint("d", i/jobsEach), i%jobsEach, halfHour))
	})

	require.GreaterOrEqual(t, len(f.advance(time.Minute)), devices/2)
}

func TestAnOutageLosesOnlyTheZonesThatItMakesTooLate(t *testing.T) {
	f := newFixture(t)
	f.limit(zonesInTurn)

	for valve := 1; valve <= 8; valve++ {
		f.create(opening("box", valve, halfHour))
	}

	f.starts(time.Minute, "box/1")
	f.starts(91*time.Minute, "box/3")
	f.starts(halfHour, "box/4")
}

func TestARetiredDeviceGivesUpItsPlace(t *testing.T) {
	f := newFixture(t)
	f.putLamp()
	f.limit(`"name": "lamps", "command_type": "LAMP_ON", "max_active": 1`)
	f.labelled("", "old", "new")
	f.send(`"device_id": "old", "command_type": "LAMP_ON", "command_payload": {}`)
	f.starts(0, "old")
	f.setDevice("old", `"retired": true`, "retired")
	f.send(`"device_id": "new", "command_type": "LAMP_ON", "command_payload": {}`)
	f.starts(30*day, "new")
}

func TestALimitWithNewLabelsRemembersItsGap(t *testing.T) {
	f := newFixture(t)
	f.limit(perWell + `, "min_start_gap": "60s"`)
	f.labelled("well=1 farm=x", "a", "b")
	f.create(pumping("a", halfHour))
	f.create(pumping("b", halfHour))
	f.starts(time.Minute, "a")

	_, err := f.Automation.UpdateLimit(t.Context(), &automationv1.UpdateLimitRequest{Limit: parse(t, &automationv1.Limit{}, `"name": "well", "labels": {"farm": "x"}`)})
	require.NoError(t, err)
	f.starts(time.Second)
}
