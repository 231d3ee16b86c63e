package builtin

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

const temporaryPrefix = "dakik-temporary-"

// StartTemporary is [Start] for a throwaway cluster. It ignores config.DataDir and turns fsync off,
// and [Server.Stop] removes the cluster.
func StartTemporary(ctx context.Context, config Config) (*Server, error) {
	removeAbandoned()

	path, err := os.MkdirTemp("", temporaryPrefix)
	if err == nil {
		err = os.Chmod(path, folderMode())
	}

	if err != nil {
		return nil, fmt.Errorf("built-in database: %w; set TMPDIR to a writable folder", err)
	}

	return start(ctx, config, &folder{path: path, temporary: true})
}

// removeAbandoned clears away this user's throwaway clusters whose program died before it could call
// Stop. Whatever it fails to remove is left for the next call.
func removeAbandoned() {
	entries, _ := os.ReadDir(os.TempDir())

	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), temporaryPrefix) {
			continue
		}

		if info, err := entry.Info(); err == nil && owner(info) == os.Geteuid() {
			removeIfAbandoned(filepath.Join(os.TempDir(), entry.Name()))
		}
	}
}

func removeIfAbandoned(path string) {
	// The pid file is made under the lock. Without it, the folder's creator may be about to lock.
	pidFile, err := os.Open(filepath.Join(path, pidName))
	if err != nil {
		return
	}
	defer pidFile.Close()

	lock := flock.New(filepath.Join(path, lockName), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()

	if locked, _ := lock.TryLock(); locked && lockForChildren(pidFile) {
		_ = os.RemoveAll(path)
	}
}
