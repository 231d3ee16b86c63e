package automation

import (
	"cmp"
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

// The bubble's clock moves only when everything in it waits, so these durations are exact.
func TestResultsYieldOnlyWhileTheyCanAffordTo(t *testing.T) {
	const soon = 300 * time.Millisecond

	for name, test := range map[string]struct {
		// All three count from the start of the rush.
		reported, sent, timesOut time.Duration
		meanwhile                func(*rush)
		callTimeout, waits       time.Duration
	}{
		"until the last shard has caught up": {timesOut: time.Minute, waits: soon, meanwhile: func(r *rush) {
			r.note(0, false, time.Now())
			r.note(1, false, time.Now())
		}},
		"while a shard is behind": {
			timesOut: time.Minute, waits: longestYield, meanwhile: func(r *rush) { r.note(0, false, time.Now()) },
		},
		"for half of the caller's time":  {timesOut: time.Minute, callTimeout: 2 * soon, waits: soon},
		"until it is called off":         {timesOut: time.Minute, waits: soon, meanwhile: func(r *rush) { r.callOff(time.Now()) }},
		"until it has lasted too long":   {reported: longestRush - soon, timesOut: time.Minute, waits: soon},
		"not once it has":                {reported: longestRush, timesOut: time.Minute},
		"not for a command from before":  {sent: -time.Second, timesOut: time.Minute},
		"not if a timeout may come soon": {timesOut: longestRush + spareTime - time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r, began := &rush{}, time.Now()
				r.note(0, true, began)
				r.note(1, true, began)

				time.Sleep(test.reported)
				r.note(1, true, time.Now())

				if test.meanwhile != nil {
					time.AfterFunc(soon, func() { test.meanwhile(r) })
				}

				ctx, cancel := context.WithTimeout(t.Context(), cmp.Or(test.callTimeout, time.Hour))
				defer cancel()

				r.yield(ctx, began.Add(test.sent), began.Add(test.timesOut), time.Now())
				require.Equal(t, test.waits, time.Since(began)-test.reported)
			})
		})
	}
}

func TestNoRushBeginsUntilAnUrgentAttemptHasTimedOut(t *testing.T) {
	r, now := &rush{}, time.Now()
	r.callOff(now.Add(time.Second))
	r.callOff(now)

	r.note(0, true, now)
	require.Nil(t, r.over)

	r.note(0, false, now)
	r.note(0, true, now.Add(time.Second))
	require.NotNil(t, r.over)
}
