package automation_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/list"
)

func (f *fixture) forecast(request *automationv1.ForecastRequest) *automationv1.ForecastResponse {
	f.t.Helper()

	response, err := f.Automation.Forecast(f.t.Context(), request)
	require.NoError(f.t, err)

	return response
}

// foreseen is a run of a forecast in a line.
func foreseen(r *automationv1.ForecastRun) string {
	text := fmt.Sprint(r.GetDeviceId(), " ", r.GetOutcome().String()[len("FORECAST_OUTCOME_"):])
	if r.GetStartsAt() != nil {
		text += r.GetStartsAt().AsTime().Format(" 15:04") + r.GetEndsAt().AsTime().Format("-15:04")
	}

	return strings.Join(strings.Fields(text+" "+r.GetLimitName()+" "+r.GetErrorCode()), " ")
}

// playUntil has the engine do everything at its exact time, with devices that answer at once.
func (f *fixture) playUntil(end time.Time) {
	f.t.Helper()

	for f.answerAll(0); f.Clock.Now().Before(end); {
		next := end

		for shard := range int16(4) {
			at, err := f.Replica.Automation.Dispatch(f.t.Context(), shard)
			require.NoError(f.t, err)

			if !at.IsZero() && at.Before(next) {
				next = at
			}
		}

		f.answerAll(next.Sub(f.Clock.Now()))
	}
}

// randomPlan sets up a small co-operative that is short of places.
func (f *fixture) randomPlan(random *rand.Rand) {
	f.t.Helper()

	for _, fields := range []string{
		fmt.Sprintf(`%s, "max_active": %d`, perWell, 1+random.IntN(2)),
		fmt.Sprintf(`"name": "feeder", "group_by": "feeder", "max_active": %d, "min_start_gap": "%ds"`, 2+random.IntN(2), 30*random.IntN(3)),
		zonesInTurn,
	} {
		if random.IntN(4) > 0 {
			f.limit(fields)
		}
	}

	minutes := func(most int) time.Duration { return time.Duration(1+random.IntN(most/10)) * 10 * time.Minute }
	at := func() string {
		return fmt.Sprintf(`"schedule_expr": "%d %s * * *"`, 30*random.IntN(2), []string{"6", "7", "6,9", "6,8,10"}[random.IntN(4)])
	}

	for i := range 7 {
		id := fmt.Sprint("p", i)
		f.labelled(fmt.Sprintf("well=%d feeder=%d", random.IntN(2), random.IntN(2)), id)

		extra := []string{"", "", `"priority": 50`, `"max_lateness": "3600s"`, `"window": {"start": "06:30", "end": "09:30"}`}[random.IntN(5)]
		start := at()
		f.create(pumping(id, minutes(90)), start, extra)

		for valve := range random.IntN(3) {
			f.create(opening(id, valve+1, minutes(90)), []string{start, start, at()}[random.IntN(3)])
		}

		if random.IntN(4) == 0 {
			f.create(fmt.Sprintf(`"device_id": %q`, id), stop, at())
		}
	}

	_, err := f.Automation.CreateHold(f.t.Context(), &automationv1.CreateHoldRequest{Hold: parse(f.t, &automationv1.Hold{}, fmt.Sprintf(
		`"device_ids": ["p1", "p2"], "reason": "canal", "stop": %t, "starts_at": "2027-03-01T08:10:00Z", "until": "2027-03-01T09:10:00Z"`, random.IntN(2) == 0))})
	require.NoError(f.t, err)

	_, err = f.Automation.CreateAdjustment(f.t.Context(), &automationv1.CreateAdjustmentRequest{Adjustment: parse(f.t, &automationv1.Adjustment{},
		`"name": "cool", "percent": 70, "device_ids": ["p0", "p3"], "starts_at": "2027-03-01T07:00:00Z"`)})
	require.NoError(f.t, err)
}

func TestTheEngineDoesWhatTheForecastSaid(t *testing.T) {
	t.Parallel()

	for seed := range uint64(*seeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			f, random := newFixture(t), rand.New(rand.NewPCG(seed, 18))
			f.randomPlan(random)

			// Half of them begin with pumps on and runs waiting.
			f.playUntil(f.Clock.Now().Add(time.Duration(seed%2) * 75 * time.Minute))

			line := func(job int64, due, sent *timestamppb.Timestamp, seconds float64, code string) string {
				return fmt.Sprint("job ", job, due.AsTime().Format(" due 15:04"), sent.AsTime().Format(" sent 15:04:05 "), seconds, " ", code)
			}

			until, ended := six.Add(5*time.Hour), map[int64]bool{}
			for _, r := range f.runs(nil) {
				ended[r.GetId()] = r.GetStatus() != queued
			}

			before := f.events()
			forecast := f.forecast(&automationv1.ForecastRequest{Until: timestamppb.New(until)})
			require.Len(t, f.events(), len(before))

			want := list.Map(forecast.GetRuns(), func(r *automationv1.ForecastRun) string {
				return line(r.GetJobId(), r.GetScheduledAt(), r.GetStartsAt(), r.GetCommandPayload().GetFields()["duration_sec"].GetNumberValue(), r.GetErrorCode())
			})

			f.playUntil(six.Add(23 * time.Hour))

			var got []string

			for _, r := range f.runs(nil) {
				if seconds := r.GetCommandPayload().GetFields()["duration_sec"]; seconds != nil && !ended[r.GetId()] && r.GetScheduledAt().AsTime().Before(until) {
					got = append(got, line(r.GetJobId(), r.GetScheduledAt(), r.GetSentAt(), seconds.GetNumberValue(), r.GetErrorCode()))
				}
			}

			// A run that waits for tomorrow's window has yet to be sent.
			tomorrow := func(r *automationv1.ForecastRun) bool { return r.GetEndsAt().AsTime().After(six.Add(23 * time.Hour)) }
			for i, r := range forecast.GetRuns() {
				if tomorrow(r) {
					want[i] = line(r.GetJobId(), r.GetScheduledAt(), nil, r.GetCommandPayload().GetFields()["duration_sec"].GetNumberValue(), "")
				}
			}

			require.NotEmpty(t, got)
			require.Equal(t, slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got)))
		})
	}
}

func TestAForecastSaysWhatEachWateringWaitsForAndWhichAreLost(t *testing.T) {
	f := newFixture(t)
	f.limit(onePerWell)
	jobs := f.well("a", "b", "c", "d")
	f.change(jobs[2], `"max_lateness": "600s"`)
	f.create(`"device_id": "d"`, stop, `"schedule_expr": "15 7 * * *"`)
	f.labelled("well=2", "other")
	f.create(pumping("other", halfHour))

	forecast := f.forecast(&automationv1.ForecastRequest{Labels: map[string]string{"well": "1"}, Until: timestamppb.New(six.Add(time.Hour))})
	require.Equal(t, []string{"a ON_TIME 06:00-06:30", "b DELAYED 06:30-07:00 well", "c LOST well EXPIRED", "d DELAYED 07:00-07:15 well"},
		list.Map(forecast.GetRuns(), foreseen))
	require.Equal(t, []string{"c", "d"}, list.Map(forecast.GetSummary().GetMisfits(), (*automationv1.ForecastRun).GetDeviceId))
	require.Equal(t, "well", forecast.GetGroupBy())
	require.Equal(t, "1", forecast.GetRuns()[0].GetGroup())

	week := f.forecast(&automationv1.ForecastRequest{DeviceId: "b", MaxRuns: 2})
	require.Equal(t, []string{"b DELAYED 06:30-07:00 well", "b DELAYED 07:00-07:30 well"}, list.Map(week.GetRuns(), foreseen), "c was lost, and goes first the next day")
	require.True(t, week.GetTruncated())
	require.EqualValues(t, 7, week.GetSummary().GetDelayedCount()+week.GetSummary().GetOnTimeCount())
}

func TestAForecastTriesOutJobsWithoutSavingThem(t *testing.T) {
	f := newFixture(t)
	f.limit(onePerWell)
	saved := f.change(f.well("a")[0], `"max_lateness": "600s"`)
	f.labelled("well=1", "new")
	f.create(pumping("elsewhere", halfHour))

	request := &automationv1.ForecastRequest{Until: timestamppb.New(six.Add(time.Hour)), Jobs: []*automationv1.Job{jobWith(t, pumping("new", halfHour), `"priority": 1`)}}
	forecast := f.forecast(request)
	require.Equal(t, []string{"a LOST well EXPIRED", "new ON_TIME 06:00-06:30"}, list.Map(forecast.GetRuns(), foreseen))
	require.True(t, forecast.GetRuns()[1].GetDraft())
	require.Zero(t, forecast.GetRuns()[1].GetJobId())

	saved.MaxLateness = nil
	request.Jobs = append(request.Jobs, saved)
	require.Empty(t, f.forecast(request).GetSummary().GetMisfits())

	f.starts(time.Minute, "a", "elsewhere")
}

func TestAnImportsDryRunSaysThatItsPlanDoesNotFit(t *testing.T) {
	f := newFixture(t)
	f.limit(onePerWell)
	f.change(f.well("a")[0], `"max_lateness": "600s"`)
	f.labelled("well=1", "new")

	stream, err := f.Automation.ImportJobs(t.Context(), &automationv1.ImportJobsRequest{ValidateOnly: true, Upload: &apiv1.Upload{Content: []byte(
		"device_id,name,schedule_type,schedule_expr,priority,command_type,command_payload\n" +
			`new,first,cron,0 6 * JUN *,1,PUMP_START,"{""duration_sec"": 1800}"`)}})
	require.NoError(t, err)

	var summary *automationv1.ImportSummary

	for summary == nil {
		message, err := stream.Receive()
		require.NoError(t, err)

		summary = message.GetSummary()
	}

	require.EqualValues(t, 7, summary.GetForecast().GetLostCount())
	require.Equal(t, "a LOST well EXPIRED", foreseen(summary.GetForecast().GetMisfits()[0]))
}

func TestAForecastThatIsTooLargeIsRefused(t *testing.T) {
	f := newFixture(t)

	_, err := f.Automation.Forecast(t.Context(), &automationv1.ForecastRequest{Until: timestamppb.New(six.Add(400 * day))})
	requireAPIError(t, err, connect.CodeInvalidArgument, "until")

	f.create(`"schedule_expr": "* * * * * *"`)

	_, err = f.Automation.Forecast(t.Context(), &automationv1.ForecastRequest{})
	requireAPIError(t, err, connect.CodeInvalidArgument, "until")
}

func TestAForecastCountsTheGapOfAStartInFlightFromItsAnswer(t *testing.T) {
	f := newFixture(t)
	f.limit(perWell + `, "min_start_gap": "10s"`)
	f.labelled("well=1", "a", "b")
	f.create(pumping("a", halfHour), `"ack_timeout": "600s"`)
	f.create(pumping("b", halfHour))
	f.one(time.Minute)
	require.Equal(t, six.Add(10*time.Second).UTC(), f.forecast(&automationv1.ForecastRequest{DeviceId: "b"}).GetRuns()[0].GetStartsAt().AsTime())
}

func TestAForecastKnowsWhatStillWaitsAfterALimitIsDeleted(t *testing.T) {
	f := newFixture(t)
	limit := f.limit(onePerWell)
	f.labelled("well=1", "a", "twice")
	f.create(pumping("a", time.Hour))
	f.create(pumping("twice", time.Hour))
	f.create(pumping("twice", halfHour), `"schedule_expr": "30 7 * * *"`)
	f.starts(time.Minute, "a")
	f.starts(time.Hour, "twice")
	f.starts(halfHour)

	_, err := f.Automation.DeleteLimit(t.Context(), &automationv1.DeleteLimitRequest{Id: limit.GetId()})
	require.NoError(t, err)
	f.starts(0)
	require.Equal(t, "twice DELAYED 08:00-08:30", foreseen(f.forecast(&automationv1.ForecastRequest{}).GetRuns()[0]))
}

func TestAForecastWarnsOfAPumpAgainstClosedValvesAndOfNoTimeToSpare(t *testing.T) {
	f := newFixture(t)
	f.limit(onePerWell)
	f.labelled("well=1", "first", "tight")

	for _, id := range []string{"first", "tight"} {
		f.create(pumping(id, halfHour), untilSeven)
	}

	for _, id := range []string{"gaps", "whole"} {
		f.create(pumping(id, 2*time.Hour))
		f.create(opening(id, 1, time.Hour))
		f.create(opening(id, 2, time.Hour), `"schedule_expr": "0 7 * * *"`)
	}

	_, err := f.Automation.CreateAdjustment(t.Context(), parse(t, &automationv1.CreateAdjustmentRequest{}, `"adjustment": {"name": "cool", "percent": 70, "device_ids": ["gaps"]}`))
	require.NoError(t, err)

	summary := f.forecast(&automationv1.ForecastRequest{Until: timestamppb.New(six.Add(time.Minute))}).GetSummary()
	require.EqualValues(t, 2, summary.GetMisfitCount())
	require.Equal(t, "gaps", summary.GetMisfits()[0].GetDeviceId())
	require.Equal(t, 18*time.Minute, summary.GetMisfits()[0].GetClosedValves().AsDuration())
	require.True(t, summary.GetMisfits()[1].GetTight())
}
