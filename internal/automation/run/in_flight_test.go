package run_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/automation/run"
)

func TestADeviceGetsOneCommandAtATime(t *testing.T) {
	for name, test := range map[string]struct {
		first *run.Run
		after time.Duration
		free  bool
	}{
		"in flight":               {first: queued(inFlight)},
		"just before its timeout": {first: queued(inFlight), after: 10*time.Second - time.Microsecond},
		"cancelled in flight":     {first: queued(inFlight, cancelled)},
		"timed out":               {first: queued(inFlight), after: 10 * time.Second, free: true},
		"answered":                {first: queued(awaitingRetry), free: true},
	} {
		t.Run(name, func(t *testing.T) {
			second, now := queued(), six.Add(test.after)
			device := deviceWith(test.first, second)

			device.EndOverdue(builtIn(), now)
			sendNext(device, now)
			require.Equal(t, test.free, second.InFlight())
		})
	}
}

func TestWhichAttemptsAreStillWanted(t *testing.T) {
	lateSuccess := func(r *run.Run) { take(r, success(1), six) }

	for name, test := range map[string]struct {
		run    *run.Run
		after  time.Duration
		wanted bool
	}{
		"in flight":               {run: queued(inFlight), wanted: true},
		"at its timeout":          {run: queued(inFlight), after: 10 * time.Second},
		"cancelled":               {run: queued(inFlight, cancelled)},
		"a retry":                 {run: queued(timedOut, retried), wanted: true},
		"a retry after a success": {run: queued(timedOut, retried, lateSuccess)},
	} {
		t.Run(name, func(t *testing.T) {
			require.Equal(t, test.wanted, test.run.StillWanted(six.Add(test.after)))
		})
	}
}
