package automation_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/list"
)

func TestAPumpWaitsUntilItsFirstValveHasAPlaceToo(t *testing.T) {
	f := newFixture(t)
	f.limit(onePerWell)
	f.limit(`"name": "canal", "command_type": "VALVE_OPEN", "max_active": 1`)
	f.labelled("well=1", "box")
	f.create(opening("first", 1, 3*time.Hour))
	f.create(opening("box", 1, halfHour))
	f.create(pumping("box", halfHour))
	f.starts(time.Minute, "first/1")
	require.Equal(t, []string{"box/1", "box"}, list.Map(f.answerAll(3*time.Hour), nameOf))
}

func TestAPumpIsLostAtOnceWithItsValve(t *testing.T) {
	f := newFixture(t)
	f.limit(`"name": "canal", "command_type": "VALVE_OPEN", "max_active": 1`)
	f.create(opening("first", 1, 3*time.Hour))
	f.create(opening("box", 1, halfHour), `"max_lateness": "600s"`)
	f.create(pumping("box", halfHour))
	f.starts(time.Minute, "first/1")
	f.starts(10 * time.Minute)
}

func TestStaggeredValvesOpenAsMuchLaterAsTheirPumpStarts(t *testing.T) {
	f := newFixture(t)
	f.limit(onePerWell)
	f.labelled("well=1", "first", "box")
	f.create(pumping("first", 90*time.Minute))
	f.create(pumping("box", 3*time.Hour))

	for valve := 1; valve <= 3; valve++ {
		f.create(opening("box", valve, time.Hour), fmt.Sprintf(`"schedule_expr": "0 %d * * *"`, 5+valve))
	}

	f.starts(time.Minute, "first")
	f.starts(time.Hour)
	f.starts(halfHour, "box", "box/1")
	f.starts(halfHour)
	f.starts(halfHour, "box/2")
	f.starts(time.Hour, "box/3")
}

func TestAPumpExpiresRatherThanOutlastAValveThatHasOpenedWithoutIt(t *testing.T) {
	f := newFixture(t)
	f.limit(onePerWell)
	f.labelled("well=1", "first", "early", "closed", "manual", "roomy")
	f.create(pumping("first", time.Hour))

	pumpAfterValve := func(id string, open time.Duration) *automationv1.Job {
		f.create(opening(id, 1, open))

		return f.create(pumping(id, halfHour), `"schedule_expr": "1 6 * * *"`)
	}
	early, closed := pumpAfterValve("early", 32*time.Minute), pumpAfterValve("closed", day)
	pumpAfterValve("roomy", 2*time.Hour)

	f.starts(time.Minute, "closed/1", "early/1", "first", "roomy/1")
	f.send(opening("manual", 1, halfHour))
	manual := f.send(pumping("manual", halfHour))
	f.starts(0, "manual/1")
	f.starts(time.Minute)

	f.send(`"device_id": "closed", "command_type": "VALVE_CLOSE", "command_payload": {"valve": 1}`)
	f.starts(time.Minute, "closed/1")
	f.starts(58*time.Minute, "roomy")
	f.requireStates(early, "EXPIRED")
	f.requireStates(closed, "EXPIRED")
	f.requireState(manual.GetId(), "EXPIRED")
}

func TestAValveIsLostWithAPumpThatExpiresAtItsTurn(t *testing.T) {
	f := newFixture(t)
	f.limit(onePerWell)
	f.labelled("well=1", "first", "box")
	f.create(pumping("first", halfHour))
	pump := f.create(pumping("box", halfHour))
	valve := f.create(opening("box", 1, halfHour))
	f.starts(time.Minute, "first")
	f.starts(3 * time.Hour)
	f.requireStates(pump, "EXPIRED")
	f.requireStates(valve, "EXPIRED")
}

func TestTwoWateringsThatAWindowBringsTogetherBothRunInFull(t *testing.T) {
	f := newFixture(t)
	f.create(pumping("pump", halfHour), `"window": {"start": "22:00", "end": "05:00"}`)
	f.create(pumping("pump", halfHour), `"window": {"start": "22:00", "end": "05:00"}`, `"schedule_expr": "0 18 * * *"`)
	f.starts(time.Minute)
	f.starts(12 * time.Hour)
	f.starts(4*time.Hour, "pump")
	f.starts(halfHour, "pump")
}

func TestAValveWaitsForItsPumpsWindow(t *testing.T) {
	f := newFixture(t)
	f.create(opening("box", 1, halfHour))
	f.create(pumping("box", halfHour), `"window": {"start": "22:00", "end": "05:00"}`)
	f.starts(time.Minute)
	f.starts(16*time.Hour, "box", "box/1")
}

func TestZonesThatWouldFitTheirWindowWaitWithAPumpThatDoesNot(t *testing.T) {
	f := newFixture(t)
	f.limit(zonesInTurn)
	f.create(opening("box", 1, 45*time.Minute), untilSeven)
	f.create(opening("box", 2, 45*time.Minute), untilSeven)
	f.create(pumping("box", 90*time.Minute), untilSeven)

	f.starts(time.Minute)
	require.Equal(t, []string{"box/1", "box"}, list.Map(f.answerAll(16*time.Hour), nameOf))
	f.starts(45*time.Minute, "box/2")
}
