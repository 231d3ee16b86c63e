package automation

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/dakik-dev/dakik/ent"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/automation/command"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// catalogLock is shared by whoever stores a payload, and taken alone to change a schema, so that no payload slips
// in unchecked while its schema changes. Take it before any shard's lock.
const catalogLock = "command types"

// catalog is the command types, compiled. It never changes once it is built.
type catalog struct {
	revision int64
	byName   map[string]*command.Type
	// added are the rows of the types that are not built in.
	added map[string]*ent.CommandType
}

// lockCatalog returns the command types, and keeps them as they are until the transaction ends.
func (s *Service) lockCatalog(ctx context.Context, tx *postgres.Tx) (*catalog, error) {
	if err := tx.LockShared(ctx, catalogLock); err != nil {
		return nil, err
	}

	return s.readCatalog(ctx, tx, tx.Client)
}

// readCatalog returns the command types as they are now.
func (s *Service) readCatalog(ctx context.Context, through sender, from *ent.Client) (*catalog, error) {
	var revision int64

	batch := &pgx.Batch{}
	postgres.CollectRow(batch.Queue(selectCatalogRevision), &revision)

	if err := through.Send(ctx, batch); err != nil {
		return nil, err
	}

	return s.catalogAt(ctx, from, revision)
}

// lastCatalog may be out of date, but needs no connection.
func (s *Service) lastCatalog() *catalog {
	return cmp.Or(s.catalog.Load(), &catalog{byName: command.BuiltIn()})
}

// catalogAt compiles only the types that have changed since this replica last looked.
func (s *Service) catalogAt(ctx context.Context, from *ent.Client, revision int64) (*catalog, error) {
	known := s.catalog.Load()
	if known != nil && known.revision == revision {
		return known, nil
	}

	rows, err := from.CommandType.Query().All(ctx)
	if err != nil {
		return nil, err
	}

	built := &catalog{byName: maps.Clone(command.BuiltIn()), added: map[string]*ent.CommandType{}}

	for _, row := range rows {
		built.revision += row.Version

		kind := known.compiled(row)
		if kind == nil {
			// The result is kept for other callers, so this one's going away must not spoil it.
			if kind, err = command.Compile(context.WithoutCancel(ctx), row.Source); err != nil {
				s.logger.Error("a stored command type does not compile; its runs fail", "type", row.Name, "error", err)

				continue
			}
		}

		built.byName[row.Name], built.added[row.Name] = kind, row
	}

	s.catalog.Store(built)

	return built, nil
}

func (c *catalog) compiled(row *ent.CommandType) *command.Type {
	if c == nil || c.added[row.Name] == nil || c.added[row.Name].Source != row.Source {
		return nil
	}

	return c.byName[row.Name]
}

func (c *catalog) names() []string {
	return slices.Sorted(maps.Keys(c.byName))
}

// check returns a caller's payload in the form in which it is stored and sent.
func (c *catalog) check(commandType string, payload *structpb.Struct) (json.RawMessage, error) {
	kind, known := c.byName[commandType]
	if !known {
		return nil, apierror.Field(apiv1.ErrorReason_ERROR_REASON_UNKNOWN_COMMAND_TYPE, "command_type",
			"%q is not a command type; there are %s", commandType, strings.Join(c.names(), ", "))
	}

	return kind.Check(payload)
}

func (c *catalog) safe(commandType string) bool {
	kind, known := c.byName[commandType]

	return known && kind.Safe
}

func (c *catalog) supersededBy(commandType string) []string {
	if kind, known := c.byName[commandType]; known {
		return kind.Superseded
	}

	return nil
}

func (c *catalog) supersedes(newer, older *run) bool {
	newerKind, olderKind := c.byName[newer.CommandType], c.byName[older.CommandType]

	return newerKind != nil && olderKind != nil && newerKind.Supersedes(newer.CommandPayload, olderKind, older.CommandPayload)
}
