package automation

import (
	"cmp"
	"context"
	"slices"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/hold"
	"github.com/dakik-dev/dakik/ent/pendingstop"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// These methods hand emergency stops over to whoever sends commands with SendCommands.

// stopsAtOnce is small, since each may name a whole fleet.
const stopsAtOnce = 10

// PendingStops returns, in rising order, the ids of the pending stops: an emergency stop leaves one with the devices that it
// covers, in its own transaction. A pending stop never changes, and outlasts its hold.
func (*Service) PendingStops(ctx context.Context, client *ent.Client) ([]int64, error) {
	return client.PendingStop.Query().Order(pendingstop.ByID()).IDs(ctx)
}

// StoppedDevices maps each device of those pending stops to the first hold that has stopped it.
func (*Service) StoppedDevices(ctx context.Context, client *ent.Client, stopIDs []int64) (map[string]int64, error) {
	holdOf := map[string]int64{}

	for some := range slices.Chunk(stopIDs, stopsAtOnce) {
		stops, err := client.PendingStop.Query().Where(pendingstop.IDIn(some...)).Order(pendingstop.ByID()).All(ctx)
		if err != nil {
			return nil, err
		}

		for _, stop := range stops {
			for _, id := range stop.DeviceIds {
				holdOf[id] = cmp.Or(holdOf[id], stop.HoldID)
			}
		}
	}

	return holdOf, nil
}

// FinishStops deletes the pending stops whose executions have been cancelled.
func (*Service) FinishStops(ctx context.Context, tx *postgres.Tx, stopIDs []int64) error {
	for some := range slices.Chunk(stopIDs, store.BatchSize) {
		if _, err := tx.PendingStop.Delete().Where(pendingstop.IDIn(some...)).Exec(ctx); err != nil {
			return err
		}
	}

	return nil
}

// EmergencyStops returns those of the holds that are emergency stops, in force or not.
func (s *Service) EmergencyStops(ctx context.Context, holdIDs []int64) ([]int64, error) {
	if len(holdIDs) == 0 {
		return nil, nil
	}

	return s.db.Hold.Query().Where(hold.IDIn(holdIDs...), hold.Stop(true)).IDs(ctx)
}
