package schedule_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/teambition/rrule-go"

	"github.com/dakik-dev/dakik/internal/schedule"
)

func TestRuleSyntax(t *testing.T) {
	// Each was created at noon on Thursday 1 January 2026, and so starts at midnight before that. The lists are complete.
	for expr, want := range map[string]string{
		"rrule:freq=daily; interval=2; count=2;":                             "2026-01-01 2026-01-03",
		"FREQ=DAILY;BYHOUR=5;UNTIL=20260102":                                 "2026-01-01T05:00:00Z 2026-01-02T05:00:00Z",
		"FREQ=DAILY;BYHOUR=5;UNTIL=20260102T045959":                          "2026-01-01T05:00:00Z",
		"FREQ=MONTHLY;BYDAY=+1MO,FR;COUNT=3":                                 "2026-01-02 2026-01-05 2026-01-09",
		"FREQ=WEEKLY;BYDAY=MO,TH,FR;BYSETPOS=2;COUNT=2":                      "2026-01-01 2026-01-08",
		"FREQ=YEARLY;BYWEEKNO=53;BYDAY=FR;COUNT=2":                           "2027-01-01 2032-12-31",
		"FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=29;BYDAY=MO;COUNT=1":               "2044-02-29",
		"FREQ=SECONDLY;BYMONTH=12;BYHOUR=23;BYMINUTE=59;BYSECOND=59;COUNT=1": "2026-12-01T23:59:59Z",
	} {
		t.Run(expr, func(t *testing.T) {
			upcoming, err := parse(t, schedule.Spec{Kind: schedule.RRule, Expr: expr, Anchor: at("2026-01-01T12:00:00Z")}).Upcoming(at("2025-01-01"), 9)
			require.NoError(t, err)
			require.Equal(t, times(want), upcoming)
		})
	}
}

func TestRuleClockChanges(t *testing.T) {
	// In Berlin, 02:00 to 03:00 is skipped on 29 March 2026, and repeated on 25 October.
	const spring, autumn = "2026-03-29T00:00:00+01:00", "2026-10-25T00:00:00+02:00"

	for name, test := range map[string]struct{ expr, from, want string }{
		"fixed in a fold":  {"FREQ=DAILY;BYHOUR=2;BYMINUTE=30", autumn, "2026-10-25T02:30:00+02:00 2026-10-26T02:30:00+01:00"},
		"several in a gap": {"FREQ=DAILY;BYHOUR=2;BYMINUTE=0,30;COUNT=2", spring, "2026-03-29T03:00:00+02:00 2026-03-30T02:00:00+02:00"},
		"hourly in a fold": {"FREQ=HOURLY", autumn, autumn + " 2026-10-25T01:00:00+02:00 2026-10-25T02:00:00+02:00 2026-10-25T02:00:00+01:00"},
		"hourly in a gap":  {"FREQ=HOURLY;BYMINUTE=30", spring, "2026-03-29T00:30:00+01:00 2026-03-29T01:30:00+01:00 2026-03-29T03:30:00+02:00"},
		"two-hourly":       {"FREQ=HOURLY;INTERVAL=2", autumn, autumn + " 2026-10-25T02:00:00+02:00 2026-10-25T04:00:00+01:00"},
		"until is in UTC":  {"FREQ=DAILY;UNTIL=20261024T220000Z", autumn, autumn},
		"start's fraction": {"FREQ=DAILY", "2026-10-25T00:00:00.5+02:00", autumn},
	} {
		t.Run(name, func(t *testing.T) {
			requireFires(t, schedule.Spec{Kind: schedule.RRule, Expr: test.expr, Zone: "Europe/Berlin", From: at(test.from)}, at("2026-01-01"), times(test.want))
		})
	}
}

func TestARuleStartsOnTheLocalDayOfItsCreation(t *testing.T) {
	// Santiago has no midnight on 6 September 2026, and at this anchor it is the 7th in UTC.
	spec := schedule.Spec{Kind: schedule.RRule, Expr: "FREQ=DAILY;INTERVAL=3", Zone: "America/Santiago", Anchor: at("2026-09-06T23:30:00-03:00")}
	want := times("2026-09-06T01:00:00-03:00 2026-09-09T00:00:00-03:00")

	requireFires(t, spec, at("2026-01-01"), want)
	requireFires(t, spec.Canonical(), at("2026-01-01"), want)

	earlier := spec
	earlier.Anchor, earlier.Position = spec.Anchor.Add(-20*time.Hour), konya
	require.Equal(t, spec.Canonical(), earlier.Canonical())

	earlier.Anchor = spec.Anchor.Add(-24 * time.Hour)
	require.NotEqual(t, spec.Canonical(), earlier.Canonical())
}

func TestAnOldRuleIsNotWalked(t *testing.T) {
	spec := schedule.Spec{Kind: schedule.RRule, Expr: "FREQ=SECONDLY;INTERVAL=7", From: at("1970-01-01")}

	count, newest := parse(t, spec).Between(time.Unix(0, 0), time.Unix(7_000_000_003, 0), 1)
	require.EqualValues(t, 1_000_000_000, count)
	require.EqualValues(t, 7_000_000_000, newest[0].Unix())
}

func TestALargeCountEndsOnItsLastOccurrence(t *testing.T) {
	start := at("2027-03-01T12:00:00Z")
	spec := schedule.Spec{Kind: schedule.RRule, Expr: "FREQ=SECONDLY;COUNT=999999999", Zone: "Europe/Berlin", From: start}

	count, newest := parse(t, spec).Between(start.Add(-time.Second), at("2099-01-01"), 1)
	require.EqualValues(t, 999_999_999, count)
	require.Equal(t, start.Add(999_999_998*time.Second), newest[0])
}

func TestCountingARuleAgreesWithWalkingIt(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 86400))

	for range 300 {
		expr, _ := randomRule(random)
		after := at("2026-03-28").Add(time.Duration(random.IntN(2*86400)) * time.Second)
		through := after.Add(time.Duration(random.IntN(100_000)) * time.Second)

		parsed, _ := schedule.Parse(schedule.Spec{Kind: schedule.RRule, Expr: expr, Zone: "Europe/Berlin", From: at("2026-03-27T01:02:03Z"), To: through})

		var walked int64
		for next, found := parsed.Next(after); found; next, found = parsed.Next(next) {
			walked++
		}

		counted, _ := parsed.Between(after, through, 0)
		require.Equal(t, walked, counted, "%s from %s through %s", expr, after, through)
	}
}

func TestRuleRefusals(t *testing.T) {
	for message, exprs := range map[string][]string{
		"no FREQ":            {"", "INTERVAL=2"},
		"not part of a rule": {"daily", "FREQ=DAILY;BYHOUR"},
		"DTSTART":            {"DTSTART:20260101T000000Z\nRRULE:FREQ=DAILY", "FREQ=DAILY;DTSTART=20260101"},
		"no such part":       {"FREQ=DAILY;BYEASTER=0"},
		"given twice":        {"FREQ=DAILY;BYHOUR=5;BYHOUR=6"},
		"is not one of":      {"FREQ=FORTNIGHTLY", "FREQ=WEEKLY;BYDAY=MON", "FREQ=WEEKLY;BYDAY="},
		"a whole number":     {"FREQ=DAILY;INTERVAL=0", "FREQ=DAILY;COUNT=-1", "FREQ=DAILY;COUNT=99999999999"},
		"is not a number":    {"FREQ=DAILY;BYHOUR=24", "FREQ=DAILY;BYSECOND=60", "FREQ=MONTHLY;BYMONTHDAY=0", "FREQ=MONTHLY;BYDAY=0MO"},
		"expected a date":    {"FREQ=DAILY;UNTIL=2027-01-01"},
		"both COUNT and":     {"FREQ=DAILY;COUNT=1;UNTIL=20270101"},
		"needs FREQ=":        {"FREQ=MONTHLY;BYWEEKNO=1", "FREQ=WEEKLY;BYDAY=1MO"},
		"cannot go with":     {"FREQ=WEEKLY;BYMONTHDAY=1", "FREQ=DAILY;BYYEARDAY=1"},
		"too costly":         {"FREQ=DAILY;COUNT=1000000", "FREQ=YEARLY;INTERVAL=51", "FREQ=SECONDLY;COUNT=2000000000"},
		"no occurrence left": {"FREQ=DAILY;COUNT=3", "FREQ=DAILY;UNTIL=20200101"},
		"never fires": {
			"FREQ=SECONDLY;BYMONTH=2;BYMONTHDAY=30", "FREQ=SECONDLY;INTERVAL=2;BYSECOND=1", "FREQ=DAILY;INTERVAL=7;BYDAY=MO",
			"FREQ=MONTHLY;BYDAY=MO;BYSETPOS=6", "FREQ=MINUTELY;BYSECOND=1;BYSETPOS=2", "FREQ=YEARLY;BYMONTH=4;BYMONTHDAY=31;COUNT=1",
		},
	} {
		for _, expr := range exprs {
			t.Run(expr, func(t *testing.T) {
				parsed, err := schedule.Parse(schedule.Spec{Kind: schedule.RRule, Expr: expr, Zone: "Europe/Berlin", Anchor: at("2026-01-01")})
				if err == nil {
					_, err = parsed.Upcoming(at("2026-02-01"), 1)
				}

				requireRefusal(t, err, "schedule_expr", message)
			})
		}
	}
}

func TestRulesAgreeWithALibraryThatWalksThem(t *testing.T) {
	random, compared := rand.New(rand.NewPCG(5, 545)), 0

	for range 1500 {
		expr, reach := randomRule(random)
		start := at("2020-01-01").Add(time.Duration(random.IntN(10*365*86400)) * time.Second)

		// The library begins the first week's set at the start, where RFC 5545 begins it with the week.
		if strings.Contains(expr, "WEEKLY") && strings.Contains(expr, "BYSETPOS") {
			expr += ";WKST=" + strings.ToUpper(start.Weekday().String()[:2])
		} else {
			expr += ";WKST=" + []string{"MO", "SU", "TH"}[random.IntN(3)]
		}

		spec := schedule.Spec{Kind: schedule.RRule, Expr: expr, From: start, To: start.Add(reach)}

		ours, err := schedule.Parse(spec)
		if err != nil {
			require.Regexp(t, "never fires|too costly", err.Error())

			continue
		}

		// Asked for more than is near, the library would search for a long time.
		upcoming, _ := ours.Upcoming(start.Add(-time.Second), 40)
		if len(upcoming) == 0 {
			continue
		}

		options, err := rrule.StrToROption(expr)
		require.NoError(t, err)

		options.Dtstart = start

		theirs, err := rrule.NewRRule(*options)
		require.NoError(t, err)

		next := theirs.Iterator()
		for _, occurrence := range upcoming {
			want, _ := next()
			require.Equal(t, want, occurrence, "%s from %s", expr, start)
		}

		if options.Count > 0 && len(upcoming) == options.Count {
			_, more := ours.Next(upcoming[len(upcoming)-1])
			require.False(t, more, expr)
		}

		if skipped := random.IntN(len(upcoming)); skipped > 0 {
			requireFires(t, spec, upcoming[skipped-1], upcoming[skipped:])
		}

		compared++
	}

	require.Greater(t, compared, 1000)
}

// randomRule also returns how far the library can walk the rule in little time.
func randomRule(random *rand.Rand) (expr string, reach time.Duration) {
	const day = 24 * time.Hour

	index := random.IntN(7)
	frequency := strings.Fields("SECONDLY MINUTELY HOURLY DAILY WEEKLY MONTHLY YEARLY")[index]
	expr = fmt.Sprintf("FREQ=%s;INTERVAL=%d", frequency, []int{1, 1, 2, 3, 7, 25}[random.IntN(6)])

	maybe := func(allowed bool, name, values string) {
		if choices := strings.Fields(values); allowed && random.IntN(4) == 0 {
			expr += ";" + name + "=" + choices[random.IntN(len(choices))]
		}
	}

	maybe(true, "COUNT", "1 5 17")
	maybe(true, "BYSECOND", "0 7,30 1,2,59")
	maybe(true, "BYMINUTE", "0 15,45 0,1,58")
	maybe(true, "BYHOUR", "5 0,23 2,6,12,18")
	maybe(index > 1, "BYMONTH", "2 1,12 3,4,5,6,7,8,9")
	maybe(index > 0 && frequency != "WEEKLY", "BYMONTHDAY", "1 -1 13,31 -3,2,3,4,29")
	maybe(frequency == "YEARLY" || frequency == "HOURLY", "BYYEARDAY", "1,-1 60,366 100,-200")
	maybe(frequency == "YEARLY", "BYWEEKNO", "1 20 -1 2,-3")
	maybe(index > 4 && !strings.Contains(expr, "BYWEEKNO"), "BYDAY", "1MO -1FR 2TU,-2SU 5WE")
	maybe(!strings.Contains(expr, "BYDAY"), "BYDAY", "MO SA,SU MO,TU,WE,TH,FR")
	maybe(true, "BYSETPOS", "1 -1 2,-2")

	return expr, []time.Duration{day, 30 * day, 1000 * day, 9000 * day}[min(index, 3)]
}

func TestEveryDaysAt(t *testing.T) {
	expr, err := schedule.EveryDaysAt(72*time.Hour, "5:00", time.Time{})
	require.NoError(t, err)
	require.Equal(t, "FREQ=DAILY;INTERVAL=3;BYHOUR=5;BYMINUTE=0", expr)

	from := at("2027-03-01T01:02:03Z")

	expr, err = schedule.EveryDaysAt(24*time.Hour, "05:30", from)
	require.NoError(t, err)
	requireFires(t, schedule.Spec{Kind: schedule.RRule, Expr: expr, From: from}, from, times("2027-03-01T05:30:00Z 2027-03-02T05:30:00Z"))

	_, err = schedule.EveryDaysAt(36*time.Hour, "05:00", from)
	require.ErrorContains(t, err, "whole days")
}
