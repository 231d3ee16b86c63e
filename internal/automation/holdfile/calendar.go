// Package holdfile reads the events of an iCalendar file (RFC 5545) as the periods of holds. It needs no database and
// never reads the clock.
//
// A date or a local time is kept as a wall time: a time.Time in UTC that shows what the file says. Rules repeat in wall
// time, and only the results are placed in their zone.
package holdfile

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	ics "github.com/arran4/golang-ical"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxHeadBytes limits a line's name and parameters, for which the parser's memory grows with the square.
const maxHeadBytes = 400

var (
	lineBreak = regexp.MustCompile(`\r*\n|\r`)
	lineName  = regexp.MustCompile(`^[A-Za-z0-9-]*`)
	lineHead  = regexp.MustCompile(`^(?:\\.|[^:"]|"[^"]*")*`)

	// usedNames are the only lines that are parsed, so that a flaw in a description or an address does no harm.
	usedNames = strings.Fields(`BEGIN END METHOD X-WR-TIMEZONE UID SEQUENCE SUMMARY STATUS DTSTART DTEND DURATION RRULE RDATE
		EXDATE EXRULE RECURRENCE-ID TZID TZOFFSETFROM TZOFFSETTO`)
)

// Calendar is a file that has been parsed.
type Calendar struct {
	// Zone is the IANA name of the calendar's own zone, or empty.
	Zone string

	events    []*event
	timezones map[string]*ics.VTimezone
}

// Parse reads a file in UTF-8, or in UTF-16 with a byte order mark.
func Parse(content []byte) (*Calendar, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	text = bytes.TrimLeft(lineBreak.ReplaceAll(text, []byte("\n")), " \t")

	switch first, _, _ := bytes.Cut(bytes.TrimSpace(text), []byte("\n")); {
	case bytes.HasPrefix(content, []byte("PK\x03\x04")):
		return nil, errors.New("this is a ZIP archive; unpack it, and give the .ics file in it")
	case err != nil || !bytes.EqualFold(bytes.TrimSpace(first), []byte("BEGIN:VCALENDAR")):
		return nil, errors.New("this is not an iCalendar file, which begins with BEGIN:VCALENDAR; export the calendar as .ics")
	case !bytes.HasSuffix(bytes.ToUpper(bytes.TrimSpace(text)), []byte("END:VCALENDAR")):
		return nil, errors.New("the file does not end with END:VCALENDAR, so some of it may be missing; export it again")
	}

	parsed, err := ics.ParseCalendarWithOptions(bytes.NewReader(text),
		ics.WithPropertyParser(parseLine), ics.WithUnknownPropertyHandler(ics.AcceptUnknownPropertyHandler))
	if errors.Is(err, ics.ErrUnexpectedCalendarEnd) {
		return nil, errors.New("the file has more than one calendar; import each on its own")
	} else if err != nil {
		return nil, fmt.Errorf("the file cannot be read: %.300s", err.Error())
	}

	return newCalendar(parsed)
}

func parseLine(content ics.ContentLine) (*ics.BaseProperty, error) {
	line := strings.TrimSpace(string(content))
	name := strings.ToUpper(lineName.FindString(line))

	switch {
	case !slices.Contains(usedNames, name):
		return nil, ics.ErrPropertySkipped
	case !utf8.ValidString(line):
		return nil, fmt.Errorf("%s is not in UTF-8; save the file as UTF-8", name)
	case len(lineHead.FindString(line)) > maxHeadBytes:
		return nil, fmt.Errorf("the parameters of %s take more than %d bytes", name, maxHeadBytes)
	}

	property, err := ics.ParseProperty(ics.ContentLine(line))
	if err != nil || property == nil {
		return nil, fmt.Errorf("%.80q is not a valid line", line)
	}

	parameters := map[string][]string{}
	for key, values := range property.ICalParameters {
		parameters[strings.ToUpper(key)] = values
	}

	property.IANAToken, property.ICalParameters, property.Value = name, parameters, strings.TrimSpace(property.Value)
	if name == "BEGIN" || name == "END" {
		property.Value = strings.ToUpper(property.Value)
	}

	return property, nil
}

func newCalendar(parsed *ics.Calendar) (*Calendar, error) {
	c, cancelled := &Calendar{timezones: map[string]*ics.VTimezone{}}, false

	for _, property := range parsed.CalendarProperties {
		switch property.IANAToken {
		case "METHOD":
			cancelled = strings.EqualFold(property.Value, "CANCEL")
		case "X-WR-TIMEZONE":
			// Google's calendars of public holidays say UTC, whatever their country.
			if name := ianaName(property.Value); !slices.Contains([]string{"UTC", "Etc/UTC", "GMT", "Etc/GMT"}, name) {
				c.Zone = name
			}
		}
	}

	for _, timezone := range parsed.Timezones() {
		c.timezones[valueOf(&timezone.ComponentBase, "TZID")] = timezone
	}

	for _, component := range parsed.Events() {
		c.events = append(c.events, newEvent(&component.ComponentBase, cancelled))
	}

	if len(c.events) == 0 {
		return nil, errors.New("the calendar has no events")
	}

	return c, nil
}

// valueOf is empty if the component lacks the property.
func valueOf(component *ics.ComponentBase, name ics.ComponentProperty) string {
	if property := component.GetProperty(name); property != nil {
		return property.Value
	}

	return ""
}
