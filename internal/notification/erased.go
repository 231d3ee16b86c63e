package notification

import (
	"context"

	"github.com/dakik-dev/dakik/ent"
)

// loadErased returns a test of whether a normalised address has been erased.
func loadErased(context.Context, *ent.Client, settings) (func(address string) bool, error) {
	return func(string) bool { return false }, nil
}
