package store

import (
	"context"
	"log/slog"
	"maps"
	"sync/atomic"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/internal/automation/command"
	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// Every change of a command type raises its version, and none is ever deleted. A limit is known by the transaction that wrote
// it, so that a change which is rolled back is not taken for a later one. An adjustment never changes.
const selectCatalogRevision = `
	SELECT (SELECT coalesce(sum(version), 0)::bigint FROM automation_command_types),
		(SELECT coalesce(bit_xor(hashint8extended(id, xmin::text::bigint)), 0) FROM automation_limits),
		(SELECT coalesce(bit_xor(hashint8extended(id, 0)), 0) FROM automation_adjustments)`

type revision struct{ types, limits, adjustments int64 }

// Catalog is the command types, compiled, and the limits and the adjustments, indexed. It never changes once it is built.
type Catalog struct {
	Types jobdef.CommandTypes
	// Added are the rows of the types that are not built in.
	Added map[string]*ent.CommandType

	// Limits change only with every shard locked.
	Limits      run.Limits
	Adjustments run.Adjustments

	revision revision
}

// Same reports whether nothing has changed between the two.
func (c *Catalog) Same(other *Catalog) bool {
	return c.revision == other.revision
}

// CatalogCache keeps a replica's last Catalog, so that a read costs one small statement until something changes.
type CatalogCache struct {
	logger *slog.Logger
	last   atomic.Pointer[Catalog]
}

// NewCatalogCache returns a cache that has read nothing yet.
func NewCatalogCache(logger *slog.Logger) *CatalogCache {
	// Compiled here, so that the first caller's transaction does not wait for it.
	command.BuiltIn()

	return &CatalogCache{logger: logger}
}

// Lock returns the catalog, and keeps it as it is until the transaction ends.
func (c *CatalogCache) Lock(ctx context.Context, tx *postgres.Tx) (*Catalog, error) {
	if err := tx.LockShared(ctx, catalogLock); err != nil {
		return nil, err
	}

	return c.ReadIn(ctx, tx)
}

// ReadIn returns the catalog as it is now, and waits for no change. Whether a type is safe changes only with every shard
// locked.
func (c *CatalogCache) ReadIn(ctx context.Context, tx *postgres.Tx) (*Catalog, error) {
	return c.sendWith(ctx, tx, tx.Client, &pgx.Batch{})
}

// Read returns the catalog as it is now, without a transaction.
func (c *CatalogCache) Read(ctx context.Context, db *postgres.DB) (*Catalog, error) {
	return c.sendWith(ctx, db, db.Client, &pgx.Batch{})
}

// LastTypes may be out of date, but needs no connection.
func (c *CatalogCache) LastTypes() jobdef.CommandTypes {
	if last := c.last.Load(); last != nil {
		return last.Types
	}

	return command.BuiltIn()
}

// sendWith checks the revision in the same round trip as a batch.
func (c *CatalogCache) sendWith(ctx context.Context, sender Sender, client *ent.Client, batch *pgx.Batch) (*Catalog, error) {
	var current revision

	postgres.CollectRow(batch.Queue(selectCatalogRevision), &current.types, &current.limits, &current.adjustments)

	if err := sender.Send(ctx, batch); err != nil {
		return nil, err
	}

	if last := c.last.Load(); last != nil && last.revision == current {
		return last, nil
	}

	return c.reload(ctx, client, current)
}

// reload compiles only the types that have changed since the last time.
func (c *CatalogCache) reload(ctx context.Context, client *ent.Client, current revision) (*Catalog, error) {
	rows, err := client.CommandType.Query().All(ctx)
	if err != nil {
		return nil, err
	}

	last, built := c.last.Load(), &Catalog{Types: maps.Clone(command.BuiltIn()), Added: map[string]*ent.CommandType{}, revision: current}

	if built.Limits, err = loadLimits(ctx, client); err != nil {
		return nil, err
	}

	if built.Adjustments, err = LoadAdjustments(ctx, client); err != nil {
		return nil, err
	}

	for _, row := range rows {
		kind := last.compiled(row)
		if kind == nil {
			// The result is kept for other callers, so this one's going away must not spoil it.
			if kind, err = command.Compile(context.WithoutCancel(ctx), row.Source); err != nil {
				c.logger.Error("a stored command type does not compile; its runs fail", "type", row.Name, "error", err)

				continue
			}
		}

		built.Types[row.Name], built.Added[row.Name] = kind, row
	}

	c.last.Store(built)

	return built, nil
}

func (c *Catalog) compiled(row *ent.CommandType) *command.Type {
	if c == nil || c.Added[row.Name] == nil || c.Added[row.Name].Source != row.Source {
		return nil
	}

	return c.Types[row.Name]
}
