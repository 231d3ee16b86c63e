package holdfile

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	ics "github.com/arran4/golang-ical"

	"github.com/dakik-dev/dakik/internal/schedule"
)

// zoneYears is how far ahead the changes of a zone that the file defines are worked out.
const zoneYears = 100

// zone returns the instant of a wall time.
type zone func(wall time.Time) (time.Time, error)

// ianaName takes such a name or one of Windows. It is empty for any other.
func ianaName(tzid string) string {
	if _, err := schedule.LoadZone(tzid); err == nil {
		return tzid
	}

	if location := ics.WindowsTimezoneToIANA(tzid); location != nil {
		return location.String()
	}

	return ""
}

// place returns the instant of a moment.
func (r *reader) place(m moment) (time.Time, error) {
	tzid := cmp.Or(m.tzid, r.defaultZone, "UTC")

	if r.zones[tzid] == nil {
		found, err := r.findZone(tzid)
		if err != nil {
			return time.Time{}, err
		}

		r.zones[tzid] = found
	}

	return r.zones[tzid](m.wall)
}

// findZone prefers a zone's name to the file's definition, which may be older than the country's last change of rules.
func (r *reader) findZone(tzid string) (zone, error) {
	if name := ianaName(tzid); name != "" {
		return func(wall time.Time) (time.Time, error) { return placeIn(wall, name) }, nil
	}

	var changes []offsetChange

	if timezone := r.calendar.timezones[tzid]; timezone != nil {
		for _, observance := range timezone.Components {
			more, err := r.changesOf(&ics.ComponentBase{Properties: observance.UnknownPropertiesIANAProperties()})
			if err != nil {
				return nil, fmt.Errorf("the definition of the time zone %.60q: %w", tzid, err)
			}

			changes = append(changes, more...)
		}
	}

	if len(changes) == 0 {
		return nil, fmt.Errorf("the time zone %.60q is not known, and the file does not define it", tzid)
	}

	slices.SortFunc(changes, func(a, b offsetChange) int { return a.wall.Compare(b.wall) })

	return func(wall time.Time) (time.Time, error) { return wall.Add(-offsetAt(changes, wall)), nil }, nil
}

func placeIn(wall time.Time, name string) (time.Time, error) {
	location, _ := schedule.LoadZone(name) // It has been loaded before.

	// Only near a change of offset does it take the schedules' rule for a time that is skipped or repeated.
	_, before := wall.Add(-2 * day).In(location).Zone()
	if _, after := wall.Add(2 * day).In(location).Zone(); before == after {
		return wall.Add(-time.Duration(before) * time.Second), nil
	}

	return schedule.PlaceOnce(wall.Format(time.DateTime), name)
}

// offsetChange has the first wall time that takes a new offset from UTC. A skipped or repeated time takes the old one.
type offsetChange struct {
	wall     time.Time
	from, to time.Duration
}

func offsetAt(changes []offsetChange, wall time.Time) time.Duration {
	next, _ := slices.BinarySearchFunc(changes, wall.Add(time.Second), func(c offsetChange, after time.Time) int { return c.wall.Compare(after) })
	if next == 0 {
		return changes[0].from
	}

	return changes[next-1].to
}

// changesOf returns those of a STANDARD or a DAYLIGHT.
func (r *reader) changesOf(observance *ics.ComponentBase) (changes []offsetChange, err error) {
	from, fromErr := parseOffset(valueOf(observance, "TZOFFSETFROM"))
	to, toErr := parseOffset(valueOf(observance, "TZOFFSETTO"))
	start, startErr := momentOf(observance, "DTSTART")

	if err := cmp.Or(fromErr, toErr, startErr); err != nil {
		return nil, err
	}

	onsets, _, err := r.repeat(observance, start, r.now.AddDate(zoneYears, 0, 0), func(onset, until moment) (bool, error) {
		return onset.wall.Add(-from).After(until.wall), nil
	})

	for _, onset := range onsets {
		changes = append(changes, offsetChange{wall: onset.wall.Add(max(0, to-from)), from: from, to: to})
	}

	return changes, err
}

func parseOffset(text string) (time.Duration, error) {
	for _, layout := range []string{"-0700", "-070000"} {
		if parsed, err := time.Parse(layout, text); err == nil {
			_, seconds := parsed.Zone()

			return time.Duration(seconds) * time.Second, nil
		}
	}

	return 0, fmt.Errorf("%.20q is not an offset such as +0300", text)
}
