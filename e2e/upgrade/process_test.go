//go:build upgrade

package upgrade

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// process is a program that runs until it exits, is stopped, or its test ends.
type process struct {
	stdout, stderr lockedBuffer

	terminate context.CancelFunc
	exited    chan struct{}
	command   *exec.Cmd
}

// startProcess leaves out the developer's own DAKIK_ variables, which could name a real server or database.
func startProcess(t *testing.T, variables []string, path string, args ...string) *process {
	t.Helper()

	ctx, terminate := context.WithCancel(t.Context())
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "DAKIK_") })

	p := &process{terminate: terminate, exited: make(chan struct{}), command: exec.CommandContext(ctx, path, args...)}
	p.command.Env = slices.Concat(inherited, variables)
	p.command.Stdout, p.command.Stderr = &p.stdout, &p.stderr
	p.command.Cancel = func() error { return p.command.Process.Signal(syscall.SIGTERM) }
	p.command.WaitDelay = waitTimeout

	require.NoError(t, p.command.Start())

	go func() {
		_ = p.command.Wait() // requireSuccess reads the exit status.

		close(p.exited)
	}()

	t.Cleanup(func() {
		<-p.exited

		if t.Failed() {
			t.Logf("%s printed:\n%s%s", p.command, &p.stdout, &p.stderr)
		}
	})

	return p
}

func (p *process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// requireSuccess waits for the process to exit with status 0, and returns its standard output.
func (p *process) requireSuccess(t *testing.T) string {
	t.Helper()

	waitUntil(t, p.command.String()+" exits", p.hasExited)
	require.Zero(t, p.command.ProcessState.ExitCode(), "%s: %s", p.command, &p.stderr)

	return p.stdout.String()
}

// stop sends SIGTERM, and returns the standard output.
func (p *process) stop(t *testing.T) string {
	t.Helper()
	p.terminate()

	return p.requireSuccess(t)
}

type lockedBuffer struct {
	mutex  sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(text []byte) (int, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()

	return b.buffer.Write(text)
}

func (b *lockedBuffer) String() string {
	b.mutex.Lock()
	defer b.mutex.Unlock()

	return b.buffer.String()
}
