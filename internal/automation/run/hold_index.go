package run

import (
	"cmp"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/internal/list"
)

// A selector is a text that a hold and the devices which it may cover have in common. Holds are looked up by their
// selectors, here and in the database, so that those on other devices cost nothing. Selectors are stored data.
const (
	selectsAll    = "all"
	selectsDevice = "device "
	selectsLabel  = "label "
)

// Selectors returns the hold's selectors, and how many of them a run must have to be covered.
func (h *Hold) Selectors() (selectors []string, needed int) {
	if len(h.DeviceIDs) > 0 {
		return list.Map(h.DeviceIDs, func(id string) string { return selectsDevice + id }), 1
	}

	if selectors = list.Distinct(appendLabels(appendLabels(nil, h.Labels), h.Scope)); len(selectors) == 0 {
		return []string{selectsAll}, 1
	}

	return selectors, len(selectors)
}

// AppendSelectors appends those of the device, and of jobs with those labels.
func (d *Device) AppendSelectors(selectors []string, jobLabels ...map[string]string) []string {
	selectors = appendLabels(append(selectors, selectsAll, selectsDevice+d.ID), d.Labels)

	for _, labels := range jobLabels {
		selectors = appendLabels(selectors, labels)
	}

	return selectors
}

func appendLabels(selectors []string, labels map[string]string) []string {
	for key, value := range labels {
		selectors = append(selectors, selectsLabel+key+"="+value)
	}

	return selectors
}

// Holds is some holds, indexed. The zero value has none.
type Holds struct {
	// NextStart is the earliest start of any hold that has yet to be started, whether or not it is among these.
	NextStart *time.Time

	byID       map[int64]*Hold
	bySelector map[string][]*Hold
}

// IndexHolds files a hold on labels under only the rarest of them, since a run must have them all.
func IndexHolds(holds ...*Hold) Holds {
	index, shared := Holds{byID: map[int64]*Hold{}, bySelector: map[string][]*Hold{}}, map[string]int{}

	for _, h := range holds {
		selectors, _ := h.Selectors()
		for _, selector := range selectors {
			shared[selector]++
		}
	}

	for _, h := range holds {
		selectors, needed := h.Selectors()
		if needed > 1 {
			selectors = []string{slices.MinFunc(selectors, func(a, b string) int { return cmp.Compare(shared[a], shared[b]) })}
		}

		for _, selector := range selectors {
			index.bySelector[selector] = append(index.bySelector[selector], h)
		}

		index.byID[h.ID] = h
	}

	return index
}

// InForce reports whether there is such a hold among them, and it is in force.
func (holds Holds) InForce(id int64, now time.Time) bool {
	return holds.byID[id] != nil && holds.byID[id].InForce(now)
}

// StartDue reports whether a hold's start has come, though it has reached no device. Nothing unsafe may be sent meanwhile.
func (holds Holds) StartDue(now time.Time) bool {
	return holds.NextStart != nil && !now.Before(*holds.NextStart)
}

// Covering returns those that cover an unsafe run of the device: emergency stops first, and then the oldest.
func (holds Holds) Covering(d *Device, source Source) []*Hold {
	return list.Filter(holds.near(d, source.Labels), func(h *Hold) bool { return h.covers(d, source) })
}

// Touching returns those that cover any part of a device whose jobs have those labels.
func (holds Holds) Touching(d *Device, jobLabels []map[string]string) []*Hold {
	return list.Filter(holds.near(d, jobLabels...), func(h *Hold) bool {
		return h.covers(d, Source{Direct: true}) ||
			slices.ContainsFunc(jobLabels, func(labels map[string]string) bool { return h.selects(d, labels) })
	})
}

// near returns those that share a selector with the device, or that it remembers.
func (holds Holds) near(d *Device, jobLabels ...map[string]string) (found []*Hold) {
	if len(holds.byID) == 0 {
		return nil
	}

	for _, selector := range d.AppendSelectors(nil, jobLabels...) {
		found = append(found, holds.bySelector[selector]...)
	}

	for _, id := range d.HoldIDs {
		if h := holds.byID[id]; h != nil {
			found = append(found, h)
		}
	}

	slices.SortFunc(found, func(a, b *Hold) int { return cmp.Or(trueFirst(a.Stop, b.Stop), cmp.Compare(a.ID, b.ID)) })

	return slices.Compact(found)
}
