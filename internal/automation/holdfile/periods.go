package holdfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// MaxPeriods is how many holds one file may ask for.
const MaxPeriods = 1000

// ErrNoZone says that a coming event lasts all day, or has a time that names no zone, and that no zone was given.
var ErrNoZone = errors.New("the calendar does not say in which time zone its events are")

var lastInstant = time.Date(9999, time.December, 31, 23, 59, 59, 0, time.UTC)

// Period is an event, or an occurrence of one, that is not over.
type Period struct {
	// Key stays the same when the event is moved.
	Key, Summary    string
	StartsAt, Until time.Time
}

// Name is the key and the summary. It is stored.
func (p Period) Name() string {
	return p.Key + "\n" + p.Summary
}

// Named returns the period that has that Name.
func Named(name string, startsAt, until time.Time) Period {
	uid, rest, _ := strings.Cut(name, "\n")
	occurrenceID, summary, _ := strings.Cut(rest, "\n")

	return Period{Key: uid + "\n" + occurrenceID, Summary: summary, StartsAt: startsAt.UTC(), Until: until.UTC()}
}

// Is reports whether the two differ in nothing but their summaries.
func (p Period) Is(other Period) bool {
	return p.Key == other.Key && p.StartsAt.Equal(other.StartsAt) && p.Until.Equal(other.Until)
}

// times is the period without its summary.
func (p Period) times() Period {
	return Period{Key: p.Key, StartsAt: p.StartsAt, Until: p.Until}
}

// Periods is what a calendar says of the time to come.
type Periods struct {
	// Coming are in the order of their starts.
	Coming []Period
	// Skipped counts the events that are over or cancelled. A series counts once, if nothing of it is to come.
	Skipped int
	// UsedZone says that some of them depend on the zone that was given.
	UsedZone bool
	// CutAt is the start of the first occurrence that is too far ahead to be among them, or nil.
	CutAt *time.Time

	// titles has the replacements by their keys, and the other events by their UIDs.
	titles map[title]bool
	// times has those of the coming periods, and of the cancelled events.
	times map[Period]bool
}

type title struct {
	id, summary string
	// anyTitle stands for a cancellation that gives no summary.
	anyTitle bool
}

// Mentions reports whether the file has the event of an earlier period, even if that is cancelled, or dropped from its series.
// Programs that number their events give two calendars the same UIDs, so it must have kept its summary or its times too.
func (p *Periods) Mentions(earlier Period) bool {
	uid, _, _ := strings.Cut(earlier.Key, "\n")

	return p.times[earlier.times()] || slices.ContainsFunc([]string{earlier.Key, uid}, func(id string) bool {
		return p.titles[title{id: id, summary: earlier.Summary}] || p.titles[title{id: id, anyTitle: true}]
	})
}

func (p *Periods) mention(id string, e *event) {
	p.titles[title{id: id, summary: e.summary, anyTitle: e.cancelled && e.summary == ""}] = true
}

// Periods returns the events that are not over, and the occurrences of repeating ones that start within a year. The zone
// is that of dates, and of times that name none. It is an IANA name, or empty.
func (c *Calendar) Periods(ctx context.Context, zoneName string, now time.Time) (*Periods, error) {
	r := &reader{
		ctx: ctx, calendar: c, defaultZone: zoneName, now: now, horizon: now.AddDate(1, 0, 0),
		zones: map[string]zone{}, found: &Periods{titles: map[title]bool{}, times: map[Period]bool{}}, seen: map[Period]bool{},
	}

	byUID := map[string][]*event{}
	for _, e := range c.events {
		byUID[e.uid] = append(byUID[e.uid], e)
	}

	for _, uid := range slices.Sorted(maps.Keys(byUID)) {
		if err := r.readSeries(byUID[uid]); err != nil {
			return nil, err
		}
	}

	slices.SortStableFunc(r.found.Coming, func(a, b Period) int { return a.StartsAt.Compare(b.StartsAt) })

	return r.found, nil
}

type reader struct {
	ctx          context.Context
	calendar     *Calendar
	defaultZone  string
	now, horizon time.Time

	zones map[string]zone
	work  int64
	seen  map[Period]bool
	found *Periods
}

// longOver reports whether something is over in every zone.
func (r *reader) longOver(start moment, lasts length) bool {
	return start.wall.Add(max(0, lasts.wall)).Add(max(0, lasts.elapsed)).Before(r.now.Add(-day))
}

// add gives a period its times, and keeps it unless it is over.
func (r *reader) add(period Period, start moment, lasts length) error {
	if r.longOver(start, lasts) {
		return nil
	}

	if start.tzid == "" && r.defaultZone == "" {
		return ErrNoZone
	}

	switch err := r.setTimes(&period, start, lasts); {
	case err != nil:
		return err
	case !period.StartsAt.After(r.now) && !period.Until.After(r.now):
		return nil
	case !period.Until.After(period.StartsAt):
		return errors.New("it does not end after it starts; give it an end, or make it last all day")
	case period.Until.After(lastInstant):
		return errors.New("it ends after the year 9999")
	}

	if times := period.times(); !r.seen[times] {
		r.seen[times], r.found.times[times] = true, true
		r.found.Coming, r.found.UsedZone = append(r.found.Coming, period), r.found.UsedZone || start.tzid == ""
	}

	if len(r.found.Coming) > MaxPeriods {
		return fmt.Errorf("it takes the file past %d coming events, the limit for an import; export a shorter time", MaxPeriods)
	}

	return nil
}

func (r *reader) setTimes(period *Period, start moment, lasts length) error {
	startsAt, startErr := r.place(start)
	until, untilErr := r.place(moment{wall: start.wall.Add(lasts.wall), tzid: start.tzid})
	period.StartsAt, period.Until = startsAt.UTC(), until.Add(lasts.elapsed).UTC()

	return cmp.Or(startErr, untilErr)
}

// noteCancelled notes the times of a cancelled event, if it has any that can be read. Some programs change its summary.
func (r *reader) noteCancelled(e *event, key string) {
	start, err := e.start()
	if err != nil {
		return
	}

	period := Period{Key: key}

	if lasts, err := r.lengthOf(e, start); err == nil && r.setTimes(&period, start, lasts) == nil {
		r.found.times[period] = true
	}
}

// noteCut takes an occurrence that is beyond the horizon.
func (r *reader) noteCut(occurrence moment) error {
	at, err := r.place(occurrence)
	if err == nil && (r.found.CutAt == nil || at.Before(*r.found.CutAt)) {
		r.found.CutAt = new(at.UTC())
	}

	return err
}
