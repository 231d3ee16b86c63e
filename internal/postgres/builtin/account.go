package builtin

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"runtime"
	"strconv"
)

const (
	descriptors = "/proc/self/fd"

	// privateGroup lies in a range that distributions leave unassigned. Linux lets a process look into
	// another (its memory, its descriptors, its working directory) only if user and group both match,
	// so this keeps out whatever else runs as postgres or nobody.
	privateGroup = 65529
)

// account is the unprivileged user that PostgreSQL runs as when Dakik is root. Nil means Dakik's own user.
type account struct {
	uid int
}

func isRoot() bool { return os.Geteuid() == 0 }

// usesDescriptor reports whether PostgreSQL is handed its data directory already open. A path through
// /proc/self/fd skips the folders above, and unlike a capability it opens nothing else.
func usesDescriptor() bool {
	_, err := os.Stat(descriptors)

	return isRoot() && runtime.GOOS == "linux" && err == nil
}

// folderMode is for the folders that the launcher creates above the cluster.
func folderMode() fs.FileMode {
	if isRoot() && !usesDescriptor() {
		return 0o711
	}

	return 0o700
}

// accountFor chooses who runs the cluster. One that exists keeps its user, even if a better one has appeared.
func accountFor(cluster string) (*account, error) {
	if !isRoot() {
		return nil, nil
	}

	if info, err := os.Stat(cluster); err == nil {
		if owner(info) == 0 {
			return nil, fmt.Errorf("%s belongs to root, and PostgreSQL refuses to run as root; "+
				"give it to postgres or nobody with chown -R", cluster)
		}

		return &account{uid: owner(info)}, nil
	}

	for _, name := range []string{"postgres", "nobody"} {
		found, err := user.Lookup(name)
		if err != nil {
			continue
		}

		if uid, err := strconv.Atoi(found.Uid); err == nil && uid != 0 {
			return &account{uid: uid}, nil
		}
	}

	return nil, errors.New("PostgreSQL refuses to run as root, and there is no user postgres or nobody; " +
		"add one or run Dakik as an ordinary user")
}

// makeFolder creates a folder that only the account can enter.
func (a *account) makeFolder(path string) error {
	if err := os.Mkdir(path, 0o700); err != nil || a == nil {
		return err
	}

	if err := os.Lchown(path, a.uid, privateGroup); err != nil {
		return fmt.Errorf("%w; choose a --data-dir where root can change owners, or run Dakik as an ordinary user", err)
	}

	return nil
}

// closedFolder describes the outermost folder on the way to path that the account cannot enter, if any.
func (a *account) closedFolder(path string) string {
	if a == nil {
		return ""
	}

	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}

	description := ""

	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil && owner(info) != a.uid && info.Mode()&0o001 == 0 {
			description = fmt.Sprintf("%s is closed to user %d, who runs PostgreSQL in place of root", path, a.uid)
		}
	}

	return description
}
