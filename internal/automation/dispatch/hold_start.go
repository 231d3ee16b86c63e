package dispatch

import (
	"context"
	"errors"
)

// startHolds has the holds whose starts_at has come reach their devices. Every shard's loop may call it at once.
func (d *Dispatcher) startHolds(context.Context) error {
	return errors.ErrUnsupported
}
