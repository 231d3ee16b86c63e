package builtin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
)

// Config says where the cluster and PostgreSQL's programs are.
type Config struct {
	// DataDir is created if missing and may be relative. The cluster lives in a subfolder.
	DataDir string
	// BinDir holds postgres and initdb. If empty, they are searched for and, failing that, downloaded.
	BinDir string
	// Logger may be nil, for silence.
	Logger *slog.Logger
}

// Server is a running PostgreSQL.
type Server struct {
	url      string
	postgres *process
	stop     func() error
}

// Start runs the cluster in config.DataDir, creating it if need be, and returns once it accepts
// connections. The context bounds only the start. See [Server.URL] for the effect on the environment.
func Start(ctx context.Context, config Config) (*Server, error) {
	if config.DataDir == "" {
		return nil, errors.New("built-in database: no data folder; set --data-dir or --database-url")
	}

	return start(ctx, config, folderIn(config.DataDir))
}

// URL names the database "dakik" and a superuser, in a form that pgx and psql accept. It holds no secret.
//
// It overrides the PG* variables that a URL can. Starting a server removes the rest, such as
// PGSERVICE, from this process's environment.
func (s *Server) URL() string { return s.url }

// Done is closed when PostgreSQL has exited, for whatever reason.
func (s *Server) Done() <-chan struct{} { return s.postgres.done }

// Stop ends open sessions, waits for PostgreSQL to exit and frees the folder. If PostgreSQL had
// crashed, the error says how. Further calls return the same result.
func (s *Server) Stop() error { return s.stop() }

func start(ctx context.Context, config Config, folder *folder) (*Server, error) {
	config.Logger = cmp.Or(config.Logger, slog.New(slog.DiscardHandler))

	postgres, err := launch(ctx, config, folder)
	if err != nil {
		return nil, fmt.Errorf("built-in database: %w", errors.Join(err, folder.release()))
	}

	unsetClientVariables()

	return &Server{
		url:      folder.url(),
		postgres: postgres,
		stop: sync.OnceValue(func() error {
			if err := errors.Join(postgres.stop(), folder.release()); err != nil {
				return fmt.Errorf("built-in database: %w", err)
			}

			return nil
		}),
	}, nil
}

func launch(ctx context.Context, config Config, folder *folder) (*process, error) {
	if err := folder.claim(ctx); err != nil {
		return nil, err
	}

	major, err := folder.clusterMajor()
	if err != nil {
		return nil, err
	}

	account, err := accountFor(folder.cluster())
	if err != nil {
		return nil, err
	}

	programs, err := findInstallation(ctx, config, account, major)
	if err != nil {
		return nil, fmt.Errorf("no PostgreSQL to run %s: %w", folder.cluster(), err)
	}

	if err := folder.publishURL(); err != nil {
		return nil, err
	}

	cluster := cluster{folder: folder, programs: programs, account: account, logger: config.Logger}
	if err := cluster.awaitPredecessor(ctx); err != nil {
		return nil, err
	}

	if major == 0 {
		if err := cluster.create(ctx); err != nil {
			return nil, err
		}
	}

	return cluster.serve(ctx)
}
