// Package list has the few operations on slices that the standard library lacks.
package list

import "slices"

// Map returns the value of each item.
func Map[Item, Value any](items []Item, value func(Item) Value) []Value {
	values := make([]Value, len(items))
	for i, item := range items {
		values[i] = value(item)
	}

	return values
}

// Filter returns the items to keep, in a new slice.
func Filter[Item any](items []Item, keep func(Item) bool) []Item {
	return slices.DeleteFunc(slices.Clone(items), func(item Item) bool { return !keep(item) })
}

// Distinct keeps the first of each item, in order.
func Distinct[Item comparable](items []Item) []Item {
	seen := make(map[Item]bool, len(items))

	return Filter(items, func(item Item) bool {
		first := !seen[item]
		seen[item] = true

		return first
	})
}
