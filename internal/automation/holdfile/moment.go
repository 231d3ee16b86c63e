package holdfile

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	ics "github.com/arran4/golang-ical"
)

const (
	day = 24 * time.Hour

	dateLayout = "20060102"
	timeLayout = "20060102T150405"
)

// moment is a date, or a date and a time, as the file gives it.
type moment struct {
	wall   time.Time
	isDate bool
	// tzid is empty for a date, and for a time that names no zone.
	tzid string
}

func parseMoment(text, tzid string) (m moment, err error) {
	local, inUTC := strings.CutSuffix(strings.ToUpper(strings.TrimSpace(text)), "Z")
	layout := timeLayout

	switch {
	case len(local) == len(dateLayout):
		layout, m.isDate = dateLayout, true
	case inUTC:
		m.tzid = "UTC"
	default:
		m.tzid = tzid
	}

	if m.wall, err = time.Parse(layout, local); err != nil || len(local) != len(layout) {
		return m, fmt.Errorf("%.40q is neither a date such as 20270423 nor a time such as 20270423T063000", text)
	}

	return m, nil
}

// momentsOf returns all the values of a property, on however many lines.
func momentsOf(component *ics.ComponentBase, name ics.ComponentProperty) (moments []moment, err error) {
	for _, property := range component.GetProperties(name) {
		for text := range strings.SplitSeq(property.Value, ",") {
			m, err := parseMoment(text, strings.Join(property.ICalParameters["TZID"], ","))
			if err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}

			moments = append(moments, m)
		}
	}

	return moments, nil
}

// momentOf returns the value of a property that must be there once.
func momentOf(component *ics.ComponentBase, name ics.ComponentProperty) (moment, error) {
	moments, err := momentsOf(component, name)

	switch {
	case err != nil:
		return moment{}, err
	case len(moments) != 1:
		return moment{}, fmt.Errorf("it must have one %s, and has %d", name, len(moments))
	default:
		return moments[0], nil
	}
}

func (m moment) atMidnight() bool {
	return m.wall.Equal(m.wall.Truncate(day))
}

// asDate drops the time of day and the zone.
func (m moment) asDate() moment {
	return moment{wall: m.wall.Truncate(day), isDate: true}
}

// within gives a time that names no zone that of its series' start.
func (m moment) within(start moment) moment {
	if !m.isDate && m.tzid == "" {
		m.tzid = start.tzid
	}

	return m
}

// length is how long an event lasts: first by the clock on the wall, as days do, and then in elapsed time.
type length struct{ wall, elapsed time.Duration }

var durationForm = regexp.MustCompile(`^\+?P(?:(\d{1,3})W)?(?:(\d{1,4})D)?(?:T(?:(\d{1,5})H)?(?:(\d{1,7})M)?(?:(\d{1,9})S)?)?$`)

func parseDuration(text string) (length, error) {
	parts := durationForm.FindStringSubmatch(strings.ToUpper(text))
	if parts == nil {
		return length{}, fmt.Errorf("DURATION: %.40q is not a duration such as P2D or PT1H30M", text)
	}

	part := func(index int, unit time.Duration) time.Duration {
		count, _ := strconv.Atoi(parts[index])

		return time.Duration(count) * unit
	}

	return length{wall: part(1, 7*day) + part(2, day), elapsed: part(3, time.Hour) + part(4, time.Minute) + part(5, time.Second)}, nil
}
