package builtin

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"runtime"
	"strconv"
	"strings"
)

// cluster runs PostgreSQL's programs on a claimed folder.
type cluster struct {
	folder   *folder
	programs installation
	account  *account
	logger   *slog.Logger
}

// create builds the cluster under another name and renames it when it is complete. So a cluster that
// exists is whole, and a draft, which no client has ever reached, is safe to discard.
func (c cluster) create(ctx context.Context) error {
	draft := c.folder.file("cluster.draft")

	if err := os.RemoveAll(draft); err != nil {
		return err
	}

	if err := c.account.makeFolder(draft); err != nil {
		return err
	}

	if err := c.initialize(ctx, draft); err != nil {
		return err
	}

	statements := append([]string{"CREATE DATABASE " + database}, c.tuning()...)
	script := strings.Join(statements, "\n") + "\n"

	arguments := append([]string{"--single", "--exit_on_error=on"}, c.guarantees()...)
	if err := c.run(ctx, draft, script, "postgres", append(arguments, "postgres")...); err != nil {
		return err
	}

	if err := os.Rename(draft, c.folder.cluster()); err != nil {
		return err
	}

	// Were a power cut to undo the rename, the next start would take live data for a draft.
	return syncFolder(c.folder.path)
}

func (c cluster) initialize(ctx context.Context, draft string) error {
	// Trust is safe because only the owner can reach the socket.
	arguments := []string{"--username=" + superuser, "--auth-local=trust", "--auth-host=reject", "--encoding=UTF8", "--locale=C"}
	if c.folder.temporary {
		arguments = append(arguments, "--no-sync")
	}

	// Sorting by bytes survives upgrades of the C library, but folding the case of letters such as Ş
	// takes a UTF-8 character type. initdb rejects one that is missing before it writes anything.
	for _, characterType := range []string{"C.UTF-8", "en_US.UTF-8"} {
		err := c.run(ctx, draft, "", "initdb", append(arguments, "--lc-ctype="+characterType)...)
		if err == nil || !strings.Contains(err.Error(), "invalid locale") {
			return err
		}
	}

	return c.run(ctx, draft, "", "initdb", arguments...)
}

// serve starts the server and waits until it accepts connections.
func (c cluster) serve(ctx context.Context) (*process, error) {
	postgres, err := c.spawn(c.folder.cluster(), "", "postgres", c.guarantees()...)
	if err != nil {
		return nil, err
	}

	err = os.WriteFile(c.folder.file(pidName), []byte(strconv.Itoa(postgres.pid)), 0o600)
	if err == nil {
		select {
		case <-postgres.log.ready:
			c.logger.InfoContext(ctx, "built-in database started", "folder", c.folder.path, "postgres", c.programs.major)

			return postgres, nil
		case <-postgres.done:
			return nil, fmt.Errorf("PostgreSQL did not start on %s; its log ends:\n%s", c.folder.cluster(), postgres.log.tail())
		case <-ctx.Done():
			err = fmt.Errorf("wait for PostgreSQL: %w; its log ends:\n%s", ctx.Err(), postgres.log.tail())
		}
	}

	_ = postgres.stop()

	return nil, err
}

// run runs a program on a data directory to its end.
func (c cluster) run(ctx context.Context, dataDirectory, input, program string, arguments ...string) error {
	process, err := c.spawn(dataDirectory, input, program, arguments...)
	if err != nil {
		return err
	}

	select {
	case <-process.done:
		return process.err
	case <-ctx.Done():
		_ = process.stop()

		return fmt.Errorf("create the cluster: %w", ctx.Err())
	}
}

func syncFolder(path string) error {
	if runtime.GOOS == "windows" {
		return nil // Windows cannot flush a folder.
	}

	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	defer dir.Close()

	return dir.Sync()
}
