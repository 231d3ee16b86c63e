package app

import (
	"context"

	"github.com/jackc/pgx/v5"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/auth"
	"github.com/dakik-dev/dakik/internal/automation"
	"github.com/dakik-dev/dakik/internal/broker"
	"github.com/dakik-dev/dakik/internal/eventlog"
	"github.com/dakik-dev/dakik/internal/notification"
	"github.com/dakik-dev/dakik/internal/workflow"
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
// Whatever was unfinished or fell due since may have been done, so it is ended as unknown or handed to an operator. And
// whatever was decided since is forgotten, an emergency stop included, so everything is stopped until somebody has looked.
func (r *Replica) WriteOff(ctx context.Context) (done WrittenOff, err error) {
	ctx = audit.WithActor(ctx, audit.Actor{ID: "server", Name: "dakik restore"})

	if err := r.config.DB.Commit(ctx, invalidateLostIDs()); err != nil {
		return done, err
	}

	if done.Runs, err = r.Automation.WriteOffRuns(ctx); err != nil {
		return done, err
	}

	if done.JobOccurrences, err = r.Automation.WriteOffOccurrences(ctx); err != nil {
		return done, err
	}

	created, err := r.Automation.CreateHold(ctx, &automationv1.CreateHoldRequest{
		Hold: &automationv1.Hold{All: true, Reason: "the database was restored from a backup"},
	})
	if err != nil {
		return done, err
	}

	done.HoldID = created.GetHold().GetId()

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

// invalidateLostIDs keeps what was given out after the backup from being mistaken for something new: an id in a late
// result, a worker's key or a caller's next request, a reader's cursor, and a cookie or a link that was used up.
func invalidateLostIDs() *pgx.Batch {
	batch := &pgx.Batch{}
	automation.SkipLostIDs(batch)
	workflow.SkipLostIDs(batch)
	notification.SkipLostIDs(batch)
	auth.WriteOff(batch)
	eventlog.SkipPositions(batch)
	broker.WriteOff(batch)

	return batch
}
