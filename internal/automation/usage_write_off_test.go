package automation_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestWhatIsWrittenOffUnsentIsUnconfirmedUsage(t *testing.T) {
	f := newFixture(t)
	f.create(`"device_id": "due"`, pumpAnHour)
	f.send(pumpAnHour)
	f.Clock.Advance(2 * time.Hour)

	_, err := f.Replica.Automation.WriteOffRuns(t.Context())
	require.NoError(t, err)

	_, err = f.Replica.Automation.WriteOffOccurrences(t.Context())
	require.NoError(t, err)

	f.requireUsage("due PUMP_START 0m 60m? x1", "pump PUMP_START 0m 60m? x1")
}
