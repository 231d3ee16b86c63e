package automation

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/ent/adjustment"
	"github.com/dakik-dev/dakik/ent/hold"
	"github.com/dakik-dev/dakik/ent/job"
	"github.com/dakik-dev/dakik/ent/jobrun"
	"github.com/dakik-dev/dakik/ent/pendingstop"
	"github.com/dakik-dev/dakik/ent/startlimit"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// These are for a database that has gone back in time, while no replica serves it.

// WriteOffRuns ends every open run with its outcome unknown, and counts them.
func (s *Service) WriteOffRuns(ctx context.Context) (int32, error) {
	return s.dispatcher.WriteOffRuns(ctx)
}

// WriteOffOccurrences gives each job that is due one MISSED run, with its outcome unknown, for all its occurrences
// up to now, and counts those. Call it after WriteOffRuns.
func (s *Service) WriteOffOccurrences(ctx context.Context) (int64, error) {
	return s.dispatcher.WriteOffOccurrences(ctx)
}

// StopAfterWriteOff orders an emergency stop of everything, and returns its hold. Every device gets PUMP_STOP, since any pump may have
// been started in the lost time. It cancels no execution, since that would undo steps on the word of a database that does not know how
// far they had got.
func (s *Service) StopAfterWriteOff(ctx context.Context, tx *postgres.Tx, reason string) (id int64, err error) {
	created, err := s.createHold(ctx, tx, &automationv1.CreateHoldRequest{
		Hold: &automationv1.Hold{All: true, Stop: true, CommandType: "PUMP_STOP", Reason: reason},
	})
	if err != nil {
		return 0, err
	}

	id = created.GetHold().GetId()
	_, err = tx.PendingStop.Delete().Where(pendingstop.HoldID(id)).Exec(ctx)

	return id, err
}

// SkipLostIDs queues the statements that keep a restored database from giving out an id again.
func SkipLostIDs(batch *pgx.Batch) {
	postgres.SkipIDs(batch, postgres.LargeGap, jobrun.Table)
	postgres.SkipIDs(batch, postgres.SmallGap, job.Table, hold.Table, adjustment.Table, startlimit.Table)
}
