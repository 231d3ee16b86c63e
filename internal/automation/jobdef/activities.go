package jobdef

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/dakik-dev/dakik/internal/list"
)

// Starting names the types that start an activity.
func (t CommandTypes) Starting() []string {
	return list.Filter(t.Names(), t.StartsActivity)
}

// StartsActivity reports whether there is such a type, and its commands switch something on.
func (t CommandTypes) StartsActivity(commandType string) bool {
	return t[commandType] != nil && t[commandType].Activity != nil
}

// IsValve reports whether a type's activity ends after any other.
func (t CommandTypes) IsValve(commandType string) bool {
	return t.StartsActivity(commandType) && len(t[commandType].Activity.GetEndsAfter()) > 0
}

// EndsAfter reports whether one type is to another as a valve is to its pump.
func (t CommandTypes) EndsAfter(valve, pump string) bool {
	return t.StartsActivity(valve) && slices.Contains(t[valve].Activity.GetEndsAfter(), pump)
}

// Stops reports whether a command is safe and undoes an unsafe one: it ends that one's activity, or supersedes it.
func (t CommandTypes) Stops(stopType string, stopPayload json.RawMessage, startType string, startPayload json.RawMessage) bool {
	stop, start := t[stopType], t[startType]

	return t.Safe(stopType) && start != nil && !start.Safe &&
		(start.EndedBy(startPayload, stop, stopPayload) || stop.Supersedes(stopPayload, start, startPayload))
}

// Undone names the types that a command of this one may supersede or stop.
func (t CommandTypes) Undone(commandType string) []string {
	kind := t[commandType]
	if kind == nil {
		return nil
	}

	names := slices.Clone(kind.Superseded)

	for name, start := range t {
		if start.Activity.GetEndedBy() == commandType && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}

	return names
}

// Preceding names the types whose activities an emergency stop ends before it sends a command of this one.
func (t CommandTypes) Preceding(stopType string) (names []string) {
	for _, start := range t {
		if start.Activity.GetEndedBy() == stopType {
			names = append(names, start.Activity.GetEndsAfter()...)
		}
	}

	return names
}

// CheckActivities returns an error unless an emergency stop could end every kind of activity.
func (t CommandTypes) CheckActivities() error {
	for _, name := range t.Starting() {
		activity := t[name].Activity

		if err := t[name].CheckStop(t[activity.GetEndedBy()]); err != nil {
			return err
		}

		for _, earlier := range activity.GetEndsAfter() {
			if t[earlier] == nil || t[earlier].Activity == nil {
				return fmt.Errorf("%s ends after %s, which is not a command type with an activity", name, earlier)
			}
		}
	}

	for _, name := range t.Starting() {
		if t.waitsForItself(t[name].Activity.GetEndedBy()) {
			return fmt.Errorf("ends_after goes round in a circle, so an emergency stop would never end %s", name)
		}
	}

	return nil
}

func (t CommandTypes) waitsForItself(stopType string) bool {
	reached := []string{stopType}

	for i := 0; i < len(reached); i++ {
		for _, start := range t.Preceding(reached[i]) {
			stop := t[start].Activity.GetEndedBy()
			if stop == stopType {
				return true
			}

			if !slices.Contains(reached, stop) {
				reached = append(reached, stop)
			}
		}
	}

	return false
}
