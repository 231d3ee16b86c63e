package holdfile

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	ics "github.com/arran4/golang-ical"

	"github.com/dakik-dev/dakik/internal/api/storable"
)

// maxText is that of a hold's reason.
const maxText = 500

// event is a VEVENT: one that stands alone, a series, or the replacement of one occurrence of a series.
type event struct {
	*ics.ComponentBase

	uid, summary string
	sequence     int
	cancelled    bool
}

func newEvent(component *ics.ComponentBase, cancelled bool) *event {
	text := func(value string) string { return storable.Truncate(strings.Join(strings.Fields(value), " "), maxText) }

	e := &event{ComponentBase: component, summary: text(valueOf(component, "SUMMARY"))}
	e.uid = text(cmp.Or(valueOf(component, "UID"), valueOf(component, "DTSTART")+" "+e.summary))
	e.sequence, _ = strconv.Atoi(valueOf(component, "SEQUENCE"))
	e.cancelled = cancelled || strings.EqualFold(valueOf(component, "STATUS"), "CANCELLED")

	return e
}

func (e *event) isReplacement() bool {
	return e.HasProperty("RECURRENCE-ID")
}

func (e *event) repeats() bool {
	return !e.isReplacement() && (e.HasProperty("RRULE") || e.HasProperty("RDATE"))
}

// explain names the event in an error.
func (e *event) explain(err error) error {
	if err == nil || errors.Is(err, ErrNoZone) {
		return err
	}

	if start, startErr := e.start(); startErr == nil {
		return fmt.Errorf("the event %.60q of %s: %w", e.summary, start.wall.Format(time.DateOnly), err)
	}

	return fmt.Errorf("the event %.60q: %w", e.summary, err)
}

func (e *event) start() (moment, error) {
	return momentOf(e.ComponentBase, "DTSTART")
}

// lengthOf is zero or less for an event that has no proper end. A date with no end is that one day.
func (r *reader) lengthOf(e *event, start moment) (lasts length, err error) {
	switch {
	case e.HasProperty("DTEND"):
		lasts, err = r.untilEnd(e, start)
	case e.HasProperty("DURATION"):
		lasts, err = parseDuration(valueOf(e.ComponentBase, "DURATION"))
	}

	if start.isDate && lasts == (length{}) {
		lasts.wall = day
	}

	return lasts, err
}

func (r *reader) untilEnd(e *event, start moment) (length, error) {
	end, err := momentOf(e.ComponentBase, "DTEND")
	if err != nil || end.tzid == start.tzid || end.tzid == "" {
		return length{wall: end.wall.Sub(start.wall)}, err
	}

	from, fromErr := r.place(start)
	to, toErr := r.place(end)

	return length{elapsed: to.Sub(from)}, cmp.Or(fromErr, toErr)
}

// occurrenceID is the same for every way in which a file may name an occurrence of a series: the date in one of whole
// days, and otherwise the instant.
func (r *reader) occurrenceID(m moment, allDay bool) (string, error) {
	if m.isDate || allDay && (m.atMidnight() || m.tzid != "UTC") {
		return m.wall.Format(dateLayout), nil
	}

	instant, err := r.place(m)
	if !allDay {
		return instant.UTC().Format(timeLayout + "Z"), err
	}

	// It is a local midnight in UTC, whose date depends on the side of the world.
	midnight, err := r.place(m.asDate())

	return m.asDate().wall.Add(instant.Sub(midnight).Round(day)).Format(dateLayout), err
}

// passed reports whether an occurrence is after its rule's UNTIL.
func (r *reader) passed(occurrence, until moment) (bool, error) {
	switch {
	case until.isDate || occurrence.isDate && until.atMidnight():
		return occurrence.asDate().wall.After(until.wall), nil
	case until.tzid == "":
		return occurrence.wall.After(until.wall), nil
	default:
		instant, err := r.place(occurrence)

		return instant.After(until.wall), err
	}
}
