package automation_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/dakiktest"
	"github.com/dakik-dev/dakik/internal/list"
)

const (
	pumpAnHour = `"command_type": "PUMP_START", "command_payload": {"duration_sec": 3600}`
	triedOnce  = `"retry": {"delays": []}`
	lampOn     = `"command_type": "LAMP_ON", "command_payload": {}`
	lampOff    = `"command_type": "LAMP_OFF", "command_payload": {}`
)

// putLamp adds an activity without a duration.
func (f *fixture) putLamp() {
	f.t.Helper()

	const head = `syntax = "proto3"; import "dakik/command/v1/options.proto"; message Lamp { option (dakik.command.v1.command_type) = `

	require.NoError(f.t, f.put(head+`{name: "LAMP_OFF" safe: true}; }`))
	require.NoError(f.t, f.put(head+`{name: "LAMP_ON" activity: {ended_by: "LAMP_OFF"}}; }`))
}

func usageText(u *automationv1.Usage) string {
	text := fmt.Sprintf("%s%s %s %gm", u.GetDeviceId(), u.GetGroup(), u.GetCommandType(), math.Round(u.GetHours()*60e6)/1e6)
	if u.GetUnconfirmedHours() != 0 {
		text += fmt.Sprintf(" %gm?", math.Round(u.GetUnconfirmedHours()*60e6)/1e6)
	}

	text += fmt.Sprint(" x", u.GetRunCount())
	if len(u.GetOutputs()) > 0 {
		text += " " + strings.TrimPrefix(fmt.Sprint(u.GetOutputs()), "map")
	}

	return strings.TrimSpace(text)
}

func (f *fixture) usageOf(request *automationv1.GetUsageRequest) *automationv1.GetUsageResponse {
	f.t.Helper()

	if request.GetFrom() == nil {
		request.From = timestamppb.New(dakiktest.Epoch.Add(-day))
	}

	response, err := f.Automation.GetUsage(f.t.Context(), request)
	require.NoError(f.t, err)

	return response
}

func (f *fixture) requireUsage(want ...string) {
	f.t.Helper()
	require.ElementsMatch(f.t, want, list.Map(f.usageOf(&automationv1.GetUsageRequest{}).GetUsages(), usageText))
}

func (f *fixture) usageBetween(from, until time.Duration) []*automationv1.Usage {
	f.t.Helper()

	return f.usageOf(&automationv1.GetUsageRequest{
		From: timestamppb.New(dakiktest.Epoch.Add(from)), Until: timestamppb.New(dakiktest.Epoch.Add(until)),
	}).GetUsages()
}

func (f *fixture) sendNow(fields ...string) *automationv1.Command {
	f.t.Helper()
	f.send(fields...)

	return f.one(0)
}

func (f *fixture) ackWith(command *automationv1.Command, output string) automationv1.ResultEffect {
	f.t.Helper()

	return f.reportOutput(command, nil, parse(f.t, &structpb.Struct{}, output))
}

func (f *fixture) failWith(command *automationv1.Command, output string) automationv1.ResultEffect {
	f.t.Helper()

	return f.reportOutput(command, &automationv1.CommandError{Code: "DRY_RUN"}, parse(f.t, &structpb.Struct{}, output))
}

func (f *fixture) reportOutput(command *automationv1.Command, failure *automationv1.CommandError, output *structpb.Struct) automationv1.ResultEffect {
	f.t.Helper()

	// The same result twice in one call is a repeat like any other.
	result := &automationv1.Result{RunId: command.GetRunId(), Attempt: command.GetAttempt(), Error: failure, Output: output}

	response, err := f.Gateway.ReportResults(f.t.Context(), &automationv1.ReportResultsRequest{Results: []*automationv1.Result{result, result}})
	require.NoError(f.t, err)
	require.Equal(f.t, automationv1.ResultEffect_RESULT_EFFECT_REPEATED, response.GetEffects()[1])

	return response.GetEffects()[0]
}

func TestUsageIsWhatHappenedInTheField(t *testing.T) {
	t.Parallel()

	valve := func(command string, number int) string {
		return fmt.Sprintf(`"command_type": "VALVE_%s", "command_payload": {"valve": %d%s}`,
			command, number, map[string]string{"OPEN": `, "duration_sec": 3600`}[command])
	}

	for name, test := range map[string]struct {
		happen func(*fixture)
		want   []string
	}{
		"it runs out": {func(f *fixture) { f.ack(f.sendNow(pumpAnHour)) }, []string{"pump PUMP_START 60m x1"}},
		"it is stopped early, and again": {func(f *fixture) {
			f.ack(f.sendNow(pumpAnHour))
			f.none(20 * time.Minute)
			f.ack(f.sendNow(stop))
			f.none(5 * time.Minute)
			f.ack(f.sendNow(stop))
		}, []string{"pump PUMP_START 20m x1"}},
		"a refused stop ends nothing": {func(f *fixture) {
			f.ack(f.sendNow(pumpAnHour))
			f.fail(f.sendNow(stop, triedOnce))
		}, []string{"pump PUMP_START 60m x1"}},
		"starts overlap": {func(f *fixture) {
			f.ack(f.sendNow(pumpAnHour))
			f.none(30 * time.Minute)
			f.ack(f.sendNow(pumpAnHour))
		}, []string{"pump PUMP_START 90m x2"}},
		"valves count apart": {func(f *fixture) {
			f.ack(f.sendNow(valve("OPEN", 1)))
			f.ack(f.sendNow(valve("OPEN", 2)))
			f.none(10 * time.Minute)
			f.ackWith(f.sendNow(valve("CLOSE", 2)), `"litres": 5`)
		}, []string{"pump VALVE_OPEN 70m x2 [litres:5]"}},
		"it is refused": {func(f *fixture) { f.fail(f.sendNow(pumpAnHour, triedOnce)) }, nil},
		"it is refused late": {func(f *fixture) {
			command := f.sendNow(pumpAnHour, triedOnce)
			f.none(2 * time.Minute)
			f.fail(command)
		}, nil},
		"it is unanswered": {func(f *fixture) { f.sendNow(pumpAnHour, triedOnce) }, []string{"pump PUMP_START 0m 60m? x1"}},
		"it is unanswered while it is on": {func(f *fixture) {
			f.ack(f.sendNow(pumpAnHour))
			f.none(45 * time.Minute)
			f.sendNow(pumpAnHour, triedOnce)
		}, []string{"pump PUMP_START 60m 45m? x2"}},
		"both attempts succeed": {func(f *fixture) {
			first := f.sendNow(pumpAnHour)
			f.none(time.Minute)
			f.ackWith(f.one(time.Minute), `"litres": 7`)
			f.ackWith(first, `"litres": 7`)
		}, []string{"pump PUMP_START 60m x1 [litres:7]"}},
		"it succeeds late, after its stop": {func(f *fixture) {
			command := f.sendNow(pumpAnHour, triedOnce)
			f.none(10 * time.Minute)
			f.ack(f.sendNow(stop))
			f.none(10 * time.Minute)
			f.ack(command)
			f.ackWith(command, `"litres": 9`)
		}, []string{"pump PUMP_START 10m 60m? x1 [litres:9]"}},
		"it succeeds after its stop, and is stopped again": {func(f *fixture) {
			f.putLamp()

			command := f.sendNow(lampOn, triedOnce)
			f.none(10 * time.Minute)
			f.ack(f.sendNow(lampOff))
			f.ack(command)
			f.none(2 * time.Hour)
			f.ack(f.sendNow(lampOff))
			f.ackWith(command, `"kwh": 1`)
		}, []string{"pump LAMP_ON 10m 120m? x1 [kwh:1]"}},
		"it succeeds late, before its stop": {func(f *fixture) {
			command := f.sendNow(pumpAnHour, triedOnce)
			f.none(10 * time.Minute)
			f.ack(command)
			f.ack(f.sendNow(stop))
		}, []string{"pump PUMP_START 10m x1"}},
		"it succeeds after a stop that came when it had run out": {func(f *fixture) {
			command := f.sendNow(pumpAnHour, triedOnce)
			f.none(2 * time.Hour)
			f.ack(f.sendNow(stop))
			f.ack(command)
		}, []string{"pump PUMP_START 60m x1"}},
		"a late stop ends nothing newer": {func(f *fixture) {
			f.ack(f.sendNow(pumpAnHour))
			f.none(10 * time.Minute)

			stopping := f.sendNow(stop, triedOnce)
			f.none(10 * time.Minute)
			f.ack(f.sendNow(pumpAnHour))
			f.ack(stopping)
		}, []string{"pump PUMP_START 70m x2"}},
		"it has no duration": {func(f *fixture) {
			f.putLamp()
			f.ack(f.sendNow(lampOn))
			f.none(3 * day)
			f.ack(f.sendNow(lampOff))
		}, []string{"pump LAMP_ON 4320m x1"}},
		"it is still on": {func(f *fixture) {
			f.putLamp()
			f.ack(f.sendNow(lampOn))
		}, []string{"pump LAMP_ON 300m x1"}},
		"the litres come with a repeat": {func(f *fixture) {
			command := f.sendNow(pumpAnHour)
			f.ackWith(command, `"litres": 0, "kwh": 2, "meter": "A7"`)
			f.none(time.Hour)
			require.Equal(f.t, automationv1.ResultEffect_RESULT_EFFECT_NOTED, f.ackWith(command, `"litres": 1200`))
			f.ack(command)
			require.Len(f.t, f.endings(command.GetRunId()), 1)
		}, []string{"pump PUMP_START 60m x1 [kwh:2 litres:1200]"}},
		"each refused attempt adds its litres": {func(f *fixture) {
			f.failWith(f.sendNow(pumpAnHour), `"litres": 3`)
			f.requireUsage("pump PUMP_START 0m x0 [litres:3]")
			f.failWith(f.one(time.Minute), `"litres": 50`)
			f.ackWith(f.one(5*time.Minute), `"litres": 900`)
		}, []string{"pump PUMP_START 60m x1 [litres:953]"}},
		"it trips after its acknowledgement": {func(f *fixture) {
			command := f.sendNow(pumpAnHour)
			f.ackWith(command, `"litres": 0`)
			require.Equal(f.t, automationv1.ResultEffect_RESULT_EFFECT_NOTED, f.failWith(command, `"litres": 300`))
			f.requireState(command.GetRunId(), "acked")
		}, []string{"pump PUMP_START 60m x1 [litres:300]"}},
		"a refusal is repeated after the same attempt's success": {func(f *fixture) {
			command := f.sendNow(pumpAnHour, triedOnce)
			f.failWith(command, `"litres": 3, "kwh": 1`)
			f.ackWith(command, `"litres": 900`)
			f.failWith(command, `"litres": 3, "kwh": 1`)
		}, []string{"pump PUMP_START 60m x1 [kwh:1 litres:900]"}},
		"a refused stop tells of the same litres as its retry": {func(f *fixture) {
			f.ack(f.sendNow(pumpAnHour))
			f.failWith(f.sendNow(stop), `"litres": 10`)
			f.ackWith(f.one(time.Minute), `"litres": 25`)
		}, []string{"pump PUMP_START 1m x1 [litres:25]"}},
		"a command without an activity": {func(f *fixture) {
			f.ack(f.sendNow(restart))
			f.ackWith(f.sendNow(restart), `"seconds": 0.1`)
			f.ackWith(f.sendNow(restart), `"seconds": 0.2`)
		}, []string{"pump RESTART 0m x2 [seconds:0.3]"}},
		"it is written off in flight": {func(f *fixture) {
			f.sendNow(pumpAnHour)

			_, err := f.Replica.Automation.WriteOffRuns(f.t.Context())
			require.NoError(f.t, err)
		}, []string{"pump PUMP_START 0m 60m? x1"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			test.happen(f)
			f.none(5 * time.Hour)
			f.requireUsage(test.want...)
		})
	}
}

func TestAPeriodHasItsPartOfTheHoursAndTheOutputsOfWhatBeganInIt(t *testing.T) {
	f := newFixture(t)
	f.ack(f.sendNow(pumpAnHour))
	f.requireUsage("pump PUMP_START 0m x1")
	f.none(40 * time.Minute)

	stopping := f.sendNow(stop)
	f.ack(stopping)
	f.none(time.Minute)
	f.ackWith(stopping, `"litres": 800`)

	require.Empty(t, f.usageBetween(-time.Hour, 0))
	require.Equal(t, []string{"pump PUMP_START 15m x1 [litres:800]"}, list.Map(f.usageBetween(0, 15*time.Minute), usageText))
	require.Equal(t, []string{"pump PUMP_START 25m x0"}, list.Map(f.usageBetween(15*time.Minute, day), usageText))
	require.Empty(t, f.usageBetween(40*time.Minute, day))
	require.Empty(t, f.usageBetween(day, 2*day))

	_, err := f.Automation.GetUsage(t.Context(), &automationv1.GetUsageRequest{From: timestamppb.New(six), Until: timestamppb.New(dakiktest.Epoch)})
	requireAPIError(t, err, connect.CodeInvalidArgument, "until")
}

func TestUsageEqualsASimulatedPump(t *testing.T) {
	f, random := newFixture(t), rand.New(rand.NewPCG(18, 1))

	var on []bool

	for left := 0; len(on) < 600; {
		if minutes := 1 + random.IntN(40); random.IntN(3) > 0 {
			command := f.sendNow(triedOnce, fmt.Sprintf(`"command_type": "PUMP_START", "command_payload": {"duration_sec": %d}`, 60*minutes))

			if random.IntN(4) == 0 {
				f.fail(command)
			} else {
				f.ack(command)

				left = max(left, minutes)
			}
		} else {
			f.ack(f.sendNow(stop))

			left = 0
		}

		wait := random.IntN(25)
		for range wait {
			on, left = append(on, left > 0), max(0, left-1)
		}

		f.none(time.Duration(wait) * time.Minute)
	}

	for range 40 {
		from := random.IntN(len(on))
		until := from + random.IntN(len(on)-from+1)

		var hours float64
		for _, u := range f.usageBetween(time.Duration(from)*time.Minute, time.Duration(until)*time.Minute) {
			hours += u.GetHours()
		}

		require.InDelta(t, len(list.Filter(on[from:until], func(is bool) bool { return is })), hours*60, 1e-6, "minutes %d to %d", from, until)
	}
}

func TestAnOutputNeverCostsItsResult(t *testing.T) {
	f := newFixture(t)

	output := parse(t, &structpb.Struct{}, `"litres": 12, "nul\u0000": 1, "text": "\u0000", "huge": 1e300, "nested": {"litres": 1},
		"deep": `+strings.Repeat("[", 40)+strings.Repeat("]", 40)+`, "a log": "`+strings.Repeat("x", 4090)+`"`)
	output.Fields["nan"], output.Fields["inf"] = structpb.NewNumberValue(math.NaN()), structpb.NewNumberValue(math.Inf(1))

	command := f.sendNow(pumpAnHour)
	f.reportOutput(command, nil, output)
	f.requireState(command.GetRunId(), "acked")
	f.requireUsage("pump PUMP_START 0m x1 [litres:12]")
}

func TestUsageIsGroupedPagedAndScoped(t *testing.T) {
	f := newFixture(t)

	// They are more than one statement sums.
	createMany(t, f.Server, 1100, func(i int) *automationv1.Job { return jobWith(t, fmt.Sprintf(`"device_id": "d%04d"`, i), pumpAnHour) })
	require.NoError(t, f.exec(`UPDATE automation_devices SET labels = jsonb_build_object('well', 'w' || right(id, 4)::int % 2) WHERE id >= 'd0100'`))

	results := list.Map(f.advance(time.Minute), func(c *automationv1.Command) *automationv1.Result {
		return &automationv1.Result{RunId: c.GetRunId(), Attempt: 1, Output: parse(t, &structpb.Struct{}, `"m3": 0.1`)}
	})

	for _, some := range [][]*automationv1.Result{results[:1000], results[1000:]} {
		_, err := f.Gateway.ReportResults(t.Context(), &automationv1.ReportResultsRequest{Results: some})
		require.NoError(t, err)
	}

	f.none(time.Minute)

	all := func(fields string) (usages, totals []string) {
		for request := parse(t, &automationv1.GetUsageRequest{}, fields); ; {
			response := f.usageOf(request)
			usages, totals = append(usages, list.Map(response.GetUsages(), usageText)...), list.Map(response.GetTotals(), usageText)

			if request.PageToken = response.GetNextPageToken(); request.GetPageToken() == "" {
				return usages, totals
			}
		}
	}

	wells := []string{"PUMP_START 100m x100 [m3:10]", "w0 PUMP_START 500m x500 [m3:50]", "w1 PUMP_START 500m x500 [m3:50]"}

	for omit, wantTotals := range map[string][]string{"false": {"PUMP_START 1100m x1100 [m3:110]"}, "true": {}} {
		usages, totals := all(`"group_by": "well", "page_size": 1, "omit_totals": ` + omit)
		require.Equal(t, wells, usages)
		require.ElementsMatch(t, wantTotals, totals)

		usages, _ = all(`"page_size": 300, "omit_totals": ` + omit)
		require.Len(t, usages, 1100)
		require.IsIncreasing(t, usages)
	}

	usages, _ := all(`"device_id": "d0101", "labels": {"well": "w1"}, "command_type": "PUMP_START"`)
	require.Equal(t, []string{"d0101 PUMP_START 1m x1 [m3:0.1]"}, usages)

	usages, _ = all(`"command_type": "VALVE_OPEN"`)
	require.Empty(t, usages)

	f.Client = f.Dial(f.NewScopedKey("w1", map[string]string{"well": "w1"}, apiv1.Role_ROLE_VIEWER).GetSecret())

	usages, totals := all(`"group_by": "well"`)
	require.Equal(t, wells[2:], usages)
	require.Equal(t, []string{"PUMP_START 500m x500 [m3:50]"}, totals)

	for _, other := range []string{`"device_id": "d0100"`, `"labels": {"well": "w0"}`} {
		usages, totals = all(other)
		require.Empty(t, append(usages, totals...))
	}
}

func TestUsageOutlivesTheRunsByYears(t *testing.T) {
	f := newFixture(t)
	f.putLamp()
	f.ackWith(f.sendNow(pumpAnHour), `"litres": 1`)
	f.ack(f.sendNow(lampOn))

	f.purgeAfter(4 * year)
	require.Zero(t, f.count("automation_job_runs"))
	require.Equal(t, []string{"pump LAMP_ON 120m x1", "pump PUMP_START 60m x1 [litres:1]"}, list.Map(f.usageBetween(0, 2*time.Hour), usageText))

	f.purgeAfter(2 * year)
	require.Equal(t, []string{"pump LAMP_ON 120m x1"}, list.Map(f.usageBetween(0, 2*time.Hour), usageText))
}

func TestUsageFollowsAClockThatIsPutBack(t *testing.T) {
	forJumps(t, func(f *fixture, by time.Duration) {
		f.putLamp()
		f.ack(f.sendNow(lampOn))
		f.none(10 * time.Minute)

		f.Jump(by)
		f.ack(f.sendNow(lampOff))
		f.ack(f.sendNow(pumpAnHour))
		f.Jump(-by)

		f.none(20 * time.Minute)
		f.ack(f.sendNow(stop))
		f.none(time.Hour)
		f.requireUsage("pump LAMP_ON 10m x1", "pump PUMP_START 20m x1")
	})
}

func TestAStopByAClockThatIsBehindLeavesPastUsageAlone(t *testing.T) {
	f := newFixture(t)
	f.ack(f.sendNow(pumpAnHour))
	f.none(2 * time.Hour)

	f.Jump(-day)
	f.ack(f.sendNow(stop))
	f.Jump(day)
	f.requireUsage("pump PUMP_START 60m x1")
}
