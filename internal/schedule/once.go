package schedule

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"time"
)

// once fires at a single instant.
type once int64

// onceSyntax captures the date, the hour and minute, the second, the fraction and the offset.
// time.Parse alone would let through an offset of +24:60, and drop a fraction's tenth digit.
var onceSyntax = regexp.MustCompile(
	`^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d)(?:(:\d\d)(?:\.(\d+))?)?(Z|[+-](?:[01]\d|2[0-3]):[0-5]\d)?$`)

func parseOnce(expr string, location *time.Location) (rule, error) {
	parts := onceSyntax.FindStringSubmatch(strings.ToUpper(expr))
	if parts == nil {
		return nil, fmt.Errorf("%q is not a date and time; write 2026-03-12T21:15:00Z, or 2026-03-12 21:15 for local time", expr)
	}

	date, clock, second, fraction, offset := parts[1], parts[2], parts[3], parts[4], parts[5]

	written, err := time.Parse(time.RFC3339, date+"T"+clock+cmp.Or(second, ":00")+cmp.Or(offset, "Z"))
	if err != nil {
		return nil, fmt.Errorf("%q names a date or a time of day that does not exist", expr)
	}

	instant := written.Unix()
	skipped := false

	if offset == "" {
		instant = firstReaching(location, written.Unix())
		skipped = instant+spanFrom(location, instant).offset != written.Unix()
	}

	// Rounding up means that the job never fires early. The end of a gap is late enough already.
	if strings.Trim(fraction, "0") != "" && !skipped {
		instant++
	}

	if instant < firstSecond || instant > lastSecond {
		return nil, fmt.Errorf("%q lies outside the years 1 to 9999 in UTC", expr)
	}

	return once(instant), nil
}

func (o once) first(from, through int64) (int64, bool) {
	return int64(o), from <= int64(o) && int64(o) <= through
}

func (o once) count(from, through int64) int64 {
	if _, found := o.first(from, through); found {
		return 1
	}

	return 0
}
