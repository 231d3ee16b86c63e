package builtin

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/dakik-dev/dakik/internal/sleep"
)

const (
	serverLockName = "postmaster.pid"
	// predecessorTimeout allows for the checkpoint that ends a shutdown.
	predecessorTimeout = time.Minute
)

// awaitPredecessor waits until nothing that an earlier Dakik started is working in the folder, and
// clears away what it left.
//
// A process id cannot tell: it may name a zombie or a stranger by now, and backends outlive a killed
// server. The lock on the pid file can, since every process inherits it and holds it until it exits.
func (c cluster) awaitPredecessor(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, predecessorTimeout)
	defer cancel()

	for {
		pid, stopping := c.folder.predecessor()
		listening := pid != 0 && c.folder.isListening(ctx)

		if !listening && ctx.Err() == nil && lockForChildren(c.folder.pidFile) {
			return c.folder.removeStaleLocks()
		}

		// A server that listens is alive, so the id is still its own.
		if listening && !stopping {
			c.programs.interrupt(pid)
		}

		if !sleep.For(ctx, pollInterval) {
			return fmt.Errorf("PostgreSQL processes of an earlier run still use %s (%w); "+
				"let them finish or end them, then start again", c.folder.cluster(), ctx.Err())
		}
	}
}

// predecessor returns the id in PostgreSQL's lock file if Dakik started that server, and otherwise 0.
// A server that an operator started by hand is thus never signalled, and its lock file is respected.
func (f *folder) predecessor() (pid int, stopping bool) {
	started, _ := os.ReadFile(f.file(pidName))
	content, _ := os.ReadFile(filepath.Join(f.cluster(), serverLockName))

	holder, details, _ := strings.Cut(string(content), "\n")
	if strings.TrimSpace(holder) != string(started) {
		return 0, false
	}

	pid, _ = strconv.Atoi(string(started))

	return pid, strings.HasSuffix(strings.TrimSpace(details), "stopping")
}

func (f *folder) isListening(ctx context.Context) bool {
	connection, err := new(net.Dialer).DialContext(ctx, "unix", filepath.Join(f.host(), socketName))
	if err != nil {
		return false
	}

	_ = connection.Close()

	return true
}

// removeStaleLocks removes the lock files of a predecessor that is known to be dead. PostgreSQL would
// refuse to start if their process id were a zombie's, or had been reused.
func (f *folder) removeStaleLocks() error {
	// A server killed while it created the file leaves it empty, which PostgreSQL also refuses.
	info, err := os.Stat(filepath.Join(f.cluster(), serverLockName))
	empty := err == nil && info.Size() == 0

	if pid, _ := f.predecessor(); pid == 0 && !empty {
		return nil
	}

	for _, name := range []string{socketName + ".lock", serverLockName} {
		if err := os.Remove(filepath.Join(f.cluster(), name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}

	return nil
}
