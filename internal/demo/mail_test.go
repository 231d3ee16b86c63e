package demo

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/schedule"
)

func TestItIsNoonSomewhereAtEveryHour(t *testing.T) {
	for hour := range 24 {
		now := time.Date(2027, time.March, 1, hour, 0, 0, 0, time.FixedZone("India", 19800))

		zone, err := schedule.LoadZone(zoneAtNoon(now))
		require.NoError(t, err)
		require.Equal(t, 12, now.In(zone).Hour())
	}
}
