package builtin

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const (
	childVariable  = "BUILTIN_TEST_CHILD"
	orphanVariable = "BUILTIN_TEST_ORPHAN"

	setChildSubreaper = 36 // PR_SET_CHILD_SUBREAPER
)

// When run again by startChild, the test binary stands in for Dakik until it is killed.
func init() {
	if os.Getenv(childVariable) == "" {
		return
	}

	if os.Getenv(orphanVariable) != "" {
		parentDeathSignal = 0
	}

	forbidDownloads()

	server, err := Start(context.Background(), Config{DataDir: "./data"})
	if err != nil {
		panic(err)
	}

	fmt.Println(server.URL())

	_, _ = io.Copy(io.Discard, os.Stdin)
	_ = server.Stop()

	os.Exit(0)
}

type child struct {
	command *exec.Cmd
	output  *bufio.Reader
}

func startChild(t *testing.T, dir string, environment ...string) child {
	t.Helper()

	self, err := os.Executable()
	require.NoError(t, err)

	command := exec.CommandContext(t.Context(), self)
	command.Dir = dir
	command.Env = append(append(os.Environ(), childVariable+"=1"), environment...)
	command.Stderr = os.Stderr

	_, err = command.StdinPipe()
	require.NoError(t, err)

	output, err := command.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, command.Start())
	t.Cleanup(func() { _ = command.Wait() })

	return child{command: command, output: bufio.NewReader(output)}
}

func (c child) url(t *testing.T) string {
	t.Helper()

	line, err := c.output.ReadString('\n')
	require.NoError(t, err)

	return strings.TrimSpace(line)
}

func kill(t *testing.T, pid int) {
	t.Helper()

	require.NoError(t, syscall.Kill(pid, syscall.SIGKILL))
}

func isZombie(pid int) bool {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))

	return strings.Contains(string(status), "(zombie)")
}

// The subtests share one cluster, in order. Each commits a row before its crash and finds it afterwards.
func TestCrashes(t *testing.T) {
	t.Parallel()

	// Adopting orphans and never reaping them is what a container without an init does.
	_, _, errno := syscall.RawSyscall(syscall.SYS_PRCTL, setChildSubreaper, 1, 0)
	require.Zero(t, errno)

	dir := t.TempDir()
	config := Config{DataDir: filepath.Join(dir, "data")}

	serverPID := func(t *testing.T) int {
		t.Helper()

		return number(t, readFile(t, config.DataDir, "postgres", pidName))
	}
	commit := func(t *testing.T, url string) {
		t.Helper()
		execute(t, url, "INSERT INTO kept VALUES ('"+t.Name()+"')")
	}
	requireRecovery := func(t *testing.T) {
		t.Helper()

		url := startIn(t, config).URL()
		require.Equal(t, "1", query(t, url, "SELECT count(*) FROM kept WHERE name = '"+t.Name()+"'"))
	}

	t.Run("Dakik during initdb", func(t *testing.T) {
		dakik := startChild(t, dir)
		eventually(t, func() bool {
			_, err := os.Stat(clusterIn(config.DataDir) + ".draft/global/pg_control")

			return err == nil
		})
		kill(t, dakik.command.Process.Pid)

		execute(t, startIn(t, config).URL(), "CREATE TABLE kept (name text)")
	})

	t.Run("Dakik takes PostgreSQL with it", func(t *testing.T) {
		dakik := startChild(t, dir)
		commit(t, dakik.url(t))
		kill(t, dakik.command.Process.Pid)

		pid := serverPID(t)
		eventually(t, func() bool { return isZombie(pid) })
		requireRecovery(t)
	})

	t.Run("Dakik, restarted at once", func(t *testing.T) {
		dakik := startChild(t, dir)
		commit(t, dakik.url(t))
		kill(t, dakik.command.Process.Pid)
		requireRecovery(t)
	})

	t.Run("Dakik, leaving an orphan", func(t *testing.T) {
		dakik := startChild(t, dir, orphanVariable+"=1")
		url := dakik.url(t)
		kill(t, dakik.command.Process.Pid)
		commit(t, url)
		requireRecovery(t)
	})

	t.Run("both, leaving a zombie", func(t *testing.T) {
		dakik := startChild(t, dir, orphanVariable+"=1")
		commit(t, dakik.url(t))
		kill(t, dakik.command.Process.Pid)

		_, _ = dakik.command.Process.Wait()

		pid := serverPID(t)
		kill(t, pid)
		eventually(t, func() bool { return isZombie(pid) })
		requireRecovery(t)
	})

	t.Run("PostgreSQL, leaving a backend", func(t *testing.T) {
		server := startIn(t, config)
		commit(t, server.URL())

		backend := number(t, query(t, server.URL(), "pg_backend_pid()"))
		require.NoError(t, syscall.Kill(backend, syscall.SIGSTOP))
		kill(t, serverPID(t))

		<-server.Done()
		require.ErrorContains(t, server.Stop(), "signal: killed")

		ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
		defer cancel()

		_, err := Start(ctx, config)
		kill(t, backend)
		require.ErrorIs(t, err, context.DeadlineExceeded)
		requireRecovery(t)
	})

	t.Run("spares a server that Dakik did not start", func(t *testing.T) {
		dakik := startChild(t, dir, orphanVariable+"=1")
		url := dakik.url(t)
		kill(t, dakik.command.Process.Pid)

		// With a new pid file, nothing ties the running server to Dakik.
		pid := serverPID(t)
		require.NoError(t, os.Remove(filepath.Join(config.DataDir, "postgres", pidName)))
		t.Cleanup(func() {
			require.NoError(t, syscall.Kill(pid, syscall.SIGINT))
			eventually(t, func() bool { return isZombie(pid) })
		})

		connection := connect(t, url)

		_, err := Start(t.Context(), config)
		require.ErrorContains(t, err, `lock file "postmaster.pid" already exists`)
		require.NoError(t, connection.Ping(t.Context()))
	})
}
