package automation

import "slices"

func each[Item, Value any](items []Item, value func(Item) Value) []Value {
	values := make([]Value, len(items))
	for i, item := range items {
		values[i] = value(item)
	}

	return values
}

func filter[Item any](items []Item, keep func(Item) bool) []Item {
	return slices.DeleteFunc(slices.Clone(items), func(item Item) bool { return !keep(item) })
}

// distinct keeps the first of each id, in order.
func distinct(ids []string) []string {
	seen := make(map[string]bool, len(ids))

	return filter(ids, func(id string) bool {
		first := !seen[id]
		seen[id] = true

		return first
	})
}
