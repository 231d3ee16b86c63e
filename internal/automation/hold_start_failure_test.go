package automation_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/automation/store"
)

func TestWhileAHoldCannotBeStartedPumpsAreStoppedAndNothingCoveredIsSent(t *testing.T) {
	f := newFixture(t)
	job := f.create()
	f.hold(`"all": true, ` + period(time.Minute, day))
	f.fail(f.one(time.Minute))

	require.NoError(t, f.exec(`ALTER TABLE automation_hold_batches ADD CONSTRAINT broken CHECK (false)`))
	f.Clock.Advance(time.Minute)

	pass := func() {
		for _, shard := range store.AllShards() {
			_, err := f.Replica.Automation.Dispatch(t.Context(), shard)
			require.ErrorContains(t, err, "start the holds")
		}
	}

	pass()
	require.EqualValues(t, 1, f.runs(job)[0].GetAttempt())

	safe := f.send(stop, `"device_id": "other"`)

	pass()
	f.requireState(safe.GetId(), "sent")

	require.NoError(t, f.exec(`ALTER TABLE automation_hold_batches DROP CONSTRAINT broken`))
	f.Dispatch()
	f.requireStates(job, "ON_HOLD")
}
