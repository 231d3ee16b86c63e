//go:build upgrade

package upgrade

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"sync"
	"syscall"
	"testing"

	"connectrpc.com/connect/v2"
	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/client"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/postgres/builtin"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

const newerSchema = "a newer Dakik has migrated the database"

// This notes who has committed writes to which schema. The released replicas' sessions name no schema.
const recordWrites = `
	CREATE TABLE writes (released boolean, schema bigint);
	CREATE FUNCTION record_write() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
		INSERT INTO writes SELECT current_setting('application_name') ~ '^dakik/\w+$', max(version_id) FROM goose_db_version;
		RETURN NULL;
	END $$;
	DO $$ DECLARE name text; BEGIN
		FOR name IN SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename NOT IN ('writes', 'goose_db_version') LOOP
			EXECUTE format('CREATE TRIGGER record_write AFTER INSERT OR UPDATE OR DELETE ON %I FOR EACH ROW EXECUTE FUNCTION record_write()', name);
		END LOOP;
	END $$`

// cluster is a database that outlives its replicas.
type cluster struct {
	url      string
	observer *pgx.Conn
}

func startCluster(t *testing.T) *cluster {
	t.Helper()

	database, err := builtin.StartTemporary(t.Context(), builtin.Config{})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, database.Stop()) })

	return &cluster{url: database.URL(), observer: postgrestest.Connect(t, database.URL())}
}

func (c *cluster) launch(t *testing.T, bin string) *deployment {
	t.Helper()

	const adminKey = "the-admin-key-of-every-replica"

	return &deployment{adminKey: adminKey, server: startProcess(t, nil, filepath.Join(bin, "dakik"),
		"serve", "--listen", "127.0.0.1:0", "--database-url", c.url, "--admin-key", adminKey)}
}

func (c *cluster) startReplica(t *testing.T, bin string) *deployment {
	t.Helper()

	replica := c.launch(t, bin)
	replica.connect(t)

	return replica
}

func (c *cluster) count(t *testing.T, from string, args ...any) (count int) {
	t.Helper()
	require.NoError(t, c.observer.QueryRow(t.Context(), "SELECT count(*) FROM "+from, args...).Scan(&count))

	return count
}

func (c *cluster) waitForLeader(t *testing.T, replica *deployment) {
	t.Helper()

	waitUntil(t, "the replica leads", func() bool {
		return c.count(t, "leader_lease WHERE expires_at > now() AND holder LIKE $1", fmt.Sprint("%/", replica.server.command.Process.Pid)) == 1
	})
}

// startTwoReleased returns the leader, which has a command to send every second, and then the follower.
func (c *cluster) startTwoReleased(t *testing.T) []*deployment {
	t.Helper()

	leader := c.startReplica(t, releasedBin)
	c.waitForLeader(t, leader)

	_, err := c.observer.Exec(t.Context(), recordWrites)
	require.NoError(t, err)

	for i := range 20 {
		leader.createJob(t, &automationv1.Job{DeviceId: fmt.Sprint("ticks-", i), ScheduleType: interval, ScheduleExpr: "1s", CommandType: "RESTART"})
	}

	return []*deployment{leader, c.startReplica(t, releasedBin)}
}

// requireShutOut waits for the released replicas to exit, and checks that today's works in their place.
func (c *cluster) requireShutOut(t *testing.T, released []*deployment, today *deployment) {
	t.Helper()

	for _, replica := range released {
		waitUntil(t, "a released replica exits", replica.server.hasExited)
		require.Equal(t, 1, replica.server.command.ProcessState.ExitCode())
		waitUntil(t, "its gateway's stream ends", replica.commands.ended.Load)
	}

	c.waitForLeader(t, today)
	today.answer(t, "after-the-upgrade", "RESTART", `{}`, nil)

	require.Positive(t, c.count(t, "writes WHERE released AND schema = 5"))
	require.Positive(t, c.count(t, "writes WHERE NOT released AND schema > 5"))
	require.Zero(t, c.count(t, "writes WHERE released AND schema > 5"))
}

// keepBusy sends commands until the replica has exited. It returns the runs that it was promised.
func keepBusy(t *testing.T, replica *deployment, name string) (runs []int64) {
	t.Helper()

	for i := 0; !replica.server.hasExited(); i++ {
		sent, err := replica.Automation.SendCommand(t.Context(), &automationv1.SendCommandRequest{DeviceId: fmt.Sprint(name, "-", i), CommandType: "PUMP_STOP"})
		if err == nil {
			runs = append(runs, sent.GetRun().GetId())
		} else if answer, ok := errors.AsType[*connect.Error](err); ok && answer.IsRemote() {
			assert.Equal(t, connect.CodeUnavailable, connect.CodeOf(err), "a caller is told to try again: %v", err)
		}
	}

	return runs
}

func TestReleasedReplicasUnderLoadGiveWay(t *testing.T) {
	t.Parallel()

	c := startCluster(t)
	released := c.startTwoReleased(t)

	var (
		busy     sync.WaitGroup
		promised [6][]int64
	)

	t.Cleanup(busy.Wait)

	for i := range promised {
		busy.Go(func() { promised[i] = keepBusy(t, released[i%2], fmt.Sprint("caller-", i)) })
	}

	gateway := released[1].dial(t, released[1].createKey(t, "gateway", apiv1.Role_ROLE_GATEWAY).GetSecret())
	acknowledge := client.GatewayConfig{
		Handler: func(context.Context, *automationv1.Command) error { return nil }, Logger: slog.New(slog.DiscardHandler),
	}

	go gateway.RunGateway(t.Context(), acknowledge) //nolint:errcheck // It only adds load, until its replica has exited.

	waitUntil(t, "commands flow", func() bool {
		return c.count(t, "automation_job_runs WHERE status = 'acked' AND origin = 'scheduled'") > 20
	})

	today := c.startReplica(t, todaysBin)
	c.requireShutOut(t, released, today)
	busy.Wait()

	for _, runs := range promised {
		require.NotEmpty(t, runs)
		require.Len(t, runs, c.count(t, "automation_job_runs JOIN automation_devices d ON d.id = device_id WHERE automation_job_runs.id = ANY ($1)", runs))
	}

	require.Zero(t, c.count(t, "pg_stat_database WHERE deadlocks > 0"))

	// As its supervisor would restart it.
	restarted := c.launch(t, releasedBin).server
	waitUntil(t, "the released binary exits", restarted.hasExited)
	require.Contains(t, restarted.stderr.String(), newerSchema)
}

func TestAReleasedLeaderThatSleptThroughTheUpgradeGivesWay(t *testing.T) {
	t.Parallel()

	c := startCluster(t)
	released := c.startTwoReleased(t)

	for _, replica := range released {
		require.NoError(t, replica.server.command.Process.Signal(syscall.SIGSTOP))
	}

	today := c.startReplica(t, todaysBin)
	c.waitForLeader(t, today)

	for _, replica := range released {
		require.NoError(t, replica.server.command.Process.Signal(syscall.SIGCONT))
	}

	c.requireShutOut(t, released, today)
	require.Contains(t, released[0].server.stderr.String(), newerSchema)
}
