package dispatch

import (
	"cmp"
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

// The bubble's clock moves only when everything in it waits, so these durations are exact.
func TestResultsWaitOnlyWhileTheyCanAffordTo(t *testing.T) {
	const soon = 300 * time.Millisecond

	for name, test := range map[string]struct {
		// All three count from the start of the burst.
		reported, sent, timesOut time.Duration
		meanwhile                func(*burstGate)
		callTimeout, waits       time.Duration
	}{
		"until the last shard has caught up": {timesOut: time.Minute, waits: soon, meanwhile: func(gate *burstGate) {
			gate.setBehind(0, false, time.Now())
			gate.setBehind(1, false, time.Now())
		}},
		"while a shard is behind": {
			timesOut: time.Minute, waits: maxResultWait, meanwhile: func(gate *burstGate) { gate.setBehind(0, false, time.Now()) },
		},
		"for half of the caller's time":  {timesOut: time.Minute, callTimeout: 2 * soon, waits: soon},
		"until it is suspended":          {timesOut: time.Minute, waits: soon, meanwhile: func(gate *burstGate) { gate.suspend(time.Now()) }},
		"until it has lasted too long":   {reported: maxBurst - soon, timesOut: time.Minute, waits: soon},
		"not once it has":                {reported: maxBurst, timesOut: time.Minute},
		"not for a command from before":  {sent: -time.Second, timesOut: time.Minute},
		"not if a timeout may come soon": {timesOut: maxBurst + ackMargin - time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				gate, began := &burstGate{}, time.Now()
				gate.setBehind(0, true, began)
				gate.setBehind(1, true, began)

				time.Sleep(test.reported)
				gate.setBehind(1, true, time.Now())

				if test.meanwhile != nil {
					time.AfterFunc(soon, func() { test.meanwhile(gate) })
				}

				ctx, cancel := context.WithTimeout(t.Context(), cmp.Or(test.callTimeout, time.Hour))
				defer cancel()

				gate.wait(ctx, began.Add(test.sent), began.Add(test.timesOut), time.Now())
				require.Equal(t, test.waits, time.Since(began)-test.reported)
			})
		})
	}
}

func TestNoResultIsDeferredUntilAnUrgentAttemptHasTimedOut(t *testing.T) {
	gate, now := &burstGate{}, time.Now()
	gate.suspend(now.Add(time.Second))
	gate.suspend(now)

	gate.setBehind(0, true, now)
	require.Nil(t, gate.released)

	gate.setBehind(0, false, now)
	gate.setBehind(0, true, now.Add(time.Second))
	require.NotNil(t, gate.released)
}
