package automation_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

func TestAHoldSparesAPumpAndItsValvesTogether(t *testing.T) {
	for name, test := range map[string]struct{ hold, valveWindow, pumpWindow string }{
		"in force, pump's window": {period(-time.Minute, 5*time.Hour), "", atNight},
		"in force, one window":    {period(-time.Minute, 5*time.Hour), untilSeven, untilSeven},
		"later, pump's window":    {period(3*time.Hour, 5*time.Hour), "", atNight},
		"later, one window":       {period(3*time.Hour, 5*time.Hour), untilSeven, untilSeven},
		"later, valves' window":   {period(3*time.Hour, 5*time.Hour), atNight, ""},
		"later with stop, pump's": {period(3*time.Hour, 5*time.Hour) + `, "command_type": "PUMP_STOP"`, "", atNight},
	} {
		t.Run(name, func(t *testing.T) {
			f := watchField(t)
			f.limit(zonesInTurn)
			f.create(pumping("box", 90*time.Minute), test.pumpWindow)

			for valve := 1; valve <= 3; valve++ {
				f.create(opening("box", valve, halfHour), test.valveWindow)
			}

			f.hold(`"all": true, ` + test.hold)
			f.play(22 * time.Hour)

			if strings.HasPrefix(name, "later") {
				f.judge(90 * time.Minute)
			} else {
				f.judge(0)
			}
		})
	}
}

func TestAHoldRepeatsTheStopOfAPumpWhoseZonesItEnds(t *testing.T) {
	for _, how := range []string{"fail", "silent"} {
		for _, on := range []string{`"all": true`, `"labels": {"crop": "peach"}`} {
			t.Run(how+on, func(t *testing.T) {
				f := watchField(t)
				f.limit(zonesInTurn)
				f.labelled("well=1", "box")
				f.create(pumping("box", time.Hour))
				f.create(opening("box", 1, halfHour))
				f.create(opening("box", 2, halfHour), `"labels": {"crop": "peach"}`)
				f.answer = func(c *automationv1.Command) string {
					if c.GetCommandType() == "PUMP_STOP" && c.GetAttempt() <= 2 {
						return how
					}

					return ""
				}
				f.play(11 * time.Minute)
				f.hold(on)
				f.play(2 * time.Hour)
				f.judge(10 * time.Minute)
			})
		}
	}
}

func TestAHoldOnOneCropLeavesTheOtherItsWater(t *testing.T) {
	f := watchField(t)
	f.limit(zonesInTurn)
	f.create(pumping("box", 90*time.Minute))
	f.create(opening("box", 1, halfHour))
	f.create(opening("box", 2, halfHour))
	f.create(opening("box", 3, halfHour), `"labels": {"crop": "peach"}`)
	f.play(5 * time.Minute)
	f.hold(`"labels": {"crop": "peach"}`)
	f.play(3 * time.Hour)
	f.judge(time.Hour)
}

func TestASparedValveIsNotSentUnderItsHold(t *testing.T) {
	for _, how := range []string{"window removed", "pump cancelled"} {
		for _, on := range []string{`"all": true`, `"labels": {"crop": "peach"}`} {
			t.Run(how+on, func(t *testing.T) {
				f := watchField(t)
				f.create(opening("box", 1, halfHour), `"labels": {"crop": "peach"}`)
				pump := f.create(pumping("box", halfHour), atNight)
				f.hold(on + ", " + period(time.Hour, 5*time.Hour))
				f.play(2 * time.Hour)

				if how == "window removed" {
					f.change(pump, ``, "window")
				} else if state(f.runs(pump)[0]) == "queued" {
					_, err := f.Automation.CancelRun(t.Context(), &automationv1.CancelRunRequest{Id: f.runs(pump)[0].GetId()})
					require.NoError(t, err)
				}

				f.play(20 * time.Hour)
				require.Empty(t, f.spans, f.story(""))
			})
		}
	}
}
