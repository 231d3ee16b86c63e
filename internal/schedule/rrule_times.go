package schedule

import (
	"cmp"
	"iter"
	"slices"
	"sync"
)

// namesFixedTimes is cron's test for daylight saving. A rule follows the real clock if it recurs at least hourly, and
// leaves open the hour or the minute over which it recurs.
func (p *ruleParts) namesFixedTimes() bool {
	return p.interval*periodSeconds[p.frequency] > secondsPerHour || p.hours != 0 && (p.frequency == hourly || p.minutes != 0)
}

// wallTimes returns the rule's times with no end, and with those before its start too.
func (p *ruleParts) wallTimes(startWall int64) wallTimes {
	slot := periodSeconds[min(p.frequency, daily)]
	times := &ruleTimes{days: p.days(startWall), slot: slot, step: slot, origin: startWall - floorMod(startWall, slot), offsets: []int64{0}}

	// A part that is finer than the frequency adds times to each period, and any other rules periods out.
	for place, given := range [...]set{p.hours, p.minutes, p.seconds} {
		if unit := clockUnits[place]; unit.seconds < slot {
			times.offsets = expand(times.offsets, cmp.Or(given, 1<<unit.at(startWall)), unit.seconds)
		} else {
			times.only[place] = given
		}
	}

	switch {
	case p.frequency <= daily:
		if times.step *= p.interval; p.positions != nil {
			times.offsets = pick(p.positions, len(times.offsets), func(index int) int64 { return times.offsets[index] })
		}
	case p.positions != nil:
		return &pickedTimes{days: times.days, offsets: times.offsets}
	}

	times.slotsLeft = sync.OnceValue(times.countSlotsLeft)

	return times
}

// A clockUnit is the hour, the minute or the second of a wall time.
type clockUnit struct {
	seconds, values int64
}

var clockUnits = [...]clockUnit{{secondsPerHour, 24}, {secondsPerMinute, 60}, {1, 60}}

func (u clockUnit) at(wall int64) int {
	return int(floorMod(wall, u.seconds*u.values) / u.seconds)
}

func expand(offsets []int64, values set, seconds int64) []int64 {
	expanded := make([]int64, 0, len(offsets)*values.size())

	for _, offset := range offsets {
		for index := range values.size() {
			expanded = append(expanded, offset+int64(values.at(index))*seconds)
		}
	}

	return expanded
}

// pick applies BYSETPOS to a number of times in rising order.
func pick(positions []int, size int, at func(index int) int64) (picked []int64) {
	for _, position := range positions {
		index := position - 1
		if position < 0 {
			index = size + position
		}

		if 0 <= index && index < size {
			picked = append(picked, at(index))
		}
	}

	slices.Sort(picked)

	return slices.Compact(picked)
}

// within returns those of some sorted times that lie in [low, high].
func within(times []int64, low, high int64) []int64 {
	first, _ := slices.BinarySearch(times, low)
	end, _ := slices.BinarySearch(times, high+1)

	return times[first:max(first, end)]
}

// ruleTimes are the wall times of a rule that fires at the same offsets in each of its slots. A slot is a second, a
// minute, an hour or a day, and one begins at every step from the origin, on the rule's days.
type ruleTimes struct {
	days               *ruleDays
	slot, step, origin int64
	// only has the hours, the minutes and the seconds at which a slot may begin. An empty set allows all.
	only    [len(clockUnits)]set
	offsets []int64

	// slotsLeft says how many slots a day has from a step on, by that step's place in the day. With that a day, or any part
	// of it, is counted or passed over without a walk.
	slotsLeft func() []int32
}

func (t *ruleTimes) first(low, high int64) (int64, bool) {
	for day := midnightOf(low); day <= high && len(t.offsets) > 0; day += secondsPerDay {
		if !t.days.has(day) || day > low && t.slotsFrom(day, day) == 0 {
			continue
		}

		for slot := range t.slotsBetween(max(low, day), min(high, day+secondsPerDay-1)) {
			if offsets := within(t.offsets, low-slot, high-slot); len(offsets) > 0 {
				return slot + offsets[0], true
			}
		}
	}

	return 0, false
}

func (t *ruleTimes) count(low, high int64) (total int64) {
	for day := midnightOf(low); day <= high; day += secondsPerDay {
		if t.days.has(day) {
			total += t.countOn(day, max(low, day), min(high, day+secondsPerDay-1))
		}
	}

	return total
}

// fewSteps take less time to walk than slotsLeft takes to fill.
const fewSteps = 100

// countOn counts a range within one of the rule's days. Of a long one, it walks only the slots that its ends cut through.
func (t *ruleTimes) countOn(day, low, high int64) int64 {
	from, end := low+floorMod(-low, t.slot), high+1-floorMod(high+1, t.slot)

	if end-from < min(fewSteps*t.step, secondsPerDay) {
		return t.walk(low, high)
	}

	return t.walk(low, from-1) + (t.slotsFrom(day, from)-t.slotsFrom(day, end))*int64(len(t.offsets)) + t.walk(end, high)
}

func (t *ruleTimes) walk(low, high int64) (total int64) {
	if low > high {
		return 0
	}

	for slot := range t.slotsBetween(low, high) {
		total += int64(len(within(t.offsets, low-slot, high-slot)))
	}

	return total
}

// slotsBetween gives the start of each slot that overlaps a range within one day.
func (t *ruleTimes) slotsBetween(low, high int64) iter.Seq[int64] {
	return func(yield func(int64) bool) {
		for slot := t.stepFrom(low - floorMod(low, t.slot)); slot <= high; {
			if skip := t.ruledOutFor(slot); skip > 0 {
				slot = t.stepFrom(slot + skip)
			} else if yield(slot) {
				slot += t.step
			} else {
				return
			}
		}
	}
}

// stepFrom returns the first step at or after a wall time.
func (t *ruleTimes) stepFrom(wall int64) int64 {
	return wall + floorMod(t.origin-wall, t.step)
}

// ruledOutFor returns how much is left of the hour, the minute or the second that rules a slot out, or 0 if none does.
func (t *ruleTimes) ruledOutFor(slot int64) int64 {
	for place, allowed := range t.only {
		if unit := clockUnits[place]; allowed != 0 && !allowed.has(unit.at(slot)) {
			return unit.seconds - floorMod(slot, unit.seconds)
		}
	}

	return 0
}

// slotsFrom returns how many slots of a day begin at or after a wall time.
func (t *ruleTimes) slotsFrom(day, wall int64) int64 {
	place := t.stepFrom(wall) - day
	if place >= secondsPerDay {
		return 0
	}

	return int64(t.slotsLeft()[place/t.slot])
}

func (t *ruleTimes) countSlotsLeft() []int32 {
	left, stride := make([]int32, secondsPerDay/t.slot), t.step/t.slot

	for place := int64(len(left)) - 1; place >= 0; place-- {
		if place+stride < int64(len(left)) {
			left[place] = left[place+stride]
		}

		if t.ruledOutFor(place*t.slot) == 0 {
			left[place]++
		}
	}

	return left
}

// pickedTimes are the wall times that BYSETPOS picks from each week, month or year.
type pickedTimes struct {
	days *ruleDays
	// offsets are the times of each day.
	offsets []int64
}

func (t *pickedTimes) first(low, high int64) (int64, bool) {
	for times := range t.periods(low, high) {
		if len(times) > 0 {
			return times[0], true
		}
	}

	return 0, false
}

func (t *pickedTimes) count(low, high int64) (total int64) {
	for times := range t.periods(low, high) {
		total += int64(len(times))
	}

	return total
}

// periods gives the times in [low, high], a period at a time.
func (t *pickedTimes) periods(low, high int64) iter.Seq[[]int64] {
	return func(yield func([]int64) bool) {
		var days []int64

		timeAt := func(index int) int64 { return days[index/len(t.offsets)] + t.offsets[index%len(t.offsets)] }

		for day, end := t.days.period(midnightOf(low)); day <= high; day, end = t.days.period(end) {
			for days = days[:0]; day < end; day += secondsPerDay {
				if t.days.has(day) {
					days = append(days, day)
				}
			}

			if !yield(within(pick(t.days.positions, len(days)*len(t.offsets), timeAt), low, high)) {
				return
			}
		}
	}
}
