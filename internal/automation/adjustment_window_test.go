package automation_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

func TestAnAdjustmentLengthensAWateringOnlyUntilItsWindowCloses(t *testing.T) {
	t.Parallel()

	for window, test := range map[string]struct{ wait, lasts time.Duration }{
		`"start": "06:00", "end": "14:00"`: {0, 8 * time.Hour},
		`"start": "06:00", "end": "13:00"`: {0, 7 * time.Hour},
		`"start": "04:00", "end": "13:30"`: {0, 7*time.Hour + 30*time.Minute},
		`"start": "22:00", "end": "06:00"`: {16 * time.Hour, 8 * time.Hour},
		`"start": "06:00", "end": "20:00"`: {0, 8*time.Hour + 24*time.Minute},
	} {
		t.Run(window, func(t *testing.T) {
			f := newFixture(t)
			f.create(pumping("pump", 7*time.Hour), `"window": {`+window+`}`)
			f.addAdjustment(parse(t, &automationv1.CreateAdjustmentRequest{}, `"adjustment": {"name": "heat", "percent": 120}`))

			command := f.one(time.Minute + test.wait)
			require.InDelta(t, test.lasts.Seconds(), command.GetCommandPayload().GetFields()["duration_sec"].GetNumberValue(), 0)
		})
	}
}
