package automation_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const nightTariff = `"window": {"start": "22:00", "end": "05:00"}`

func TestAHoldThatIsOverWhenTheWindowOpensSparesTheWatering(t *testing.T) {
	t.Parallel()

	morning := period(3*time.Hour, 5*time.Hour)

	for name, test := range map[string]struct{ hold, want string }{
		"a morning's closure":        {morning, "acked"},
		"with a command":             {morning + `, "command_type": "PUMP_STOP"`, "acked"},
		"a planned stop":             {morning + `, "command_type": "PUMP_STOP", "stop": true`, "acked"},
		"from before it falls due":   {period(-time.Second, 5*time.Hour), "acked"},
		"until the opening":          {period(time.Hour, 16*time.Hour), "acked"},
		"until after the opening":    {period(time.Hour, 16*time.Hour+time.Second), "ON_HOLD"},
		"a rainy day":                {period(time.Hour, time.Hour+day), "ON_HOLD"},
		"with no end":                {`"allow_empty": true`, "ON_HOLD"},
		"a stop that is not planned": {`"stop": true, "until": "` + six.Add(time.Hour).Format(time.RFC3339) + `"`, "ON_HOLD"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			job := f.create(nightTariff)
			f.hold(onPump + ", " + test.hold)
			f.none(time.Minute)

			stops := f.answerAll(4 * time.Hour)
			starts := f.answerAll(12 * time.Hour)
			f.requireStates(job, test.want)

			// A device may drop a start that is older than its last stop.
			for _, stop := range stops {
				require.Equal(t, "PUMP_STOP", stop.GetCommandType())
				require.Less(t, stop.GetScheduledAt().AsTime(), starts[0].GetScheduledAt().AsTime())
			}
		})
	}
}

func TestAShortHoldDoesNotHideALongOne(t *testing.T) {
	f := newFixture(t)
	job := f.create(nightTariff)
	f.hold(onPump + ", " + period(-time.Minute, time.Hour))
	long := f.hold(onPump + ", " + period(-time.Minute, day))

	f.none(time.Minute)
	require.Equal(t, long.GetHold().GetId(), f.runs(job)[0].GetHoldId())
}

func TestASparedRunIsHeldIfItsWindowNowOpensWithinTheHold(t *testing.T) {
	f := newFixture(t)
	job := f.create(nightTariff)
	f.hold(onPump + ", " + period(-time.Minute, 5*time.Hour))
	f.none(time.Minute)
	f.requireStates(job, "queued")

	f.change(job, `"window": {"start": "06:00", "end": "12:00"}`, "window")
	f.none(time.Minute)
	f.requireStates(job, "ON_HOLD")
}

func TestAHoldsStopIsNeverDatedBeforeAStartThatMayBeOnItsWay(t *testing.T) {
	f := newFixture(t)
	f.create(nightTariff)
	f.none(time.Minute)
	f.none(time.Hour)

	start := f.sendNow(pumpAnHour)
	f.none(time.Second)
	f.hold(onPump + `, "command_type": "PUMP_STOP", ` + period(time.Hour, 2*time.Hour))
	require.Greater(t, f.one(5*time.Second).GetScheduledAt().AsTime(), start.GetScheduledAt().AsTime())
}
