package schedule_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/schedule"
)

func FuzzCron(f *testing.F) {
	fuzzSchedule(f, schedule.Cron, "* * * * * *", "0,30 1-3/2 L-3,15W jan-jun FRI#2,7L", "0 0 29 2 ?", "@weekly", "TZ=0")
}

func FuzzInterval(f *testing.F) {
	fuzzSchedule(f, schedule.Interval, "1d12h", "P1DT2H", "1.5s")
}

func FuzzOnce(f *testing.F) {
	fuzzSchedule(f, schedule.Once, "2026-10-04 02:15", "2026-03-12T21:15:00.5+03:00", "2026-02-30 00:00")
}

func FuzzSun(f *testing.F) {
	fuzzSchedule(f, schedule.Sun, "sunrise", "Sunset + 1h30m * * FRI-MON", "sunrise-PT6H L 12 ?", "sunset ? * 2-6")
}

func FuzzRRule(f *testing.F) {
	fuzzSchedule(f, schedule.RRule, "FREQ=DAILY;INTERVAL=3;BYHOUR=2;BYMINUTE=15", "rrule:freq=secondly;interval=7;byminute=0;count=900",
		"FREQ=YEARLY;BYWEEKNO=1,-1;BYDAY=MO,SU;BYSETPOS=-1,2;WKST=SU", "FREQ=MONTHLY;BYDAY=-1FR;UNTIL=20301231")
}

// fuzzSchedule checks that any text is either refused properly, or makes a schedule on which Between
// agrees with repeated Next.
func fuzzSchedule(f *testing.F, kind schedule.Kind, seeds ...string) {
	f.Helper()

	for _, seed := range seeds {
		f.Add(seed, uint32(1_770_000_000), uint8(3))
	}

	f.Fuzz(func(t *testing.T, expr string, second uint32, keep uint8) {
		spec := schedule.Spec{Kind: kind, Expr: expr, Zone: "Australia/Lord_Howe", Position: tromso, Anchor: at("2026-01-01")}
		if err := schedule.CheckNew(spec); err != nil {
			requireRefusal(t, err, "schedule_expr", "Quartz")
		}

		schedule, err := schedule.Parse(spec)
		if err != nil {
			requireRefusal(t, err, "schedule_expr", "")

			return
		}

		after := time.Unix(int64(second), 0)

		upcoming, err := schedule.Upcoming(after, 20)
		if err != nil {
			requireRefusal(t, err, "schedule_expr", "")

			return
		}

		require.True(t, upcoming[0].After(after))

		count, newest := schedule.Between(after, upcoming[len(upcoming)-1], int(keep)+1)
		require.EqualValues(t, len(upcoming), count)
		require.Equal(t, upcoming[max(len(upcoming)-int(keep)-1, 0):], newest)
	})
}

func FuzzParseDuration(f *testing.F) {
	for _, seed := range []string{"0", "1h30m", "P2W", "106751d23h47m16s", "-1s"} {
		f.Add(seed)
	}

	f.Fuzz(func(t *testing.T, text string) {
		duration, err := schedule.ParseDuration(text)
		if err != nil {
			require.Zero(t, duration)

			return
		}

		again, err := schedule.ParseDuration(fmt.Sprintf("%ds", duration/time.Second))
		require.NoError(t, err)
		require.Equal(t, duration, again)

		if standard, err := time.ParseDuration(text); err == nil {
			require.Equal(t, standard, duration)
		}
	})
}
