package automation_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

const (
	oneOnTheCanal = `"name": "canal", "command_type": "VALVE_OPEN", "max_active": 1`
	atNight       = `"window": {"start": "22:00", "end": "05:00"}`
)

type spanOn struct {
	device, name string
	pump         bool
	from, to     time.Time
}

// watchedField records what is on. answer returns "fail", "silent", or anything else for an acknowledgement.
type watchedField struct {
	*fixture

	answer func(*automationv1.Command) string
	spans  []spanOn
	// lag is how late the leader wakes.
	lag time.Duration
}

func watchField(t *testing.T) *watchedField {
	t.Helper()

	return &watchedField{fixture: newFixture(t), answer: func(*automationv1.Command) string { return "" }}
}

func dailyAt(hour, minute int) string {
	return fmt.Sprintf(`"schedule_expr": "%d %d * * *"`, minute, hour)
}

func (f *watchedField) refuseOnce(name string) {
	f.answer = func(c *automationv1.Command) string {
		if nameOf(c) == name && c.GetAttempt() == 1 {
			return "fail"
		}

		return ""
	}
}

func (f *watchedField) step(by time.Duration) {
	for commands := f.advance(by); len(commands) > 0; commands = f.advance(0) {
		for _, c := range commands {
			now := f.Clock.Now()

			switch f.answer(c) {
			case "fail":
				f.fail(c)

				continue
			case "silent":
				continue
			}

			for i := range f.spans {
				if f.spans[i].name == nameOf(c) && f.spans[i].to.After(now) && c.GetCommandType() != "RESTART" {
					f.spans[i].to = now
				}
			}

			if s := c.GetCommandPayload().GetFields()["duration_sec"]; s != nil {
				f.spans = append(f.spans, spanOn{c.GetDeviceId(), nameOf(c), c.GetCommandType() == "PUMP_START", now, now.Add(time.Duration(s.GetNumberValue()) * time.Second)})
			}

			f.ack(c)
		}
	}
}

func (f *watchedField) play(length time.Duration) {
	end := f.Clock.Now().Add(length)

	f.step(0)

	for steps := 0; f.Clock.Now().Before(end); steps++ {
		require.Less(f.t, steps, 1500, "never rests")

		next := end

		for shard := range int16(4) {
			at, err := f.Replica.Automation.Dispatch(f.t.Context(), shard)
			require.NoError(f.t, err)

			if !at.IsZero() && at.Before(next) {
				next = at
			}
		}

		f.step(max(0, next.Sub(f.Clock.Now())) + f.lag)
	}
}

// times returns for how long a device's pump ran, and for how much of that all its valves were closed.
func (f *watchedField) times(id string) (pumped, closed time.Duration) {
	for _, p := range f.spans {
		for at := p.from; p.pump && p.device == id && at.Before(p.to); at = at.Add(10 * time.Second) {
			open := false
			for _, v := range f.spans {
				open = open || !v.pump && v.device == id && !at.Before(v.from) && at.Before(v.to)
			}

			if pumped += 10 * time.Second; !open {
				closed += 10 * time.Second
			}
		}
	}

	return pumped, closed
}

func (f *watchedField) story(id string) string {
	var b strings.Builder

	for _, s := range f.spans {
		if id == "" || s.device == id {
			fmt.Fprint(&b, " [", s.name, s.from.UTC().Format(" 15:04:05"), s.to.UTC().Format("-15:04:05]"))
		}
	}

	for _, r := range f.runs(nil) {
		if (id == "" || r.GetDeviceId() == id) && state(r) != "acked" {
			fmt.Fprint(&b, " {", r.GetDeviceId(), " ", r.GetCommandType(), r.GetScheduledAt().AsTime().Format(" 15:04 "), state(r), " ", r.GetErrorMessage(), "}")
		}
	}

	return b.String()
}

// judge wants box's pump never to run against closed valves, and to run for at least so long.
func (f *watchedField) judge(atLeast time.Duration) {
	f.t.Helper()

	if pumped, closed := f.times("box"); closed > 2*time.Minute || pumped < atLeast {
		f.t.Errorf("pumped %s (want %s), against closed valves %s:%s", pumped, atLeast, closed, f.story(""))
	}
}

func (f *watchedField) busyWell(length time.Duration) {
	f.limit(onePerWell)
	f.labelled("well=1", "first", "box")
	f.create(pumping("first", length))
}

func TestBackToBackWateringsEachKeepTheirValve(t *testing.T) {
	for _, wait := range []time.Duration{halfHour, 90 * time.Minute} {
		for second := 1; second <= 2; second++ {
			t.Run(fmt.Sprint(wait, " valve ", second), func(t *testing.T) {
				f := watchField(t)
				f.busyWell(wait)
				f.create(opening("box", 1, time.Hour))
				f.create(pumping("box", time.Hour))
				f.create(opening("box", second, time.Hour), dailyAt(7, 0))
				f.create(pumping("box", time.Hour), dailyAt(7, 0))
				f.play(8 * time.Hour)
				f.judge(2 * time.Hour)
			})
		}
	}
}

func TestWateringsThatAWindowBringsTogetherEachKeepTheirValve(t *testing.T) {
	f := watchField(t)
	f.create(opening("box", 1, time.Hour), atNight)
	f.create(pumping("box", time.Hour), atNight)
	f.create(opening("box", 2, time.Hour), dailyAt(18, 0), atNight)
	f.create(pumping("box", time.Hour), dailyAt(18, 0), atNight)
	f.play(22 * time.Hour)
	f.judge(2 * time.Hour)
}

func TestAPumpIsLostWithAValveThatFollowedIt(t *testing.T) {
	for _, how := range []string{"close job", "max_lateness", "cancel"} {
		t.Run(how, func(t *testing.T) {
			f := watchField(t)
			f.busyWell(time.Hour)
			f.create(pumping("box", halfHour))
			valve := f.create(opening("box", 1, halfHour), map[string]string{"max_lateness": `"max_lateness": "600s"`}[how])

			if how == "close job" {
				f.create(`"device_id": "box", "command_type": "VALVE_CLOSE", "command_payload": {"valve": 1}`, dailyAt(6, 30))
			}

			if f.play(5 * time.Minute); how == "cancel" {
				_, err := f.Automation.CancelRun(t.Context(), &automationv1.CancelRunRequest{Id: f.runs(valve)[0].GetId()})
				require.NoError(t, err)
			}

			f.play(4 * time.Hour)
			f.judge(0)
		})
	}
}

func TestZonesTakeTurnsInTheirPumpsPlace(t *testing.T) {
	for _, limit := range []string{`"per_device": true`, `"group_by": "well"`} {
		t.Run(limit, func(t *testing.T) {
			f := watchField(t)
			f.limit(`"name": "any", "max_active": 1, ` + limit)
			f.labelled("well=1", "box")
			f.create(opening("box", 1, halfHour))
			f.create(pumping("box", 90*time.Minute))
			f.create(opening("box", 2, halfHour))
			f.create(opening("box", 3, halfHour))
			f.play(5 * time.Hour)
			f.judge(90 * time.Minute)
		})
	}
}

func TestAValveKeepsNoGapToItsOwnPump(t *testing.T) {
	for _, gap := range []int{30, 60, 90} {
		t.Run(fmt.Sprint(gap), func(t *testing.T) {
			f := watchField(t)
			f.limit(fmt.Sprintf(`"name": "any", "min_start_gap": "%ds"`, gap))
			f.create(opening("box", 1, halfHour))
			f.create(pumping("box", halfHour))
			f.play(2 * time.Hour)
			f.judge(halfHour)
		})
	}
}

func TestAPumpWhoseValveIsOpenHasTheNextStart(t *testing.T) {
	f := watchField(t)
	f.limit(`"name": "any", "min_start_gap": "30s", "max_active": 10`)

	for _, id := range []string{"box", "b", "c", "d", "e", "f", "g", "h"} {
		f.create(opening(id, 1, 32*time.Minute))
		f.create(pumping(id, halfHour), dailyAt(6, 1))
	}

	f.play(2 * time.Hour)
	f.judge(halfHour)
}

func TestAPumpHasItsFirstRetryAfterItsValveHasOpened(t *testing.T) {
	f := watchField(t)
	f.limit(onePerWell)
	f.labelled("well=1", "box")
	f.create(opening("box", 1, halfHour))
	f.create(pumping("box", halfHour))
	f.refuseOnce("box")
	f.play(2 * time.Hour)
	f.judge(halfHour)
}

func TestAPumpThatLosesItsPlaceDoesNotOutlastItsZones(t *testing.T) {
	f := watchField(t)
	f.limit(onePerWell)
	f.limit(zonesInTurn)
	f.labelled("well=1", "box", "next")
	f.create(pumping("box", 90*time.Minute))
	f.create(pumping("next", time.Hour))

	for valve := 1; valve <= 3; valve++ {
		f.create(opening("box", valve, halfHour))
	}

	f.refuseOnce("box")
	f.play(5 * time.Hour)
	f.judge(0)
}

func TestAPumpWaitsForAValveThatLosesItsPlace(t *testing.T) {
	for _, limited := range []bool{false, true} {
		t.Run(fmt.Sprint("pump limited ", limited), func(t *testing.T) {
			f := watchField(t)
			if f.limit(oneOnTheCanal); limited {
				f.limit(onePerWell)
			}

			f.labelled("well=1", "box")
			f.create(opening("box", 1, halfHour))
			f.create(pumping("box", halfHour))
			f.create(opening("next", 1, time.Hour))
			f.refuseOnce("box/1")
			f.play(4 * time.Hour)
			f.judge(0)
		})
	}
}

func TestTheNextZoneOfAPumpThatIsOnGoesFirst(t *testing.T) {
	f := watchField(t)
	f.limit(oneOnTheCanal)
	f.create(opening("box", 1, halfHour))
	f.create(pumping("box", time.Hour))
	f.create(opening("box", 2, halfHour), dailyAt(6, 30))
	f.create(opening("next", 1, time.Hour), dailyAt(6, 10))
	f.play(4 * time.Hour)
	f.judge(0)
}

func TestStaggeredZonesMoveWithAPumpThatWaitedForTheFirst(t *testing.T) {
	f := watchField(t)
	f.limit(oneOnTheCanal)
	f.create(opening("first", 1, 45*time.Minute))
	f.create(opening("box", 1, halfHour))
	f.create(pumping("box", time.Hour))
	f.create(opening("box", 2, halfHour), dailyAt(6, 30))
	f.play(4 * time.Hour)
	f.judge(time.Hour)
}

func TestAPumpIsLostOnceItsFirstZoneIsSpent(t *testing.T) {
	f := watchField(t)
	f.busyWell(time.Hour)
	f.create(opening("box", 1, 31*time.Minute))
	f.create(pumping("box", time.Hour), dailyAt(6, 1))
	f.create(opening("box", 2, halfHour), dailyAt(6, 31))
	f.play(4 * time.Hour)
	f.judge(0)
}

func TestALimitedPumpWaitsForAnEarlierValve(t *testing.T) {
	f := watchField(t)
	f.limit(onePerWell)
	f.limit(oneOnTheCanal)
	f.labelled("well=1", "box")
	f.create(opening("first", 1, time.Hour))
	f.create(opening("box", 1, 32*time.Minute))
	f.create(pumping("box", halfHour), dailyAt(6, 1))
	f.play(4 * time.Hour)
	f.judge(halfHour)
}

func TestZonesAndTheirPumpShareOneOpeningOfTheirWindow(t *testing.T) {
	f := watchField(t)
	f.limit(zonesInTurn)

	const window = `"window": {"start": "22:00", "end": "07:00"}`

	f.create(pumping("box", 90*time.Minute), window)

	for valve := 1; valve <= 3; valve++ {
		f.create(opening("box", valve, halfHour), window)
	}

	f.play(22 * time.Hour)
	f.judge(0)
}

func TestAPumpThatWaitsForItsWindowIsLostWhenItsValveCloses(t *testing.T) {
	f := watchField(t)
	f.create(opening("box", 1, 32*time.Minute))
	f.create(pumping("box", halfHour), dailyAt(6, 1), atNight)
	f.play(22 * time.Hour)
	f.judge(0)
}

func TestStaggeredZonesStayStaggeredAfterTheirWindowOpens(t *testing.T) {
	f := watchField(t)
	f.create(opening("box", 1, halfHour), atNight)
	f.create(pumping("box", time.Hour), atNight)
	f.create(opening("box", 2, halfHour), dailyAt(6, 30), atNight)
	f.play(22 * time.Hour)
	f.judge(time.Hour)
}

func TestAValveGoesWithItsPumpWhenTheWindowIsRemoved(t *testing.T) {
	f := watchField(t)
	f.create(opening("box", 1, halfHour))
	pump := f.create(pumping("box", halfHour), atNight)
	f.play(10 * time.Minute)
	f.change(pump, ``, "window")
	f.play(20 * time.Hour)
	f.judge(0)
}

func TestAPumpIsLostWithAValveThatWaitedForItsWindow(t *testing.T) {
	f := watchField(t)
	valve := f.create(opening("box", 1, halfHour), atNight)
	f.create(pumping("box", halfHour))
	f.play(10 * time.Minute)
	_, err := f.Automation.CancelRun(t.Context(), &automationv1.CancelRunRequest{Id: f.runs(valve)[0].GetId()})
	require.NoError(t, err)
	f.play(20 * time.Hour)
	f.judge(0)
}

func TestStaggeredZonesStayStaggeredWhenTheirLimitIsDeleted(t *testing.T) {
	f := watchField(t)
	limit := f.limit(onePerWell)
	f.labelled("well=1", "first", "box")
	f.create(pumping("first", 3*time.Hour))
	f.create(opening("box", 1, halfHour))
	f.create(pumping("box", time.Hour))
	f.create(opening("box", 2, halfHour), dailyAt(6, 30))
	f.play(time.Hour)
	_, err := f.Automation.DeleteLimit(t.Context(), &automationv1.DeleteLimitRequest{Id: limit.GetId()})
	require.NoError(t, err)
	f.play(4 * time.Hour)
	f.judge(time.Hour)
}

func TestAnotherValveClosingLosesNoPump(t *testing.T) {
	f := watchField(t)
	f.busyWell(2 * time.Hour)
	f.create(opening("box", 9, time.Hour))
	f.create(opening("box", 1, halfHour), dailyAt(6, 10))
	f.create(pumping("box", halfHour), dailyAt(6, 10))
	f.play(5 * time.Hour)
	f.judge(halfHour)
}

// Odd seeds have devices that refuse and keep silent, and manual commands. Even ones are compared with the forecast.
func TestRandomWateringsKeepTheirLimitsTheirValvesAndTheirForecast(t *testing.T) {
	for seed := range uint64(*seeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			f, random := watchField(t), rand.New(rand.NewPCG(seed, 2))
			places, gap := 1+random.IntN(2), 20*random.IntN(3)
			typed := []string{`, "command_type": "PUMP_START"`, ""}[random.IntN(2)]
			f.limit(fmt.Sprintf(`"name": "well", "group_by": "well", "max_active": %d, "min_start_gap": "%ds"%s`, places, gap, typed))

			canal := random.IntN(3) == 0
			if canal {
				f.limit(`"name": "canal", "command_type": "VALVE_OPEN", "max_active": 2`)
			}

			if random.IntN(2) == 0 {
				f.limit(zonesInTurn)
			}

			ids := []string{"a", "b", "c", "d"}
			f.labelled("well=1", ids...)

			f.addWaterings(ids, random)

			forecast := f.forecast(&automationv1.ForecastRequest{Until: timestamppb.New(six.Add(5 * time.Hour))})

			if seed%2 == 1 {
				f.answer = func(*automationv1.Command) string {
					return []string{"fail", "silent", "", "", "", "", ""}[random.IntN(7)]
				}

				for range 4 {
					f.play(17 * time.Minute)
					id := ids[random.IntN(4)]
					f.send([]string{pumping(id, 10*time.Minute), opening(id, 1, 10*time.Minute), fmt.Sprintf(`"device_id": %q, %s`, id, stop)}[random.IntN(3)])
				}
			}

			f.play(20 * time.Hour)

			f.checkRuns(forecast, seed%2 == 0)
			f.checkSpans(places, gap, canal)

			for _, id := range ids {
				if _, closed := f.times(id); seed%2 == 0 && closed > 5*time.Minute {
					t.Errorf("a pump runs against closed valves for %s (places %d gap %d typed %t canal %t)%s", closed, places, gap, typed != "", canal, f.story(id))
				}
			}
		})
	}
}

func TestAPumpAndItsValveOutlastAClockThatIsBrieflyAhead(t *testing.T) {
	f := watchField(t)
	f.busyWell(time.Hour)
	f.create(opening("box", 1, halfHour))
	f.create(pumping("box", halfHour), `"max_lateness": "7200s"`)
	f.play(10 * time.Minute)
	f.Jump(3 * time.Hour)
	f.step(5 * time.Second)
	f.Jump(-3 * time.Hour)
	f.play(4 * time.Hour)
	f.judge(halfHour)
}

func TestAValveWaitsForItsPumpsWindowThoughTheClockIsPutBack(t *testing.T) {
	f := watchField(t)
	f.create(opening("box", 1, halfHour))
	f.create(pumping("box", halfHour), atNight)
	f.play(10 * time.Minute)
	f.Jump(-halfHour)
	f.play(20 * time.Hour)
	f.judge(halfHour)
}

func TestAStopGoesAtOnceToADeviceWhoseStartsWait(t *testing.T) {
	f := watchField(t)
	f.busyWell(time.Hour)
	f.create(opening("box", 1, halfHour))
	f.create(pumping("box", halfHour))
	f.play(10 * time.Minute)
	f.send(`"device_id": "box"`, stop)
	f.starts(0, "box")
	f.play(3 * time.Hour)
	f.judge(0)
}

func TestAPumpIsLostWithAValveThatIsClosedByHand(t *testing.T) {
	f := watchField(t)
	f.busyWell(time.Hour)
	f.create(opening("box", 1, halfHour))
	f.create(pumping("box", halfHour))
	f.play(10 * time.Minute)
	f.send(`"device_id": "box", "command_type": "VALVE_CLOSE", "command_payload": {"valve": 1}`)
	f.play(3 * time.Hour)
	f.judge(0)
}

func TestAPumpUnderNoLimitIsRetriedWhateverItsValveDoes(t *testing.T) {
	f := watchField(t)
	f.create(opening("box", 1, halfHour))
	f.create(pumping("box", halfHour))
	f.refuseOnce("box")
	f.play(2 * time.Hour)
	f.judge(halfHour)
}

func TestALimitedPumpWaitsForAValveThatLosesItsPlace(t *testing.T) {
	f := watchField(t)
	f.limit(oneOnTheCanal)
	f.limit(onePerWell)
	f.labelled("well=1", "box")
	f.create(opening("box", 1, halfHour))
	f.create(pumping("box", halfHour))
	f.create(opening("next", 1, time.Hour), `"schedule_expr": "30 0 6 * * *"`)
	f.refuseOnce("box/1")
	f.play(4 * time.Hour)
	f.judge(0)
}

func TestAPumpWaitsForItsValvesRetry(t *testing.T) {
	f := watchField(t)
	f.limit(onePerWell)
	f.labelled("well=1", "box")
	f.create(opening("box", 1, time.Hour))
	f.create(pumping("box", halfHour))
	f.refuseOnce("box/1")
	f.play(2 * time.Hour)
	f.judge(halfHour)
}

func (f *watchedField) checkRuns(forecast *automationv1.ForecastResponse, answered bool) {
	for _, r := range f.runs(nil) {
		if s := state(r); s == "queued" || s == "sent" {
			f.t.Errorf("a run is left waiting, as %s %v:%s", r.GetWaitReason(), r.GetLimitName(), f.story(r.GetDeviceId()))
		}

		for _, want := range forecast.GetRuns() {
			if answered && want.GetJobId() == r.GetJobId() && (!want.GetStartsAt().AsTime().Equal(r.GetSentAt().AsTime()) || want.GetErrorCode() != r.GetErrorCode()) {
				f.t.Errorf("job %d was forecast as %s, but is %s %s", r.GetJobId(), foreseen(want), state(r), r.GetSentAt().AsTime())
			}
		}
	}
}

func (f *watchedField) checkSpans(places, gap int, canal bool) {
	for i, s := range f.spans {
		pumps, valves := 0, 0

		for _, o := range f.spans[:i+1] {
			if on := o.to.After(s.from); on && o.pump {
				pumps++
			} else if on {
				valves++
			}
		}

		if pumps > places || canal && valves > 2 {
			f.t.Errorf("a limit is exceeded at %s:%s", s.from, f.story(""))
		}

		for _, o := range f.spans[:i] {
			if o.pump && s.pump && s.from.Sub(o.from) < time.Duration(gap)*time.Second {
				f.t.Errorf("two pumps start too close together at %s:%s", s.from, f.story(""))
			}
		}
	}
}

func TestARainHoldStopsAPumpWhoseZonesItEnds(t *testing.T) {
	f := watchField(t)
	f.limit(zonesInTurn)
	f.create(pumping("box", time.Hour))
	f.create(opening("box", 1, halfHour))
	f.create(opening("box", 2, halfHour))
	f.create(pumping("alone", time.Hour))
	f.play(11 * time.Minute)
	f.hold(`"all": true`)
	f.play(2 * time.Hour)
	f.judge(10 * time.Minute)

	pumped, _ := f.times("alone")
	require.Equal(t, time.Hour, pumped)
}

func TestAPumpWhoseStartIsLostHasItsFirstRetry(t *testing.T) {
	f := watchField(t)
	f.limit(onePerWell)
	f.labelled("well=1", "box")
	f.create(opening("box", 1, halfHour))
	f.create(pumping("box", halfHour))
	f.answer = func(c *automationv1.Command) string {
		if nameOf(c) == "box" && c.GetAttempt() == 1 {
			return "silent"
		}

		return ""
	}
	f.lag = 20 * time.Millisecond
	f.play(2 * time.Hour)

	pumped, _ := f.times("box")
	require.Equal(t, halfHour, pumped, f.story(""))
}

// slowly has each answer take a second and a half.
func (f *watchedField) slowly() {
	f.answer = func(*automationv1.Command) string {
		f.Clock.Advance(1500 * time.Millisecond)

		return ""
	}
}

func TestBackToBackWateringsKeepTheirValvesWhenAnswersAreSlow(t *testing.T) {
	for _, limit := range []string{onePerWell, zonesInTurn, `"name": "any", "group_by": "well", "max_active": 1`, "both", "window"} {
		for second := 1; second <= 2; second++ {
			for _, neighbour := range []bool{false, true} {
				t.Run(fmt.Sprint(limit, second, neighbour), func(t *testing.T) {
					f, window := watchField(t), ""

					switch limit {
					case "both":
						f.limit(onePerWell)
						f.limit(zonesInTurn)
					case "window":
						window = atNight
					default:
						f.limit(limit)
					}

					if f.labelled("well=1", "box", "next"); neighbour {
						f.create(pumping("next", time.Hour), dailyAt(6, 30), window)
					}

					f.create(opening("box", 1, time.Hour), window)
					f.create(pumping("box", time.Hour), window)
					f.create(opening("box", second, time.Hour), dailyAt(7, 0), window)
					f.create(pumping("box", time.Hour), dailyAt(7, 0), window)
					f.slowly()
					f.lag = 20 * time.Millisecond
					f.play(22 * time.Hour)
					f.judge(119 * time.Minute)
				})
			}
		}
	}
}

// addWaterings gives each device one or two in a row, each with one or two staggered zones.
func (f *watchedField) addWaterings(ids []string, random *rand.Rand) {
	for _, id := range ids {
		for start, n := 20*random.IntN(2), 1+random.IntN(2); n > 0; n-- {
			zones := 1 + random.IntN(2)
			f.create(pumping(id, time.Duration(zones)*20*time.Minute), dailyAt(6+start/60, start%60))

			for range zones {
				f.create(opening(id, 1+random.IntN(3), 20*time.Minute), dailyAt(6+start/60, start%60))
				start += 20
			}
		}
	}
}
