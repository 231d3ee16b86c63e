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

// sluice stops the first attempt at an import as it audits its first rows, which it has then written and locked.
type sluice struct {
	*farm

	conn *pgx.Conn
}

func newSluice(t *testing.T) sluice {
	t.Helper()

	f := newFarm(t)
	s := sluice{farm: f, conn: postgrestest.Connect(t, f.DatabaseURL)}

	_, err := s.conn.Exec(t.Context(), `
		CREATE SEQUENCE entries;
		CREATE FUNCTION sluice() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
			IF nextval('entries') = 1 THEN PERFORM pg_advisory_xact_lock_shared(7); END IF;
			RETURN new;
		END $$;
		CREATE TRIGGER sluice BEFORE INSERT ON audit_entries FOR EACH ROW WHEN (new.action = 'ImportJobs') EXECUTE FUNCTION sluice();
		SELECT pg_advisory_lock(7)`)
	require.NoError(t, err)

	return s
}

// awaitWaiters returns once that many sessions wait for a lock.
func (s sluice) awaitWaiters(count int) {
	s.t.Helper()

	require.Eventually(s.t, func() bool {
		var waiting int

		err := s.conn.QueryRow(s.t.Context(), `SELECT count(*) FROM pg_stat_activity
			WHERE datname = current_database() AND wait_event = 'advisory'`).Scan(&waiting)

		return err == nil && waiting == count
	}, time.Minute, 5*time.Millisecond)
}

// awaitRollbacks returns once callers have given way that many times.
func (s sluice) awaitRollbacks(count int) {
	s.t.Helper()

	require.Eventually(s.t, func() bool {
		var rollbacks int

		err := s.conn.QueryRow(s.t.Context(), "SELECT xact_rollback FROM pg_stat_database WHERE datname = current_database()").Scan(&rollbacks)

		return err == nil && rollbacks >= count
	}, time.Minute, 5*time.Millisecond)
}

func (s sluice) open() {
	s.t.Helper()

	_, err := s.conn.Exec(s.t.Context(), "SELECT pg_advisory_unlock_all()")
	require.NoError(s.t, err)
}

// background begins a call, and returns the way to wait for it.
func background[Result any](call func() (Result, error)) func() (Result, error) {
	once := sync.OnceValues(call)

	go func() { _, _ = once() }()

	return once
}

// begin returns once an import has been stopped, and gives the way to let it finish with those counts.
func (s sluice) begin(request *automationv1.ImportJobsRequest) (finish func(want ...int32)) {
	s.t.Helper()

	outcome := background(func() (*automationv1.ImportSummary, error) { return s.tryImport(request) })
	s.awaitWaiters(1)

	return func(want ...int32) {
		s.t.Helper()
		s.open()

		summary, err := outcome()
		require.NoError(s.t, err)
		require.Equal(s.t, want, counts(summary))
	}
}

const atNoon = `"schedule_expr": "0 12 * * *"`

func TestCommandsGoOutDuringAnImport(t *testing.T) {
	s := newSluice(t)
	s.create(`"name": "later"`, atNoon)
	soon := s.create(`"name": "soon"`, everyMinute)
	bystander := s.create(`"name": "bystander"`, atNoon, stop)
	s.none(59 * time.Second)

	finish := s.begin(sheet("device_id,name,command_type,command_payload", "pump,later,RESTART,", "pump,soon,RESTART,"))

	command := s.one(time.Second)
	require.Equal(t, "PUMP_START", command.GetCommandType(), "the import is not yet to be seen")
	s.ack(command)

	s.trigger(bystander)
	s.ack(s.one(0))

	finish(0, 2, 0)
	s.none(0)
	require.Equal(t, "RESTART", s.one(time.Minute).GetCommandType())
	s.requireStates(soon, "acked", "sent")
}

func TestAnImportGivesWayToAJobThatItHasLocked(t *testing.T) {
	s := newSluice(t)
	job := s.create()

	finish := s.begin(sheet("device_id,name,priority", "pump,,1"))
	s.ack(s.one(time.Minute))

	finish(0, 1, 0)
	s.none(0)
	s.requireStates(job, "acked")
	requireFields(t, s.job(job.GetId()), `"priority": 1, "etag": "2", "next_run_at": "2027-03-02T06:00:00Z"`)
	require.Len(t, s.importsAudited(), 1)
}

func TestWhoeverWaitsForAnImportHoldsUpNoCommand(t *testing.T) {
	s := newSluice(t)
	job := s.create(atNoon)
	finish := s.begin(sheet("device_id,name,priority", "pump,,1"))

	// They outnumber the replica's connections.
	triggers := make([]func() (*automationv1.TriggerJobResponse, error), 20)
	for i := range triggers {
		triggers[i] = background(func() (*automationv1.TriggerJobResponse, error) {
			return s.Automation.TriggerJob(t.Context(), &automationv1.TriggerJobRequest{Id: job.GetId()})
		})
	}

	updated := background(func() (*automationv1.Job, error) { return s.update(job, `"name": "renamed"`) })
	put := background(func() (*automationv1.PutCommandTypeResponse, error) {
		return s.Automation.PutCommandType(t.Context(), &automationv1.PutCommandTypeRequest{Source: `syntax = "proto3";
			import "dakik/command/v1/options.proto";
			message Flush { option (dakik.command.v1.command_type) = {name: "FLUSH"}; }`})
	})
	s.awaitRollbacks(2 * len(triggers))
	s.awaitWaiters(1)

	s.send(stop)
	s.one(0)

	finish(0, 1, 0)

	for _, triggered := range triggers {
		run, err := triggered()
		require.NoError(t, err)
		require.EqualValues(t, 1, run.GetRun().GetPriority())
	}

	require.Equal(t, len(triggers), s.count(fmt.Sprint("automation_job_runs WHERE job_id = ", job.GetId())))

	renamed, err := updated()
	require.NoError(t, err)
	requireFields(t, renamed, `"name": "renamed", "priority": 1, "etag": "3"`)

	_, err = put()
	require.NoError(t, err)
}

func TestAnImportCommitsWhileNobodyReadsItsProgress(t *testing.T) {
	f := newFarm(t)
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
	s := newSluice(t)
	edited := s.create(`"name": "edited"`, restart)

	finish := s.begin(sheet(essentials+";priority", "pump;new"+daily+";1", "pump;edited"+daily+";1"))
	s.change(edited, `"labels": {"a": "b"}`)

	finish(1, 1, 0)
	requireFields(t, s.job(edited.GetId()), `"labels": {"a": "b"}, "priority": 1, "etag": "3"`)
}

func TestAnImportRevivesNoJobDeletedMeanwhile(t *testing.T) {
	s := newSluice(t)
	deleted := s.create(`"name": "deleted"`, restart)

	finish := s.begin(sheet(essentials+";priority", "pump;new"+daily+";1", "pump;deleted"+daily+";1"))

	_, err := s.Automation.DeleteJob(t.Context(), &automationv1.DeleteJobRequest{Id: deleted.GetId()})
	require.NoError(t, err)

	finish(2, 0, 0)
	require.Len(t, s.jobs(), 2)
}

func TestAHoldMadeDuringAnImportCoversItsNewLabels(t *testing.T) {
	s := newSluice(t)
	s.occupy()

	job := s.create(atNoon)
	s.trigger(job)

	finish := s.begin(sheet("device_id,name,labels", "pump,,a=b"))

	_, err := s.Automation.CreateHold(t.Context(), parse(t, &automationv1.CreateHoldRequest{}, `"hold": {"labels": {"a": "b"}, "reason": "rain"}`))
	require.NoError(t, err)
	s.requireStates(job, "queued")

	finish(0, 1, 0)
	s.requireStates(job, "ON_HOLD")
}

func TestTwoImportsAtOnceDoubleNothing(t *testing.T) {
	s := newSluice(t)
	file := sheet(essentials, "pump;north"+daily)
	finish := s.begin(file)

	other, waiting := s.StartReplica(), make(chan struct{})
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
			s := newSluice(t)
			job := s.create(restart)
			file := sheet(essentials+";priority", "pump;new"+daily+";1", "pump;"+daily+";1")

			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()

			outcome := background(func() (*automationv1.ImportSummary, error) { return importJobs(ctx, s.Server, file, nil) })
			s.awaitWaiters(1)

			if code == connect.CodeCanceled {
				cancel()
			} else {
				require.NoError(t, s.exec(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity
					WHERE datname = current_database() AND wait_event = 'advisory'`))
			}

			_, err := outcome()
			require.Equal(t, code, connect.CodeOf(err), err)

			s.awaitWaiters(0)
			s.open()
			requireSameJobs(t, []*automationv1.Job{job}, s.jobs())
			require.Empty(t, s.importsAudited())

			s.imports(file, 1, 1, 0)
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
	f := newFarm(t)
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

func TestAnImportDropsNoneOfManyOverdueOccurrences(t *testing.T) {
	// More than one visit can take, on so few devices that each has more than its share.
	const jobs = 10_100

	f := newFarm(t)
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
