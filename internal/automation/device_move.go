package automation

import (
	"context"
	"slices"

	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/automation/devicedef"
	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// followDeviceChanges comes last in a transaction that has written devices, and brings their jobs and runs into line.
// For many it may return store.ErrImporting.
func (s *Service) followDeviceChanges(ctx context.Context, tx *postgres.Tx, changes []devicedef.Change) error {
	moves, affected := list.Filter(changes, devicedef.Change.Moves), changedIDs(changes, devicedef.Change.AffectsRuns)

	if len(moves) > 0 {
		// All at once, since shards are locked in order.
		if err := store.LockShards(ctx, tx, store.ShardsOf(append(changedIDs(changes, devicedef.Change.Moves), affected...))...); err != nil {
			return err
		}
	}

	err := store.InChunks(ctx, tx, moves, func(some []devicedef.Change) error { return s.moveJobs(ctx, tx, some) })
	if err != nil || len(affected) == 0 {
		return err
	}

	return s.dispatcher.ApplyDeviceChanges(ctx, tx, affected)
}

// moveJobs gives the devices' jobs their new zones and locations. Their shards must be locked.
func (s *Service) moveJobs(ctx context.Context, tx *postgres.Tx, moves []devicedef.Change) error {
	sites := make(map[string]jobdef.Site, len(moves))
	for _, move := range moves {
		sites[move.New.ID] = move.New.Site()
	}

	jobs, err := store.InheritingJobs(ctx, tx, changedIDs(moves, devicedef.Change.Moves))
	if err != nil {
		return err
	}

	now := s.now()

	return store.InChunks(ctx, tx, jobs, func(some []*jobdef.Job) error {
		var moved []*jobdef.Job

		for _, job := range some {
			site := sites[job.DeviceID]

			// A job may have come to need the location since the change was checked.
			if job.LocationFromDevice && site.Latitude == nil {
				return locationInUse(job)
			}

			if next := job.Moved(site, now); next != nil {
				moved = append(moved, next)
			}
		}

		if len(moved) == 0 {
			return nil
		}

		return s.writeJobChanges(ctx, tx, moved, now)
	})
}

// locationsInUse returns an error for each device that would lose the location which one of its jobs needs.
func locationsInUse(ctx context.Context, from store.Sender, changes ...devicedef.Change) (map[string]error, error) {
	refused := map[string]error{}

	for some := range slices.Chunk(changedIDs(changes, devicedef.Change.RemovesLocation), store.BatchSize) {
		jobs, err := store.InheritingJobs(ctx, from, some)
		if err != nil {
			return nil, err
		}

		for _, job := range jobs {
			if job.LocationFromDevice && refused[job.DeviceID] == nil {
				refused[job.DeviceID] = locationInUse(job)
			}
		}
	}

	return refused, nil
}

func locationInUse(job *jobdef.Job) error {
	return apierror.Invalid("location", "job %d follows the sun where device %s stands; first give that job a location of its own, or another schedule",
		job.ID, job.DeviceID)
}

func changedIDs(changes []devicedef.Change, wanted func(devicedef.Change) bool) []string {
	return list.Map(list.Filter(changes, wanted), func(change devicedef.Change) string { return change.New.ID })
}
