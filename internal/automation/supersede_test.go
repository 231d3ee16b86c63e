package automation_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const start = `"command_type": "PUMP_START", "command_payload": {"duration_sec": 60}`

func TestAStartThatAwaitsItsRetryNeverFollowsTheOperatorsStop(t *testing.T) {
	f := newFixture(t)
	job := f.create()
	first := f.one(time.Minute)
	f.send(stop)
	f.fail(first)

	f.ack(f.one(0))
	f.none(time.Hour)

	f.requireStates(job, "SUPERSEDED")
	require.Len(t, f.endings(first.GetRunId()), 1)
}

func TestAStartThatWasDueDuringAnOutageNeverFollowsTheStop(t *testing.T) {
	f := newFixture(t)
	job := f.create()

	f.Clock.Advance(10 * time.Minute)
	f.send(stop)

	command := f.one(0)
	require.Equal(t, "PUMP_STOP", command.GetCommandType())
	f.requireStates(job, "SUPERSEDED")
}

func TestAStopCountsAsNewerEvenIfTheClockWentBack(t *testing.T) {
	f := newFixture(t)
	job := f.create()
	f.fail(f.one(time.Minute))

	f.none(-time.Hour)
	f.send(stop)

	f.one(0)
	f.requireStates(job, "SUPERSEDED")
}

func TestWhatSupersedesWhat(t *testing.T) {
	command := func(kind, payload string) string {
		return fmt.Sprintf(`"command_type": %q, "command_payload": {%s}`, kind, payload)
	}

	open1, close1 := command("VALVE_OPEN", `"valve": 1, "duration_sec": 60`), command("VALVE_CLOSE", `"valve": 1`)
	write := command("SET_REGISTER", `"register": 0, "value": 1`)

	for name, test := range map[string]struct{ older, newer, want string }{
		"stop after start":          {start, stop, "SUPERSEDED"},
		"start after stop":          {stop, start, "SUPERSEDED"},
		"two starts":                {start, start, "queued"},
		"close after open":          {open1, close1, "SUPERSEDED"},
		"open after close":          {close1, open1, "SUPERSEDED"},
		"close of another valve":    {open1, command("VALVE_CLOSE", `"valve": 2`), "queued"},
		"two writes":                {write, command("SET_REGISTER", `"register": 0, "value": 2`), "SUPERSEDED"},
		"write to another register": {write, command("SET_REGISTER", `"register": 1, "value": 1`), "queued"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			busy := f.occupy()
			older := f.create(test.older)

			f.none(time.Minute + time.Second)
			newer := f.send(test.newer)

			f.none(0)
			f.requireStates(older, "queued")

			f.ack(busy)
			require.Equal(t, newer.GetId(), f.one(0).GetRunId())
			f.requireStates(older, test.want)
		})
	}
}

func TestAnOlderCommandLeavesANewerOneWaiting(t *testing.T) {
	f := newFixture(t)
	f.create(stop)
	newer := f.create(`"schedule_expr": "1 6 * * *"`)

	f.ack(f.one(2 * time.Minute))
	require.Equal(t, newer.GetId(), f.one(0).GetJobId())
}

func TestAtTheSameInstantOnlyATriedRunIsSuperseded(t *testing.T) {
	f := newFixture(t)
	first, second := f.create(`"priority": 1`), f.create(stop, `"priority": 2`)

	command := f.one(time.Minute)
	f.requireStates(second, "queued")

	f.fail(command)
	require.Equal(t, second.GetId(), f.one(0).GetJobId())
	f.requireStates(first, "SUPERSEDED")
}
