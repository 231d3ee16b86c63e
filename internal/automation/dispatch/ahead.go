package dispatch

import (
	"context"
	"time"

	"github.com/dakik-dev/dakik/internal/automation/prepare"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// Prepare does a batch of a coming burst ahead of its time. It returns when to call it again, or zero if no burst is near.
// Calls must not overlap.
func (d *Dispatcher) Prepare(ctx context.Context) (time.Time, error) {
	return d.preparer.Pass(ctx)
}

// decideAhead is a pass as of a coming instant, for the devices to which nothing can happen before it unless somebody touches them.
// A hold that starts by then reaches its devices before anything is published, so nothing need wait for it here.
func (d *Dispatcher) decideAhead(
	ctx context.Context, tx *postgres.Tx, deviceIDs []string, gate *run.Gate, instant time.Time,
) (prepare.Decision, error) {
	b, err := d.readBatch(ctx, tx, deviceIDs, nil, instant)
	if err != nil {
		return prepare.Decision{}, err
	}

	b.devices = list.Filter(b.devices, func(d *device) bool {
		idle := len(d.Runs) == 0 && !d.hasQueue && len(d.Limits) == 0

		return idle && len(d.due) == 1 && d.due[0].NextRunAt.Equal(instant) && d.due[0].UnreadableSince == nil
	})

	err = b.decide(ctx, pass{gate: gate}, false, false)
	all := b.contents()

	return prepare.Decision{Devices: all.devices, Jobs: all.jobs, Catalog: b.catalog}, err
}
