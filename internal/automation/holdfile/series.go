package holdfile

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/dakik-dev/dakik/internal/list"
)

// readSeries reads the events that share a UID.
func (r *reader) readSeries(events []*event) error {
	originals := latest(list.Filter(events, func(e *event) bool { return !e.isReplacement() }))
	replacements := map[string][]*event{}

	// One whose start cannot be read is refused below.
	start, _ := slices.Concat(originals, events)[0].start()

	for _, e := range list.Filter(events, (*event).isReplacement) {
		id, err := r.replacedBy(e, start)
		if err != nil {
			return e.explain(err)
		}

		replacements[id] = append(replacements[id], e)
	}

	for _, e := range originals {
		r.found.mention(e.uid, e)

		if err := r.read(e, "", replacements); err != nil {
			return e.explain(err)
		}
	}

	for _, id := range slices.Sorted(maps.Keys(replacements)) {
		for _, e := range latest(replacements[id]) {
			e.cancelled = e.cancelled || len(originals) > 0 && originals[0].cancelled
			r.found.mention(keyOf(e, id), e)

			if err := r.read(e, id, nil); err != nil {
				return e.explain(err)
			}
		}
	}

	return nil
}

// latest returns the newest versions. There are several only if a program has given different events one UID.
func latest(versions []*event) []*event {
	if len(versions) == 0 {
		return nil
	}

	newest := slices.MaxFunc(versions, func(a, b *event) int { return cmp.Compare(a.sequence, b.sequence) })

	return list.Filter(versions, func(e *event) bool { return e.sequence == newest.sequence })
}

func keyOf(e *event, occurrenceID string) string {
	return e.uid + "\n" + occurrenceID
}

// replacedBy returns the id of the occurrence that an event replaces.
func (r *reader) replacedBy(e *event, seriesStart moment) (string, error) {
	if len(e.GetProperty("RECURRENCE-ID").ICalParameters["RANGE"]) > 0 {
		return "", errors.New("a change to all later occurrences (RANGE) is not supported; end the series there, and begin another")
	}

	replaced, err := momentOf(e.ComponentBase, "RECURRENCE-ID")
	if err != nil {
		return "", err
	}

	return r.occurrenceID(replaced.within(seriesStart), seriesStart.isDate)
}

func (r *reader) read(e *event, occurrenceID string, replaced map[string][]*event) error {
	if e.cancelled {
		r.found.Skipped++
		r.noteCancelled(e, keyOf(e, occurrenceID))

		return nil
	}

	start, err := e.start()
	if err != nil {
		return err
	}

	lasts, err := r.lengthOf(e, start)
	if err != nil {
		return err
	}

	starts := map[string]moment{occurrenceID: start}

	if e.repeats() {
		if starts, err = r.occurrencesOf(e, start, lasts, replaced); err != nil {
			return err
		}
	}

	before := len(r.found.Coming)

	for _, id := range slices.Sorted(maps.Keys(starts)) {
		if err := r.add(Period{Key: keyOf(e, id), Summary: e.summary}, starts[id], lasts); err != nil {
			return err
		}
	}

	if len(r.found.Coming) == before {
		r.found.Skipped++
	}

	return nil
}

// occurrencesOf returns, by id, the starts of a series that are neither long over, beyond the horizon, left out nor replaced.
func (r *reader) occurrencesOf(e *event, start moment, lasts length, replaced map[string][]*event) (map[string]moment, error) {
	all, beyond, err := r.repeat(e.ComponentBase, start, r.horizon, r.passed)
	if err == nil && beyond != nil {
		err = r.noteCut(*beyond)
	}

	if err != nil {
		return nil, err
	}

	exceptions, err := momentsOf(e.ComponentBase, "EXDATE")
	if err != nil {
		return nil, err
	}

	starts, leftOut := map[string]moment{}, map[string]bool{}

	for _, m := range exceptions {
		id, err := r.occurrenceID(m.within(start), start.isDate)
		if err != nil {
			return nil, err
		}

		leftOut[id] = true
	}

	for _, m := range list.Filter(all, func(m moment) bool { return !r.longOver(m, lasts) }) {
		id, err := r.occurrenceID(m.within(start), start.isDate)
		if err != nil {
			return nil, err
		}

		if date := m.wall.Format(dateLayout); !leftOut[id] && !leftOut[date] && replaced[id] == nil && replaced[date] == nil {
			starts[id] = m.within(start)
		}
	}

	return starts, nil
}
