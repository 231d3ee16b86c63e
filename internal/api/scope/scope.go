// Package scope carries the devices that a caller is limited to, from whoever authenticated them to the domain.
package scope

import "context"

// Scope is the labels that a device must have for the caller to reach it. The zero value is no limit.
type Scope map[string]string

type key struct{}

// With returns a context whose caller is limited to s.
func With(ctx context.Context, s Scope) context.Context {
	return context.WithValue(ctx, key{}, s)
}

// From returns the scope of the context's caller. The server's own work has no limit.
func From(ctx context.Context) Scope {
	s, _ := ctx.Value(key{}).(Scope)

	return s
}

// Limited reports whether any device is out of reach.
func (s Scope) Limited() bool {
	return len(s) > 0
}

// Includes reports whether a device with those labels is within reach.
func (s Scope) Includes(labels map[string]string) bool {
	for key, wanted := range s {
		if value, has := labels[key]; !has || value != wanted {
			return false
		}
	}

	return true
}
