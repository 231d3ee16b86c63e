package broker

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestWhatABatchShowsOfABrokersSpeedAndForHowLong(t *testing.T) {
	const expected = 40_000

	type send struct {
		count int
		took  time.Duration
	}

	for name, test := range map[string]struct {
		sends             []send
		atOnce, afterIdle float64
	}{
		"nothing was sent":          {[]send{{0, time.Second}}, expected, expected},
		"a round trip":              {[]send{{1, 10 * time.Millisecond}}, expected, expected},
		"a faster batch":            {[]send{{2000, 20 * time.Millisecond}}, 100_000, 100_000},
		"a somewhat slower batch":   {[]send{{2000, 100 * time.Millisecond}}, 35_000, 35_000},
		"a slow broker":             {[]send{{500, 5 * time.Second}}, 100, 100},
		"a slow broker's last few":  {[]send{{500, 5 * time.Second}, {50, time.Second}}, 50, 100},
		"a pause":                   {[]send{{1, time.Second}}, 1, expected},
		"a pause, and a round trip": {[]send{{1, time.Second}, {1, time.Millisecond}}, 1000, expected},
	} {
		t.Run(name, func(t *testing.T) {
			s, now := speed{usual: expected}, time.Date(2027, time.March, 1, 6, 0, 0, 0, time.UTC)

			for _, sent := range test.sends {
				s.record(sent.count, sent.took, now)
			}

			require.InEpsilon(t, test.atOnce, s.rate(now), 1e-6)
			require.InEpsilon(t, test.afterIdle, s.rate(now.Add(24*time.Hour)), 1e-6)
		})
	}
}
