package app

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/ent/mailsettings"
	entworkflow "github.com/dakik-dev/dakik/ent/workflow"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/alert"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/auth"
	"github.com/dakik-dev/dakik/internal/automation"
	"github.com/dakik-dev/dakik/internal/broker"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/continuity"
	"github.com/dakik-dev/dakik/internal/eventlog"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/notification"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/subscription"
	"github.com/dakik-dev/dakik/internal/workflow"
)

// holdReasons are repeated in each run that the hold ends.
var holdReasons = map[column.WriteOffCause]string{
	column.CauseRestored:    "the database was restored from a backup",
	column.CauseWritesLost:  "the database went back in time: it had lost writes",
	column.CauseNewTimeline: "the database may have gone back in time: it is on a new timeline",
	column.CauseCopied:      "the database may have gone back in time: it is a copy",
}

// WrittenOff is what WriteOff did. The counts leave out what an earlier try had done.
type WrittenOff struct {
	HoldID         int64
	Runs           int32
	JobOccurrences int64

	PausedWorkflows     []string
	Executions          int
	WorkflowOccurrences int64
	BulkOperations      int

	Mail notification.WrittenOff
}

// WriteOff makes safe a database that an operator has restored. It must not be served meanwhile.
func (r *Replica) WriteOff(ctx context.Context) (WrittenOff, error) {
	found, err := continuity.Look(ctx, r.config.DB)
	if err != nil {
		return WrittenOff{}, err
	}

	return r.writeOff(audit.WithActor(ctx, audit.Actor{ID: "server", Name: "dakik restore"}), column.CauseRestored, found.LastSeenAt())
}

// writeOffLoss is WriteOff for a loss that the replicas have found themselves.
func (r *Replica) writeOffLoss(ctx context.Context, review column.Review) error {
	done, err := r.writeOff(audit.WithActor(ctx, audit.Actor{ID: "server", Name: "dakik write-off"}), review.Cause, review.LastSeenAt)
	if err == nil {
		r.config.Logger.Error(holdReasons[review.Cause]+"; everything is on hold until an operator resumes it, as dakik status explains",
			"lost_since", review.LastSeenAt, "hold", done.HoldID, "runs", done.Runs, "job_occurrences", done.JobOccurrences,
			"executions", done.Executions, "workflow_occurrences", done.WorkflowOccurrences, "bulk_operations", done.BulkOperations, "people", done.Mail.People)
	}

	return err
}

// writeOff may be repeated. Whatever was unfinished or fell due since the loss may have been done, so it is ended as
// unknown or handed to an operator. And whatever was decided since is forgotten, an emergency stop included, so everything
// is stopped until somebody has looked.
func (r *Replica) writeOff(ctx context.Context, cause column.WriteOffCause, lostSince time.Time) (done WrittenOff, err error) {
	record, err := r.beginWriteOff(ctx, cause, lostSince)
	if err != nil {
		return done, err
	}

	if done, err = r.writeOffWork(ctx); err != nil {
		return done, err
	}

	// The new stop does all that the hold of an earlier write-off does, which leaves one to release.
	if record.HoldID != 0 {
		if _, err := r.Automation.ReleaseHold(ctx, &automationv1.ReleaseHoldRequest{Id: record.HoldID}); err != nil {
			return done, err
		}
	}

	err = r.config.DB.Tx(ctx, func(tx *postgres.Tx) (err error) {
		if record.HoldID, err = r.Automation.StopAfterWriteOff(ctx, tx, holdReasons[cause]); err != nil {
			return err
		}

		record.EndedAt, record.Finished = r.config.Clock.Now(), record.Finished+1

		return tx.DatabaseState.Update().SetWriteOff(record).Exec(ctx)
	})

	done.HoldID, done.PausedWorkflows, done.Mail.SwitchedOff = record.HoldID, record.PausedWorkflows, record.MailSwitchedOff

	return done, err
}

// beginWriteOff records what is about to be stopped, along with what an earlier write-off or try has left stopped.
func (r *Replica) beginWriteOff(ctx context.Context, cause column.WriteOffCause, lostSince time.Time) (*column.WriteOff, error) {
	db := r.config.DB

	record, err := r.unresumed(ctx)
	if err != nil {
		return nil, err
	}

	running, err := db.Workflow.Query().Where(entworkflow.Paused(false)).Select(entworkflow.FieldName).Strings(ctx)
	if err != nil {
		return nil, err
	}

	mailing, err := db.MailSettings.Query().Where(mailsettings.Enabled(true)).Exist(ctx)
	if err != nil {
		return nil, err
	}

	// Until its hold is released, nobody has made up for an earlier loss.
	if record.HoldID != 0 || record.EndedAt.IsZero() {
		lostSince = cmp.Or(record.LostSince, lostSince)
	}

	record.EndedAt, record.Cause, record.LostSince = time.Time{}, cause, lostSince
	record.PausedWorkflows = list.Distinct(slices.Concat(record.PausedWorkflows, running))
	record.MailSwitchedOff = record.MailSwitchedOff || mailing
	slices.Sort(record.PausedWorkflows)

	return record, db.DatabaseState.Update().SetWriteOff(record).Exec(ctx)
}

func (r *Replica) writeOffWork(ctx context.Context) (done WrittenOff, err error) {
	if err := r.config.DB.Commit(ctx, invalidateLostIDs()); err != nil {
		return done, err
	}

	if done.Runs, err = r.Automation.WriteOffRuns(ctx); err != nil {
		return done, err
	}

	if done.JobOccurrences, err = r.Automation.WriteOffOccurrences(ctx); err != nil {
		return done, err
	}

	if err := r.Workflow.PauseAll(ctx); err != nil {
		return done, err
	}

	if done.BulkOperations, err = r.Workflow.WriteOffBulkOperations(ctx); err != nil {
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
	workflow.SkipLostBulkIDs(batch)
	notification.SkipLostIDs(batch)
	alert.SkipLostIDs(batch)
	subscription.SkipLostIDs(batch)
	auth.WriteOff(batch)
	eventlog.SkipPositions(batch)
	broker.WriteOff(batch)

	return batch
}
