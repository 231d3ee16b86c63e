package dispatch

import (
	"context"
	"time"

	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// WriteOffRuns ends every open run but the commands of holds, with its outcome unknown, and counts them.
func (d *Dispatcher) WriteOffRuns(ctx context.Context) (count int32, err error) {
	now := d.now()

	err = store.ShardTx(ctx, d.db, store.AllShards(), func(tx *postgres.Tx) error {
		open, err := store.OpenRunsOfType(ctx, tx, "")
		if err != nil {
			return err
		}

		devices, types, err := store.LoadStates(ctx, tx, d.catalogs, devicesOfOpen(open))
		if err != nil {
			return err
		}

		err = d.changeEach(ctx, tx, idsOfOpen(open), now, func(r *run.Run) {
			if devices[r.DeviceID].WriteOff(r, types, now) {
				count++
			}
		})
		if err != nil {
			return err
		}

		return d.saveStates(ctx, tx, devices, now)
	})

	return count, err
}

// WriteOffOccurrences gives each job that is due one MISSED run, with its outcome unknown, for all its occurrences
// up to now, and counts those. Call it after WriteOffRuns.
func (d *Dispatcher) WriteOffOccurrences(ctx context.Context) (count int64, err error) {
	now := d.now()

	writeOff := func(j *run.DueJob) bool {
		j.WrittenOff = true

		return true
	}

	for _, shard := range store.AllShards() {
		for more := true; more; {
			err := store.ShardTx(ctx, d.db, []int16{shard}, func(tx *postgres.Tx) error {
				work, err := store.FindWork(ctx, tx, shard, nil, store.Period{}, time.Time{}, now)
				if err != nil {
					return err
				}

				missed, err := d.createRuns(ctx, tx, list.Distinct(work.DueDevices), now, writeOff)
				count, more = count+missed, len(work.DueDevices) > 0

				return err
			})
			if err != nil {
				return 0, err
			}
		}
	}

	return count, nil
}
