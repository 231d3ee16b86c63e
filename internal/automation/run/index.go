package run

import (
	"iter"
	"math"
	"slices"
)

type label struct{ key, value string }

// index finds what may select a device, without asking everything that selects. The zero value is empty.
type index[T any] struct {
	forAll   []T
	byDevice map[string][]T
	byLabel  map[label][]T
}

// add files an item under each device that it names, or else under only one of its labels, since a device must have them all.
func (x *index[T]) add(item T, deviceIDs []string, labels map[string]string) {
	if x.byDevice == nil {
		x.byDevice, x.byLabel = map[string][]T{}, map[label][]T{}
	}

	switch {
	case len(deviceIDs) > 0:
		for _, id := range deviceIDs {
			x.byDevice[id] = append(x.byDevice[id], item)
		}
	case len(labels) > 0:
		rarest := x.rarest(labels)
		x.byLabel[rarest] = append(x.byLabel[rarest], item)
	default:
		x.forAll = append(x.forAll, item)
	}
}

// rarest keeps the lists short when many items share a label.
func (x *index[T]) rarest(labels map[string]string) (rarest label) {
	fewest := math.MaxInt

	for key, value := range labels {
		if filed := len(x.byLabel[label{key, value}]); filed < fewest {
			rarest, fewest = label{key, value}, filed
		}
	}

	return rarest
}

// near yields the items that are filed for all, under the device, or under one of its labels.
func (x *index[T]) near(deviceID string, labels map[string]string) iter.Seq[T] {
	return func(yield func(T) bool) {
		stopped := func(items []T) bool { return slices.ContainsFunc(items, func(item T) bool { return !yield(item) }) }

		if stopped(x.forAll) || stopped(x.byDevice[deviceID]) || len(x.byLabel) == 0 {
			return
		}

		for key, value := range labels {
			if stopped(x.byLabel[label{key, value}]) {
				return
			}
		}
	}
}
