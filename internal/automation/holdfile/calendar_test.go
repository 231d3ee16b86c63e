package holdfile_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/dakik-dev/dakik/internal/automation/holdfile"
	"github.com/dakik-dev/dakik/internal/list"
)

const istanbul = "Europe/Istanbul"

var now = time.Date(2027, time.March, 1, 6, 0, 0, 0, time.UTC)

func read(tb testing.TB, text, zone string) (*holdfile.Periods, error) {
	tb.Helper()

	calendar, err := holdfile.Parse([]byte(text))
	if err != nil {
		return nil, err
	}

	return calendar.Periods(tb.Context(), zone, now)
}

// periods are in UTC.
func periods(t *testing.T, text, zone string) []string {
	t.Helper()

	found, err := read(t, text, zone)
	require.NoError(t, err)

	return list.Map(found.Coming, func(p holdfile.Period) string {
		return strings.TrimSpace(fmt.Sprint(p.StartsAt.Format("2006-01-02 15:04"), " ", p.Until.Format("01-02 15:04"), " ", p.Summary))
	})
}

// calendarOf takes each event as its lines, with spaces between them.
func calendarOf(events ...string) string {
	inside := strings.Join(list.Map(events, func(event string) string { return " BEGIN:VEVENT " + event + " END:VEVENT " }), "")

	return strings.Join(strings.Fields("BEGIN:VCALENDAR "+inside+" END:VCALENDAR"), "\r\n")
}

func sample(tb testing.TB, name string) string {
	tb.Helper()

	content, err := os.ReadFile("testdata/" + name + ".ics")
	require.NoError(tb, err)

	return string(content)
}

func TestCalendarsInTheFormOfEachProgram(t *testing.T) {
	for name, want := range map[string][]string{
		"google": {
			"2027-03-01 14:00 03-01 19:00 Peak tariff",
			"2027-03-10 06:00 03-10 09:30 Gate repair",
			"2027-03-16 14:00 03-16 17:00 Peak tariff",
			"2027-03-22 14:00 03-22 19:00 Peak tariff",
			"2027-04-04 21:00 04-09 21:00 Kanal temizliği, doğu kolu; 3. kilometreden sonra",
		},
		"outlook": {
			"2027-03-02 05:00 03-02 09:00 Bakım",
			"2027-03-27 01:30 03-27 05:00 Night work",
			"2027-03-28 01:30 03-28 04:00 Night work",
			"2027-03-29 00:30 03-29 04:00 Night work",
			"2027-05-01 21:00 05-02 21:00 Rest day",
			"2027-05-22 21:00 05-23 21:00 Rest day",
		},
		"apple": {"2027-04-22 21:00 04-23 21:00 23 Nisan"},
	} {
		t.Run(name, func(t *testing.T) {
			text := sample(t, name)
			wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
			require.NoError(t, err)

			for _, saved := range []string{
				text, wide, "\uFEFF" + text, "\r\n" + text + "\r\n\r\n", strings.TrimSpace(text),
				strings.ReplaceAll(text, "\r\n", "\n"), strings.ReplaceAll(text, "\r\n", "\r"), strings.ReplaceAll(text, "\r\n", "\r\r\n"),
				strings.ReplaceAll(text, "ğ", "\xc4\r\n \x9f"),
				strings.NewReplacer("DTSTART", "dtstart", "VEVENT", "vevent", "TZID=", "tzid=").Replace(text),
			} {
				require.Equal(t, want, periods(t, saved, istanbul))
			}
		})
	}
}

func TestWhenAnEventIs(t *testing.T) {
	for event, want := range map[string][]string{
		"DTSTART;VALUE=DATE:20270405":                                                    {"2027-04-04 22:00 04-05 22:00"},
		"DTSTART:20270405 DTEND:20270405":                                                {"2027-04-04 22:00 04-05 22:00"},
		"DTSTART:20270328":                                                               {"2027-03-27 23:00 03-28 22:00"},
		"DTSTART:20270327T120000 DURATION:P1D":                                           {"2027-03-27 11:00 03-28 10:00"},
		"DTSTART:20270327T120000 DURATION:PT24H":                                         {"2027-03-27 11:00 03-28 11:00"},
		"DTSTART:20270405 DURATION:P1W":                                                  {"2027-04-04 22:00 04-11 22:00"},
		"DTSTART:20271031T023000 DURATION:PT10M":                                         {"2027-10-31 00:30 10-31 00:40"},
		"DTSTART;TZID=Asia/Tokyo:20270405T090000 DTEND:20270405T020000Z":                 {"2027-04-05 00:00 04-05 02:00"},
		"DTSTART:20270220 DTEND:20270303":                                                {"2027-02-19 23:00 03-02 23:00"},
		"DTSTART:20290405":                                                               {"2029-04-04 22:00 04-05 22:00"},
		"DTSTART:20270301T050000Z DTEND:20270301T060000Z":                                {},
		"DTSTART;TZID=Nowhere:20200301T050000":                                           {},
		"DTSTART:20270405 STATUS:CANCELLED":                                              {},
		"DTSTART:20270405 RRULE:FREQ=DAILY;UNTIL=20270406":                               {"2027-04-04 22:00 04-05 22:00", "2027-04-05 22:00 04-06 22:00"},
		"DTSTART:20270405 RRULE:FREQ=WEEKLY;BYDAY=WE;COUNT=2;":                           {"2027-04-04 22:00 04-05 22:00", "2027-04-06 22:00 04-07 22:00"},
		"DTSTART:20270405 RRULE:FREQ=DAILY;COUNT=2 EXDATE:20270404T220000Z":              {"2027-04-05 22:00 04-06 22:00"},
		"DTSTART:20270405 RDATE;VALUE=DATE:20270407,20270405":                            {"2027-04-04 22:00 04-05 22:00", "2027-04-06 22:00 04-07 22:00"},
		"DTSTART:20000228 RRULE:FREQ=YEARLY":                                             {"2028-02-27 23:00 02-28 23:00"},
		"DTSTART:20270405T060000 DURATION:PT1H RRULE:FREQ=DAILY;COUNT=2 EXDATE:20270405": {"2027-04-06 04:00 04-06 05:00"},
	} {
		require.ElementsMatch(t, want, periods(t, calendarOf(event), "Europe/Berlin"), event)
	}
}

func TestOnlyTheNewestVersionOfAnEventCounts(t *testing.T) {
	require.Equal(t, []string{"2027-04-07 00:00 04-08 00:00"},
		periods(t, calendarOf("UID:a SEQUENCE:2 DTSTART:20270407", "UID:a SEQUENCE:1 DTSTART:20270405", "UID:a SEQUENCE:2 DTSTART:20270407"), "UTC"))
	require.Len(t, periods(t, calendarOf("UID:a DTSTART:20270407", "UID:a DTSTART:20270405"), "UTC"), 2)
	require.Empty(t, periods(t, strings.Replace(calendarOf("DTSTART:20270407"), "\r\n", "\r\nMETHOD:CANCEL\r\n", 1), "UTC"))
}

func TestAFileWithOneOccurrenceSaysNothingOfTheRestOfItsSeries(t *testing.T) {
	series, err := read(t, calendarOf("UID:a DTSTART:20270405 RRULE:FREQ=DAILY;COUNT=2"), istanbul)
	require.NoError(t, err)

	update, err := read(t, calendarOf("UID:a RECURRENCE-ID:20270406 DTSTART:20270409"), istanbul)
	require.NoError(t, err)

	require.Equal(t, series.Coming[1].Key, update.Coming[0].Key)
	require.True(t, update.Mentions(series.Coming[1]))
	require.False(t, update.Mentions(series.Coming[0]))
}

func TestASeriesIsCutAtItsFirstOccurrenceBeyondAYear(t *testing.T) {
	for rule, want := range map[string]string{
		"": "2028-04-04 21:00", ";COUNT=2": "2028-04-04 21:00", ";UNTIL=20280405": "2028-04-04 21:00", ";COUNT=1": "", ";UNTIL=20280404": "",
	} {
		found, err := read(t, calendarOf("UID:a DTSTART:20270405 RRULE:FREQ=YEARLY"+rule, "UID:b DTSTART:20300101"), istanbul)
		require.NoError(t, err)
		require.Len(t, found.Coming, 2)

		if want == "" {
			require.Nil(t, found.CutAt, rule)
		} else {
			require.Equal(t, want, found.CutAt.Format("2006-01-02 15:04"), rule)
		}
	}
}

func TestTheCalendarsOwnZone(t *testing.T) {
	for named, want := range map[string]string{istanbul: istanbul, "Turkey Standard Time": istanbul, "UTC": "", "Mars": ""} {
		calendar, err := holdfile.Parse([]byte(strings.Replace(sample(t, "apple"), istanbul, named, 1)))
		require.NoError(t, err)
		require.Equal(t, want, calendar.Zone)
	}

	_, err := read(t, calendarOf("DTSTART:20270405"), "")
	require.ErrorIs(t, err, holdfile.ErrNoZone)
	require.Len(t, periods(t, calendarOf("DTSTART:20200405", "DTSTART:20270405T060000Z DURATION:PT1H"), ""), 1)
}

func TestARefusalNamesItsCause(t *testing.T) {
	const daily = "DTSTART:20270405 RRULE:FREQ=DAILY"

	many := func(count int, event string) string {
		events := make([]string, count)
		for i := range events {
			events[i] = fmt.Sprintf("UID:%d %s", i, event)
		}

		return calendarOf(events...)
	}

	for text, want := range map[string]string{
		"date,reason\n2027-04-05,rain":                                           "not an iCalendar file",
		"PK\x03\x04":                                                             "ZIP archive",
		sample(t, "google")[:900]:                                                "does not end with END:VCALENDAR",
		sample(t, "apple") + sample(t, "apple"):                                  "more than one calendar",
		calendarOf():                                                             "has no events",
		calendarOf("SUMMARY:Bak\xfdm"):                                           "SUMMARY is not in UTF-8",
		calendarOf("SUMMARY:Canal"):                                              `the event "Canal": it must have one DTSTART`,
		calendarOf("DTSTART:2027-04-05"):                                         `"2027-04-05" is neither a date`,
		calendarOf("DTSTART:20270230"):                                           `"20270230" is neither a date`,
		calendarOf("DTSTART:20270405T060000"):                                    "of 2027-04-05: it does not end after it starts",
		calendarOf("DTSTART:20270405 DTEND:20270401"):                            "does not end after it starts",
		calendarOf("DTSTART:20270405 DURATION:2d"):                               "is not a duration",
		calendarOf("DTSTART;TZID=Mars:20270405T060000 DURATION:PT1H"):            `the time zone "Mars" is not known`,
		calendarOf("DTSTART:20270405 RRULE:FREQ=SECONDLY"):                       "at most once a day",
		calendarOf("DTSTART:20270405 RRULE:FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30"): "no day fits it",
		calendarOf(daily + " EXRULE:FREQ=WEEKLY"):                                "EXRULE",
		calendarOf("RECURRENCE-ID;RANGE=THISANDFUTURE:20270405 " + daily):        "RANGE",
		calendarOf("DTSTART" + strings.Repeat(";A=b", 200) + ":20270405"):        "parameters of DTSTART",
		calendarOf("DTSTART:20270405 RRULE:FREQ=MONTHLY;BYDAY=53MO"):             "past the fifth week",
		calendarOf("DTSTART:20270405 DTEND=20270410"):                            `"DTEND=20270410" is not a valid line`,
		many(4, daily): "past 1000 coming events",
		many(1, "DTSTART:00020101 RRULE:FREQ=DAILY"): "too far into the past",
	} {
		_, err := read(t, text, istanbul)
		require.ErrorContains(t, err, want)
	}
}

func FuzzPeriods(f *testing.F) {
	for _, name := range []string{"google", "outlook", "apple"} {
		f.Add(sample(f, name))
	}

	f.Add(calendarOf("DTSTART:20270405 DURATION:P1DT1H RRULE:FREQ=MONTHLY;BYDAY=5MO,-1FR;BYSETPOS=1;BYWEEKNO=1 RDATE:20270501"))

	f.Fuzz(func(t *testing.T, text string) {
		found, err := read(t, text, istanbul)
		if err != nil {
			return
		}

		for _, period := range found.Coming {
			require.True(t, period.Until.After(period.StartsAt) && period.Until.After(now), period)
			require.True(t, found.Mentions(period))
			require.NotContains(t, period.Key+period.Summary, "\x00")
		}
	})
}
