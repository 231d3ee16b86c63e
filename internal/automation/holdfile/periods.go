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
	// Key stays the same when the event is moved. It is stored.
	Key, Summary    string
	StartsAt, Until time.Time
}

// Periods is what a calendar says of the time to come.
type Periods struct {
	// Coming are in the order of their starts.
	Coming []Period
	// Skipped counts the events that are over or cancelled. A series counts once, if nothing of it is to come.
	Skipped int
	// UsedZone says that some of them depend on the zone that was given.
	UsedZone bool

	// mentioned has the keys of the replacements, and the UIDs of the other events.
	mentioned map[string]bool
}

// Mentions reports whether the file has the event of a key, even if that is cancelled, or dropped from its series.
// Of an event that it lacks, a file says nothing: it may be another calendar.
func (p *Periods) Mentions(key string) bool {
	uid, _, _ := strings.Cut(key, "\n")

	return p.mentioned[key] || p.mentioned[uid]
}

// Periods returns the events that are not over, and the occurrences of repeating ones that start within a year. The zone
// is that of dates, and of times that name none. It is an IANA name, or empty.
func (c *Calendar) Periods(ctx context.Context, zoneName string, now time.Time) (*Periods, error) {
	r := &reader{
		ctx: ctx, calendar: c, defaultZone: zoneName, now: now, horizon: now.AddDate(1, 0, 0),
		zones: map[string]zone{}, found: &Periods{mentioned: map[string]bool{}}, seen: map[Period]bool{},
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

	startsAt, startErr := r.place(start)
	until, untilErr := r.place(moment{wall: start.wall.Add(lasts.wall), tzid: start.tzid})
	period.StartsAt, period.Until = startsAt.UTC(), until.Add(lasts.elapsed).UTC()

	switch err := cmp.Or(startErr, untilErr); {
	case err != nil:
		return err
	case !period.StartsAt.After(r.now) && !period.Until.After(r.now):
		return nil
	case !period.Until.After(period.StartsAt):
		return errors.New("it does not end after it starts; give it an end, or make it last all day")
	case period.Until.After(lastInstant):
		return errors.New("it ends after the year 9999")
	}

	if copied := (Period{Key: period.Key, StartsAt: period.StartsAt, Until: period.Until}); !r.seen[copied] {
		r.seen[copied], r.found.Coming, r.found.UsedZone = true, append(r.found.Coming, period), r.found.UsedZone || start.tzid == ""
	}

	if len(r.found.Coming) > MaxPeriods {
		return fmt.Errorf("it takes the file past %d coming events, the limit for an import; export a shorter time", MaxPeriods)
	}

	return nil
}
