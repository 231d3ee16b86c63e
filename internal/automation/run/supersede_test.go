package run_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/automation/run"
)

func TestWhatASentCommandSupersedes(t *testing.T) {
	stop, closeFirst := withCommand("PUMP_STOP", `{}`), withCommand("VALVE_CLOSE", `{"valve": 1}`)
	earlier := dueAt(-time.Second)

	for name, test := range map[string]struct {
		sent, other *run.Run
		want        string
	}{
		"an older opposite":              {queued(stop, manual), queued(earlier), "SUPERSEDED"},
		"a start, by its scheduled stop": {queued(stop), queued(earlier), "EXPIRED"},
		"a stop, by a scheduled start":   {queued(), queued(earlier, stop), "SUPERSEDED"},
		"a newer opposite":               {queued(stop), queued(dueAt(time.Second)), "queued"},
		"of the same instant":            {queued(stop), queued(), "queued"},
		"of the same instant, tried":     {queued(stop), queued(awaitingRetry), "SUPERSEDED"},
		"one that has ended":             {queued(stop), queued(earlier, cancelled), "CANCELLED"},
		"another type":                   {queued(stop), queued(earlier, withCommand("RESTART", `{}`)), "queued"},
		"the same valve":                 {queued(closeFirst, manual), queued(earlier, withCommand("VALVE_OPEN", `{"valve": 1}`)), "SUPERSEDED"},
		"another valve":                  {queued(closeFirst), queued(earlier, withCommand("VALVE_OPEN", `{"valve": 2}`)), "queued"},
		"by a type that is not known":    {queued(withCommand("GONE", `{}`)), queued(earlier), "queued"},
	} {
		t.Run(name, func(t *testing.T) {
			inFlight(test.sent)
			deviceWith(test.sent, test.other).Supersede(test.sent, builtIn(), six)
			require.Equal(t, test.want, state(test.other))
		})
	}
}

func TestAManualRunIsNewerThanItsDevicesOpenRunsEvenIfTheClockIsBehind(t *testing.T) {
	require.True(t, deviceWith().NewManual(&dueJob().Job, &six, builtIn(), six.Add(-time.Hour)).ScheduledAt.After(six))
}
