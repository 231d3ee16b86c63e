package builtin

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

// Find returns the URL of the cluster in dataDir if a Dakik is running it, and nothing if it is stopped. It creates
// nothing. See [Server.URL] for the effect on the environment.
func Find(dataDir string) (string, error) {
	f := folderIn(dataDir)

	if major, err := f.clusterMajor(); err != nil {
		return "", err
	} else if major == 0 {
		return "", fmt.Errorf("there is no built-in database in %s; set --data-dir or --database-url", dataDir)
	}

	// A Dakik that was killed leaves its URL behind, but not its lock.
	lock := flock.New(f.file(lockName), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()

	if free, err := lock.TryRLock(); free || errors.Is(err, os.ErrNotExist) {
		return "", nil
	}

	published, err := os.ReadFile(f.file(urlName))
	if err != nil {
		return "", fmt.Errorf("the built-in database is starting or stopping, so try again: %w", err)
	}

	unsetClientVariables()

	return strings.TrimSpace(string(published)), nil
}

func folderIn(dataDir string) *folder {
	return &folder{path: filepath.Join(dataDir, "postgres")}
}
