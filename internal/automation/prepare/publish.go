package prepare

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/eventlog"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// Publish sends a shard's prepared commands whose instant has come, and reports whether it had any. Whatever it cannot send, even
// after an error, is left to the ordinary pass. That includes the devices in skip. Only the shard's loop calls it.
func (p *Preparer) Publish(ctx context.Context, shard int16, gate *run.Gate, skip []string) (found bool, err error) {
	s := &p.shards[shard]

	due := s.preparedBy(p.now())
	if len(due) == 0 {
		return false, nil
	}

	err = store.PassTx(ctx, p.config.DispatchDB, shard, skip, func(tx *postgres.Tx, holdPending bool) error {
		now := p.now()

		starting, err := store.HoldToStart(ctx, tx, now)
		if err != nil {
			return err
		}

		if holdPending || starting != nil {
			return errHoldPending
		}

		catalog, err := p.config.Catalogs.ReadIn(ctx, tx)
		if err != nil {
			return err
		}

		valid := list.Filter(due, func(b *batch) bool { return !b.tooLate(now) && b.catalog.Same(catalog) })
		if len(valid) == 0 || !p.usable(now) {
			return nil
		}

		return p.publish(ctx, tx, shard, valid, gate, skip, now)
	})

	// The hold takes back its own devices. The others are published afterwards, unless that is too late.
	if errors.Is(err, errHoldPending) {
		return false, nil
	}

	s.forget(func(b *batch) bool { return slices.Contains(due, b) })

	return true, err
}

func (p *Preparer) publish(ctx context.Context, tx *postgres.Tx, shard int16, batches []*batch, gate *run.Gate, skip []string, now time.Time) error {
	s := &p.shards[shard]

	batches, err := admittedBy(ctx, tx, gate, batches)
	if err != nil || len(batches) == 0 {
		return err
	}

	changed, unprepared, err := s.findChanges(ctx, tx, shard, batches, now)
	if err != nil {
		return err
	}

	store.TakeBack(tx, preparedAmong(batches, slices.Concat(changed, unprepared, skip)))

	revealed, err := store.RevealPreparations(ctx, tx, list.Map(batches, func(b *batch) int64 { return b.stage.Key }))
	if err != nil {
		return err
	}

	var published []*batch

	for _, b := range batches {
		// Another leader may have deleted it.
		stored := revealed[b.stage.Key]
		if stored == nil {
			continue
		}

		if stored.Incomplete {
			var takenBack []string

			if b, takenBack, err = b.only(ctx, tx, stored.RunIDs); err != nil {
				return err
			}

			unprepared = append(unprepared, takenBack...)
		}

		published = append(published, b)
	}

	eventlog.Publish(tx, list.Map(published, func(b *batch) eventlog.Stage { return b.stage }))

	tx.AfterCommit(func() {
		s.awaitAdvance(published, unprepared, now)

		for _, b := range published {
			p.config.Metrics.RecordDrift(b.instant, len(b.commands))
		}
	})

	return nil
}

// findChanges finds what takes no prepared run back as it happens, since it need not lock the shard, or is only the passing of time.
// It returns the devices whose prepared job has been written or that have a woken run, and those that have another job due.
func (s *shard) findChanges(
	ctx context.Context, tx *postgres.Tx, shard int16, batches []*batch, now time.Time,
) (changed, unprepared []string, err error) {
	due, err := store.DueRows(ctx, tx, shard, now)
	if err != nil {
		return nil, nil, err
	}

	for _, b := range batches {
		for _, c := range b.commands {
			if writer, found := due[c.job.ID]; !found || writer != c.job.Writer {
				changed = append(changed, c.deviceID)
			}

			delete(due, c.job.ID)
		}
	}

	for _, b := range s.published {
		for _, c := range b.commands {
			delete(due, c.job.ID)
		}
	}

	unprepared, woken, err := store.DevicesWithWork(ctx, tx, shard, slices.Collect(maps.Keys(due)), now)

	return append(changed, woken...), unprepared, err
}

// admittedBy leaves out each batch with a command that must wait for a broker after all. Taking a great many back one by one
// would keep the shard from an emergency stop.
func admittedBy(ctx context.Context, tx *postgres.Tx, gate *run.Gate, batches []*batch) (admitted []*batch, err error) {
	if gate == nil {
		return batches, nil
	}

	for _, b := range batches {
		var labelled store.Devices

		if gate.NeedsLabels() {
			if labelled, err = store.LoadDevices(ctx, tx, list.Map(b.commands, func(c command) string { return c.deviceID })); err != nil {
				return nil, err
			}
		}

		refused := func(c command) bool {
			return !gate.Admits(cmp.Or(labelled[c.deviceID], &run.Device{ID: c.deviceID}), &run.Run{Origin: run.Scheduled, AckTimeout: c.ackTimeout})
		}

		if !slices.ContainsFunc(b.commands, refused) {
			admitted = append(admitted, b)
		}
	}

	return admitted, nil
}

// preparedAmong returns those of the devices that have a command in the batches.
func preparedAmong(batches []*batch, deviceIDs []string) (prepared []string) {
	among := make(map[string]bool, len(deviceIDs))
	for _, id := range deviceIDs {
		among[id] = true
	}

	for _, b := range batches {
		for _, c := range b.commands {
			if among[c.deviceID] {
				prepared = append(prepared, c.deviceID)
			}
		}
	}

	return prepared
}

// only returns the batch with none but some of its runs, whose ids are sorted, and the devices of the others.
func (b *batch) only(ctx context.Context, tx *postgres.Tx, runIDs []int64) (left *batch, others []string, err error) {
	left = &batch{instant: b.instant, catalog: b.catalog}

	left.stage, err = b.stage.Filter(ctx, tx, func(index int) bool {
		c := b.commands[index]

		_, found := slices.BinarySearch(runIDs, c.runID)
		if found {
			left.commands = append(left.commands, c)
		} else {
			others = append(others, c.deviceID)
		}

		return found
	})

	return left, others, err
}
