//go:build e2e

package e2e

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/e2e/history"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/sleep"
)

// witness notes each change of a run's status or attempt as it is committed, with who made it and who held the lease.
// A prepared run counts as sent by the commit that publishes it, which deletes its preparation and leaves the run.
// The witness also notes the children that a batch has left behind. It takes no lock, so it fences nobody.
const witness = `
	CREATE SCHEMA witness;

	CREATE TABLE witness.changes (
		place bigserial, run_id bigint, attempt int, device_id text, status text, at timestamptz, writer int, holder text, term bigint,
		key text, type text, scheduled bool, hold_id bigint, valve int);

	CREATE FUNCTION witness.note_runs(runs automation_job_runs[]) RETURNS void LANGUAGE plpgsql AS $$
	BEGIN
		INSERT INTO witness.changes (run_id, attempt, device_id, status, at, writer, holder, term, key, type, scheduled, hold_id, valve)
		SELECT r.id, r.attempt, r.device_id, r.status, clock_timestamp(), current_setting('witness.process')::int, l.holder, l.term,
			r.idempotency_key, r.command_type, r.origin = 'scheduled', coalesce(r.hold_id, 0), coalesce((r.command_payload ->> 'valve')::int, 0)
		FROM unnest(runs) r, leader_lease l;
	END $$;

	CREATE FUNCTION witness.note() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
	BEGIN
		IF TG_OP = 'INSERT' AND NEW.preparation_id IS NULL OR (NEW.status, NEW.attempt) <> (OLD.status, OLD.attempt) THEN
			PERFORM witness.note_runs(ARRAY[NEW]);
		END IF;

		RETURN NULL;
	END $$;

	CREATE CONSTRAINT TRIGGER witness AFTER INSERT OR UPDATE ON automation_job_runs
	DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION witness.note();

	CREATE FUNCTION witness.note_published() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
	BEGIN
		PERFORM witness.note_runs(ARRAY(SELECT r FROM automation_job_runs r WHERE status = 'sent' AND preparation_id = OLD.id));

		RETURN NULL;
	END $$;

	CREATE CONSTRAINT TRIGGER witness AFTER DELETE ON automation_preparations
	DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION witness.note_published();

	CREATE TABLE witness.left_behind (parent_id bigint, child_id bigint, status text, child_status text, at timestamptz);

	CREATE FUNCTION witness.note_children() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
	BEGIN
		INSERT INTO witness.left_behind
		SELECT NEW.id, id, NEW.status, status, clock_timestamp() FROM workflow_executions WHERE parent_id = NEW.id AND ended_at IS NULL;

		RETURN NULL;
	END $$;

	CREATE CONSTRAINT TRIGGER witness AFTER UPDATE ON workflow_executions DEFERRABLE INITIALLY DEFERRED
	FOR EACH ROW WHEN (NEW.ended_at IS NOT NULL OR NEW.step = 'confirm') EXECUTE FUNCTION witness.note_children()`

const selectChanges = `
	SELECT run_id, attempt, device_id, status, at, writer, holder, term, key, type, scheduled, hold_id, valve FROM witness.changes ORDER BY place`

// selectWriteOffs finds the holds that are not the operator's.
const selectWriteOffs = "SELECT id, created_at FROM automation_holds WHERE reason LIKE 'the database %' ORDER BY id"

// selectAtRest leaves out the commands of holds. One that is to close a valve waits for as long as the pump is on.
const selectAtRest = `SELECT
	NOT EXISTS (SELECT FROM automation_jobs WHERE next_run_at IS NOT NULL) AND
	NOT EXISTS (SELECT FROM automation_job_runs WHERE (status IN ('queued', 'sent') OR wake_at IS NOT NULL) AND NOT (safe AND hold_id IS NOT NULL)) AND
	NOT EXISTS (SELECT FROM workflow_executions WHERE ended_at IS NULL) AND
	NOT EXISTS (SELECT FROM workflow_wakeups) AND
	EXISTS (SELECT FROM notification_runs WHERE status IN ('sent', 'cancelled'))`

const selectAllRunsEnded = "SELECT NOT EXISTS (SELECT FROM automation_job_runs WHERE status IN ('queued', 'sent') OR wake_at IS NOT NULL)"

// awaitRest waits until the query says so, and no device owes an answer, since a late one may call for a new stop. It
// leaves it to the checks to say what has not finished when ctx ends.
func (w *world) awaitRest(ctx context.Context, query string) bool {
	for sleep.For(ctx, 500*ms) {
		w.resume(ctx)
		w.redriveStuck(ctx)

		answered := w.deviceResponder.owed.Load() == 0

		if atRest, _ := ask[bool](ctx, w.database, query); atRest && answered {
			return true
		}
	}

	return false
}

func (w *world) readStored() {
	ctx, cancel := context.WithTimeout(w.t.Context(), 2*waitTimeout)
	defer cancel()

	stored := history.Stored{Log: w.readLog(ctx), LostRuns: w.readLostRuns(ctx), Transitions: map[int64][]*workflowv1.Transition{}}

	stored.Jobs = readPages(func(token string) ([]*automationv1.Job, string) {
		page := call(ctx, w.caller, w.Automation.ListJobs, &automationv1.ListJobsRequest{PageSize: 1000, PageToken: token, IncludeOneOff: true})

		return page.GetJobs(), page.GetNextPageToken()
	})

	stored.Runs = readPages(func(token string) ([]*automationv1.Run, string) {
		page := call(ctx, w.caller, w.Automation.ListRuns, &automationv1.ListRunsRequest{PageSize: 1000, PageToken: token})

		return page.GetRuns(), page.GetNextPageToken()
	})

	stored.Holds = readPages(func(token string) ([]*automationv1.Hold, string) {
		page := call(ctx, w.caller, w.Automation.ListHolds, &automationv1.ListHoldsRequest{PageToken: token, IncludeEnded: true})

		return page.GetHolds(), page.GetNextPageToken()
	})

	for _, listed := range readPages(func(token string) ([]*workflowv1.Execution, string) {
		page := call(ctx, w.caller, w.Workflow.ListExecutions, &workflowv1.ListExecutionsRequest{PageToken: token})

		return page.GetExecutions(), page.GetNextPageToken()
	}) {
		whole := call(ctx, w.caller, w.Workflow.GetExecution, &workflowv1.GetExecutionRequest{Id: listed.GetId()})
		steps := call(ctx, w.caller, w.Workflow.ListTransitions, &workflowv1.ListTransitionsRequest{ExecutionId: listed.GetId(), PageSize: 1000})

		stored.Executions, stored.Transitions[listed.GetId()] = append(stored.Executions, whole.GetExecution()), steps.GetTransitions()
	}

	date := w.mailPeers.today.date

	stored.Day = call(ctx, w.caller, w.Notification.GetRun, &notificationv1.GetRunRequest{Date: date}).GetRun()
	stored.Recipients = readPages(func(token string) ([]*notificationv1.Recipient, string) {
		page := call(ctx, w.caller, w.Notification.ListRecipients, &notificationv1.ListRecipientsRequest{Date: date, PageToken: token})

		return page.GetRecipients(), page.GetNextPageToken()
	})

	require.NoError(w.t, session(ctx, w.database.primary.Load(), func(conn *pgx.Conn) (err error) {
		stored.Witnessed, err = readWitnessed(ctx, conn)

		return err
	}), "the database could not be read in time")

	w.record(func(h *history.History) { h.Stored = stored })
}

func readWitnessed(ctx context.Context, conn *pgx.Conn) (witnessed history.Witnessed, err error) {
	rows, _ := conn.Query(ctx, selectChanges)
	if witnessed.Changes, err = pgx.CollectRows(rows, pgx.RowToStructByPos[history.Change]); err != nil {
		return witnessed, err
	}

	rows, _ = conn.Query(ctx, "SELECT * FROM witness.left_behind")
	if witnessed.LeftBehind, err = pgx.CollectRows(rows, pgx.RowToStructByPos[history.LeftBehind]); err != nil {
		return witnessed, err
	}

	rows, _ = conn.Query(ctx, selectWriteOffs)
	witnessed.WriteOffs, err = pgx.CollectRows(rows, pgx.RowToStructByPos[history.WriteOff])

	return witnessed, err
}

func readPages[Item any](read func(token string) (page []Item, next string)) []Item {
	items, token := read("")

	for token != "" {
		var page []Item

		page, token = read(token)
		items = append(items, page...)
	}

	return items
}
