package automation_test

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

// breakpoint stops the first attempt at an import as it audits its first rows, which it has then written and locked.
type breakpoint struct {
	*fixture

	conn *pgx.Conn
}

func newBreakpoint(t *testing.T) breakpoint {
	t.Helper()

	f := newFixture(t)
	b := breakpoint{fixture: f, conn: postgrestest.Connect(t, f.DatabaseURL)}

	_, err := b.conn.Exec(t.Context(), `
		CREATE SEQUENCE entries;
		CREATE FUNCTION breakpoint() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
			IF nextval('entries') = 1 THEN PERFORM pg_advisory_xact_lock_shared(7); END IF;
			RETURN new;
		END $$;
		CREATE TRIGGER breakpoint BEFORE INSERT ON audit_entries FOR EACH ROW WHEN (new.action = 'ImportJobs') EXECUTE FUNCTION breakpoint();
		SELECT pg_advisory_lock(7)`)
	require.NoError(t, err)

	return b
}

// awaitWaiters returns once that many sessions wait for a lock.
func (b breakpoint) awaitWaiters(count int) {
	b.t.Helper()

	require.Eventually(b.t, func() bool {
		var waiting int

		err := b.conn.QueryRow(b.t.Context(), `SELECT count(*) FROM pg_stat_activity
			WHERE datname = current_database() AND wait_event = 'advisory'`).Scan(&waiting)

		return err == nil && waiting == count
	}, time.Minute, 5*time.Millisecond)
}

// awaitRollbacks returns once callers have given way that many times.
func (b breakpoint) awaitRollbacks(count int) {
	b.t.Helper()

	require.Eventually(b.t, func() bool {
		var rollbacks int

		err := b.conn.QueryRow(b.t.Context(), "SELECT xact_rollback FROM pg_stat_database WHERE datname = current_database()").Scan(&rollbacks)

		return err == nil && rollbacks >= count
	}, time.Minute, 5*time.Millisecond)
}

// resume lets whatever has stopped at the breakpoint go on.
func (b breakpoint) resume() {
	b.t.Helper()

	_, err := b.conn.Exec(b.t.Context(), "SELECT pg_advisory_unlock_all()")
	require.NoError(b.t, err)
}

// background begins a call, and returns the way to wait for it.
func background[Result any](call func() (Result, error)) func() (Result, error) {
	once := sync.OnceValues(call)

	go func() { _, _ = once() }()

	return once
}

// begin returns once an import has been stopped, and gives the way to let it finish with those counts.
func (b breakpoint) begin(request *automationv1.ImportJobsRequest) (finish func(want ...int32)) {
	b.t.Helper()

	outcome := background(func() (*automationv1.ImportSummary, error) { return b.tryImport(request) })
	b.awaitWaiters(1)

	return func(want ...int32) {
		b.t.Helper()
		b.resume()

		summary, err := outcome()
		require.NoError(b.t, err)
		require.Equal(b.t, want, counts(summary))
	}
}

const atNoon = `"schedule_expr": "0 12 * * *"`

func TestCommandsGoOutDuringAnImport(t *testing.T) {
	b := newBreakpoint(t)
	b.create(`"name": "later"`, atNoon)
	soon := b.create(`"name": "soon"`, everyMinute)
	bystander := b.create(`"name": "bystander"`, atNoon, stop)
	b.none(59 * time.Second)

	finish := b.begin(sheet("device_id,name,command_type,command_payload", "pump,later,RESTART,", "pump,soon,RESTART,"))

	command := b.one(time.Second)
	require.Equal(t, "PUMP_START", command.GetCommandType(), "the import is not yet to be seen")
	b.ack(command)

	b.trigger(bystander)
	b.ack(b.one(0))

	finish(0, 2, 0)
	b.none(0)
	require.Equal(t, "RESTART", b.one(time.Minute).GetCommandType())
	b.requireStates(soon, "acked", "sent")
}

func TestAnImportGivesWayToAJobThatItHasLocked(t *testing.T) {
	b := newBreakpoint(t)
	job := b.create()

	finish := b.begin(sheet("device_id,name,priority", "pump,,1"))
	b.ack(b.one(time.Minute))

	finish(0, 1, 0)
	b.none(0)
	b.requireStates(job, "acked")
	requireFields(t, b.job(job.GetId()), `"priority": 1, "etag": "2", "next_run_at": "2027-03-02T06:00:00Z"`)
	require.Len(t, b.importsAudited(), 1)
}

func TestWhoeverWaitsForAnImportDelaysNoCommand(t *testing.T) {
	b := newBreakpoint(t)
	job := b.create(atNoon)
	finish := b.begin(sheet("device_id,name,priority", "pump,,1"))

	// They outnumber the replica's connections.
	triggers := make([]func() (*automationv1.TriggerJobResponse, error), 20)
	for i := range triggers {
		triggers[i] = background(func() (*automationv1.TriggerJobResponse, error) {
			return b.Automation.TriggerJob(t.Context(), &automationv1.TriggerJobRequest{Id: job.GetId()})
		})
	}

	updated := background(func() (*automationv1.Job, error) { return b.update(job, `"name": "renamed"`) })
	put := background(func() (*automationv1.PutCommandTypeResponse, error) {
		return b.Automation.PutCommandType(t.Context(), &automationv1.PutCommandTypeRequest{Source: `syntax = "proto3";
			import "dakik/command/v1/options.proto";
			message Flush { option (dakik.command.v1.command_type) = {name: "FLUSH"}; }`})
	})
	b.awaitRollbacks(2 * len(triggers))
	b.awaitWaiters(1)

	b.send(stop)
	b.one(0)

	finish(0, 1, 0)

	for _, triggered := range triggers {
		run, err := triggered()
		require.NoError(t, err)
		require.EqualValues(t, 1, run.GetRun().GetPriority())
	}

	require.Equal(t, len(triggers), b.count(fmt.Sprint("automation_job_runs WHERE job_id = ", job.GetId())))

	renamed, err := updated()
	require.NoError(t, err)
	requireFields(t, renamed, `"name": "renamed", "priority": 1, "etag": "3"`)

	_, err = put()
	require.NoError(t, err)
}

func TestAnImportCommitsWhileNobodyReadsItsProgress(t *testing.T) {
	f := newFixture(t)
	ctx, reading := audit.WithActor(t.Context(), audit.Actor{ID: "keys/1", Name: "admin"}), make(chan struct{})

	outcome := background(func() (any, error) {
		return nil, f.Replica.Automation.ImportJobs(ctx, fleet(3, 3, "priority", "1"), func(*automationv1.ImportJobsResponse) error {
			<-reading

			return nil
		})
	})

	require.Eventually(t, func() bool { return len(f.jobs()) == 3 }, time.Minute, 5*time.Millisecond)
	close(reading)

	_, err := outcome()
	require.NoError(t, err)
}

func TestAnImportLosesNoEditMadeMeanwhile(t *testing.T) {
	b := newBreakpoint(t)
	edited := b.create(`"name": "edited"`, restart)

	finish := b.begin(sheet(essentials+";priority", "pump;new"+daily+";1", "pump;edited"+daily+";1"))
	b.change(edited, `"labels": {"a": "b"}`)

	finish(1, 1, 0)
	requireFields(t, b.job(edited.GetId()), `"labels": {"a": "b"}, "priority": 1, "etag": "3"`)
}

func TestAnImportRevivesNoJobDeletedMeanwhile(t *testing.T) {
	b := newBreakpoint(t)
	deleted := b.create(`"name": "deleted"`, restart)

	finish := b.begin(sheet(essentials+";priority", "pump;new"+daily+";1", "pump;deleted"+daily+";1"))

	_, err := b.Automation.DeleteJob(t.Context(), &automationv1.DeleteJobRequest{Id: deleted.GetId()})
	require.NoError(t, err)

	finish(2, 0, 0)
	require.Len(t, b.jobs(), 2)
}

func TestAHoldMadeDuringAnImportCoversItsNewLabels(t *testing.T) {
	b := newBreakpoint(t)
	b.occupy()

	job := b.create(atNoon)
	b.trigger(job)

	finish := b.begin(sheet("device_id,name,labels", "pump,,a=b"))

	_, err := b.Automation.CreateHold(t.Context(), parse(t, &automationv1.CreateHoldRequest{}, `"hold": {"labels": {"a": "b"}, "allow_empty": true, "reason": "rain"}`))
	require.NoError(t, err)
	b.requireStates(job, "queued")

	finish(0, 1, 0)
	b.none(0)
	b.requireStates(job, "ON_HOLD")
}

func TestTwoImportsAtOnceDoubleNothing(t *testing.T) {
	b := newBreakpoint(t)
	file := sheet(essentials, "pump;north"+daily)
	finish := b.begin(file)

	other, waiting := b.StartReplica(), make(chan struct{})
	tell := sync.OnceFunc(func() { close(waiting) })

	second := background(func() (*automationv1.ImportSummary, error) {
		return importJobs(t.Context(), other, file, func(progress *automationv1.ImportProgress) {
			if progress.GetStage() == automationv1.ImportStage_IMPORT_STAGE_WAITING {
				tell()
			}
		})
	})

	<-waiting
	finish(1, 0, 0)

	summary, err := second()
	require.NoError(t, err)
	require.Equal(t, []int32{0, 0, 1}, counts(summary))
}

func TestAnImportThatIsCutShortLeavesNothing(t *testing.T) {
	for name, code := range map[string]connect.Code{"cancelled": connect.CodeCanceled, "disconnected": connect.CodeUnavailable} {
		t.Run(name, func(t *testing.T) {
			b := newBreakpoint(t)
			job := b.create(restart)
			file := sheet(essentials+";priority", "pump;new"+daily+";1", "pump;"+daily+";1")

			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()

			outcome := background(func() (*automationv1.ImportSummary, error) { return importJobs(ctx, b.Server, file, nil) })
			b.awaitWaiters(1)

			if code == connect.CodeCanceled {
				cancel()
			} else {
				require.NoError(t, b.exec(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity
					WHERE datname = current_database() AND wait_event = 'advisory'`))
			}

			_, err := outcome()
			require.Equal(t, code, connect.CodeOf(err), err)

			b.awaitWaiters(0)
			b.resume()
			requireSameJobs(t, []*automationv1.Job{job}, b.jobs())
			require.Empty(t, b.importsAudited())

			b.imports(file, 1, 1, 0)
		})
	}
}

// fleet is a file of jobs at six, spread over some devices.
func fleet(jobs, devices int, column, cell string) *automationv1.ImportJobsRequest {
	lines := []string{essentials + ";" + column}
	for i := range jobs {
		lines = append(lines, fmt.Sprintf("d%d;job %d%s;%s", i%devices, i, daily, cell))
	}

	return sheet(lines...)
}

func TestAnImportLetsABurstOfItsJobsGoFirst(t *testing.T) {
	const jobs = store.BatchSize + 1

	// They are all on one device, so that the import cannot see half a burst.
	f := newFixture(t)
	require.Len(t, f.imports(fleet(jobs, 1, "enabled", "yes"), jobs, 0, 0).GetCreated(), 100)
	f.none(59 * time.Second)

	var told []string

	fire := sync.OnceFunc(func() { f.one(time.Second) })

	summary, err := importJobs(t.Context(), f.Server, fleet(jobs, 1, "enabled", "no"), func(progress *automationv1.ImportProgress) {
		told = append(told, fmt.Sprint(progress.GetStage(), " ", progress.GetDone()))

		if progress.GetStage() == automationv1.ImportStage_IMPORT_STAGE_WAITING {
			fire()
		}
	})
	require.NoError(t, err)
	require.Equal(t, []int32{0, jobs, 0}, counts(summary))
	require.Len(t, summary.GetChanged(), 100)

	require.Equal(t, []string{
		"IMPORT_STAGE_READING 0", "IMPORT_STAGE_CHECKING 0", "IMPORT_STAGE_CHECKING 1000", "IMPORT_STAGE_CHECKING 2000",
		"IMPORT_STAGE_WAITING 0", "IMPORT_STAGE_WRITING 1000", "IMPORT_STAGE_WRITING 2000", "IMPORT_STAGE_WRITING 2001",
	}, slices.Compact(told))
	require.Equal(t, jobs, f.count("automation_job_runs WHERE error_code = 'CANCELLED'"))
}

func TestJobsThatAreNearlyDueAreWrittenLateButWithoutTheShards(t *testing.T) {
	f := newFixture(t)
	f.imports(fleet(600, 600, "enabled", "yes"), 600, 0, 0)
	f.imports(fleet(1500, 600, "priority", "1"), 900, 600, 0)
	require.NoError(t, f.exec("UPDATE automation_jobs SET next_run_at = '2027-03-02 06:00Z' WHERE id > 600"))

	// Six is too near for 1,500 jobs to be written before it, but not for 600.
	f.none(time.Minute - 2200*time.Millisecond)

	var written []int32

	_, err := importJobs(t.Context(), f.Server, fleet(1500, 600, "priority", "2"), func(progress *automationv1.ImportProgress) {
		if progress.GetStage() == automationv1.ImportStage_IMPORT_STAGE_WRITING {
			written = append(written, progress.GetDone())
		}
	})
	require.NoError(t, err)
	require.Equal(t, []int32{400, 900, 1500}, written)
}

func TestAnImportDropsNoneOfManyOverdueOccurrences(t *testing.T) {
	// More than one batch can take, on so few devices that each has more than its share.
	const jobs = 10_100

	f := newFixture(t)
	f.imports(fleet(jobs, 2, "priority", "1"), jobs, 0, 0)
	f.Clock.Advance(time.Minute)

	passTime := sync.OnceFunc(func() { f.Clock.Advance(time.Minute) })

	_, err := importJobs(t.Context(), f.Server, fleet(jobs, 2, "priority", "2"), func(progress *automationv1.ImportProgress) {
		if progress.GetStage() == automationv1.ImportStage_IMPORT_STAGE_WAITING {
			passTime()
		}
	})
	require.NoError(t, err)

	require.Equal(t, jobs, f.count("automation_job_runs WHERE status = 'queued' AND priority = 1"))
	require.Equal(t, jobs, f.count("automation_jobs WHERE priority = 2 AND next_run_at = '2027-03-02 06:00Z'"))
	require.Len(t, f.advance(0), 2)
}
