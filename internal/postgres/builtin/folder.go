package builtin

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	lockName = "lock"
	pidName  = "pid"
	urlName  = "url"

	pollInterval = 10 * time.Millisecond
	// A Dakik that was killed a moment ago may hold its lock for a little longer.
	lockTimeout = time.Second
)

// DefaultDataDir returns the current user's data folder for Dakik, without creating it.
func DefaultDataDir() (string, error) {
	if isRoot() {
		return "/var/lib/dakik", nil
	}

	variable, belowHome := "XDG_DATA_HOME", ".local/share"

	switch runtime.GOOS {
	case "darwin":
		belowHome = "Library/Application Support"
	case "windows":
		variable, belowHome = "LocalAppData", "AppData/Local"
	}

	if base := os.Getenv(variable); filepath.IsAbs(base) {
		return filepath.Join(base, "dakik"), nil
	}

	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("no default data folder: %w; set --data-dir", err)
	}

	return filepath.Join(home, belowHome, "dakik"), nil
}

// folder is the directory that the package comment lays out.
type folder struct {
	path      string
	temporary bool

	lock    *flock.Flock // nil until claimed
	pidFile *os.File
	link    string // a short path to the cluster, if its own cannot name a socket
}

func (f *folder) file(name string) string { return filepath.Join(f.path, name) }

func (f *folder) cluster() string { return f.file("cluster") }

// claim creates the folder and locks other Dakiks out of it. Call release even if it fails.
func (f *folder) claim(ctx context.Context) error {
	path, err := filepath.Abs(f.path)
	if err != nil {
		return err
	}

	f.path = path

	if err := os.MkdirAll(path, folderMode()); err != nil {
		return fmt.Errorf("%w; set --data-dir to a folder that this user can write to", err)
	}

	info, err := os.Stat(path)
	if err != nil {
		return err
	}

	if owner(info) != os.Geteuid() {
		return fmt.Errorf("%s belongs to user %d; run Dakik as that user or choose another --data-dir", path, owner(info))
	}

	locking, cancel := context.WithTimeout(ctx, lockTimeout)
	defer cancel()

	lock := flock.New(f.file(lockName))

	switch _, err := lock.TryLockContext(locking, pollInterval); {
	case err == nil:
		f.lock = lock
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("%s is in use by another Dakik; stop it or choose another --data-dir "+
			"(replicas share a database through --database-url)", path)
	default:
		return fmt.Errorf("lock %s: %w", path, err)
	}

	// PostgreSQL inherits this descriptor, so it is read-only.
	f.pidFile, err = os.OpenFile(f.file(pidName), os.O_RDONLY|os.O_CREATE, 0o600)

	return err
}

// release undoes claim. PostgreSQL must have exited.
func (f *folder) release() error {
	var err error

	if f.lock != nil {
		f.withdrawURL()
		_ = f.pidFile.Close()
		err = f.lock.Close()
	}

	if f.temporary {
		// Another process's removeAbandoned may be at work here too; RemoveAll tolerates that.
		return errors.Join(err, os.RemoveAll(f.path))
	}

	return err
}

// clusterMajor returns the major version that made the cluster, or 0 if there is no cluster yet.
func (f *folder) clusterMajor() (int, error) {
	if _, err := os.Lstat(f.cluster()); errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}

	content, err := os.ReadFile(filepath.Join(f.cluster(), "PG_VERSION"))
	if err != nil {
		return 0, fmt.Errorf("%s is not a usable cluster (%w); restore it, or move it away to start afresh", f.cluster(), err)
	}

	version := strings.TrimSpace(string(content))

	major, err := strconv.Atoi(version)
	if err != nil || major < oldestMajor {
		return 0, fmt.Errorf("%s belongs to PostgreSQL %.10q, and Dakik needs %d or later; "+
			"upgrade it with pg_upgrade or choose another --data-dir", f.cluster(), version, oldestMajor)
	}

	return major, nil
}
