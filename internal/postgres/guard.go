package postgres

import (
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/dakik-dev/dakik/ent/migrations"
)

// The schema guard keeps a replica from writing to a schema that is newer than it knows. Every table has a trigger
// that compares the last migration with the version in the session's application_name, which a pooler passes on.
// Sessions that are not a replica's, such as psql's, are left alone.
//
// The lease's table has the trigger too, and that is how a running replica learns of a migration. So a migration must
// not break the statements with which older releases take and renew the lease.
const (
	// guardName is that of the trigger, of its function, and of the constraint that its error names.
	guardName = "schema_guard"
	// firstGuarded is the migration that defines the function.
	firstGuarded = 6

	createGuard = `
		CREATE OR REPLACE TRIGGER ` + guardName + ` BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE ON %s
		WHEN (current_setting('application_name') LIKE 'dakik/%%') EXECUTE FUNCTION ` + guardName + `()`
)

// sessionName is dakik/REPLICA/SCHEMA. EvictStalled tells replicas apart by it.
func sessionName() string {
	return fmt.Sprintf("dakik/%s/%d", rand.Text()[:8], migrations.Latest())
}

// Outdated reports whether a write was refused because a newer release has migrated the database. To callers, that
// makes it Unavailable.
func Outdated(err error) bool {
	pgErr, ok := errors.AsType[*pgconn.PgError](err)

	return ok && pgErr.ConstraintName == guardName
}
