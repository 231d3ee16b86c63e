package app

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/ent/apikey"
	"github.com/dakik-dev/dakik/ent/execution"
	"github.com/dakik-dev/dakik/ent/hold"
	"github.com/dakik-dev/dakik/ent/job"
	"github.com/dakik-dev/dakik/ent/jobrun"
	"github.com/dakik-dev/dakik/ent/recipient"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/notification"
)

// WrittenOff is what WriteOff did.
type WrittenOff struct {
	HoldID         int64
	Runs           int32
	JobOccurrences int64

	PausedWorkflows     []string
	Executions          int
	WorkflowOccurrences int64

	Mail notification.WrittenOff
}

// WriteOff makes safe a database that has gone back in time. It must not be served meanwhile.
//
// Whatever was open or fell due since may have been done, so it is ended as unknown or handed to an operator. And
// whatever was decided since is forgotten, an emergency stop included, so everything is held until somebody has looked.
func (r *Replica) WriteOff(ctx context.Context) (done WrittenOff, err error) {
	ctx = audit.WithActor(ctx, audit.Actor{ID: "server", Name: "dakik restore"})

	if err := r.config.DB.Commit(ctx, forgetTheLostTime()); err != nil {
		return done, err
	}

	if done.Runs, err = r.Automation.WriteOffRuns(ctx); err != nil {
		return done, err
	}

	if done.JobOccurrences, err = r.Automation.WriteOffOccurrences(ctx); err != nil {
		return done, err
	}

	held, err := r.Automation.CreateHold(ctx, &automationv1.CreateHoldRequest{
		Hold: &automationv1.Hold{All: true, Reason: "the database was restored from a backup"},
	})
	if err != nil {
		return done, err
	}

	done.HoldID = held.GetHold().GetId()

	if done.PausedWorkflows, err = r.Workflow.PauseAll(ctx); err != nil {
		return done, err
	}

	if done.Executions, err = r.Workflow.WriteOffExecutions(ctx); err != nil {
		return done, err
	}

	if done.WorkflowOccurrences, err = r.Workflow.WriteOffOccurrences(ctx); err != nil {
		return done, err
	}

	done.Mail, err = r.Notification.WriteOff(ctx)

	return done, err
}

// A leap is more numbers than can have been used since the lease was last renewed. It grows with time, so that two
// restores of one backup do not share numbers either.
const (
	lostSeconds = `(SELECT greatest(0, extract(epoch FROM clock_timestamp() - expires_at))::bigint FROM leader_lease)`

	leap = `(` + lostSeconds + ` + 10) * 100000`
	// shortLeap is for what is made more slowly, and keeps its ids short enough for people and spreadsheets.
	shortLeap = `(` + lostSeconds + ` + 1000) * 1000`
)

func leapIDs(by string) string {
	return `SELECT setval(ids, nextval(ids) + ` + by + `) FROM unnest($1::text[]) name, pg_get_serial_sequence(name, 'id') ids`
}

// forgetTheLostTime keeps what the world still holds from that time from being mistaken for something new: an id in a
// late result, a worker's key or a caller's next request, a reader's cursor, and a cookie or a link that was used up.
func forgetTheLostTime() *pgx.Batch {
	batch := &pgx.Batch{}

	batch.Queue(leapIDs(leap), []string{jobrun.Table, execution.Table})
	batch.Queue(leapIDs(shortLeap), []string{job.Table, hold.Table, apikey.Table, recipient.Table})

	// The log has no gaps, so it cannot leap and keep its events.
	batch.Queue(`UPDATE event_log SET head = head + ` + leap)
	batch.Queue(`UPDATE event_log SET purged = head`)
	batch.Queue(`UPDATE brokers SET position = (SELECT head FROM event_log)`)
	batch.Queue(`TRUNCATE events, sign_ins, sign_in_links`)

	return batch
}
