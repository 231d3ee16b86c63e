package postgres

import (
	"context"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

// HolderKind is what sort of thing a HorizonHolder is.
type HolderKind string

// The kinds of holder.
const (
	HeldBySession  HolderKind = "session"
	HeldByStandby  HolderKind = "standby"
	HeldByPrepared HolderKind = "prepared"
	HeldBySlot     HolderKind = "slot"
)

// HorizonHolder keeps PostgreSQL from removing the rows that have died since some transaction began.
type HorizonHolder struct {
	Kind HolderKind
	// ID is a process id, or the name of a slot or a prepared transaction as an SQL literal.
	ID string
	// XID is that transaction's id.
	XID string
	// Those that do not apply are empty.
	User, Application, Database string
	// Since is nil unless the database tells this user.
	Since *time.Time
}

// A transaction that has written counts in any database, since every new snapshot reaches back to it. For the same reason, a
// snapshot counts only if it is older than a new one. It must also be in this database, and not a vacuum's, which PostgreSQL ignores.
// Any user may read all of this, but for xact_start and leader_pid.
const selectHorizonHolders = `
	WITH oldest AS (SELECT age(pg_snapshot_xmin(pg_current_snapshot())::xid) AS running)
	SELECT CASE WHEN datname IS NULL THEN 'standby' ELSE 'session' END, pid::text, coalesce(backend_xid, backend_xmin)::text,
		coalesce(usename, ''), coalesce(application_name, ''), coalesce(datname, ''), xact_start
	FROM pg_stat_activity, oldest
	WHERE leader_pid IS NULL AND pid NOT IN (SELECT pid FROM pg_stat_progress_vacuum)
		AND (backend_xid IS NOT NULL OR age(backend_xmin) > running AND coalesce(datname = current_database(), true))
	UNION ALL
	SELECT 'prepared', quote_literal(gid), transaction::text, coalesce(owner, ''), '', coalesce(database, ''), prepared FROM pg_prepared_xacts
	UNION ALL
	SELECT 'slot', quote_literal(slot_name), xmin::text, '', '', '', NULL FROM pg_replication_slots, oldest WHERE age(xmin) > running`

// HorizonHolders returns what holds back the removal of this database's dead rows just now, however briefly.
func (db *DB) HorizonHolders(ctx context.Context) (holders []*HorizonHolder, err error) {
	batch := &pgx.Batch{}
	Collect(batch.Queue(selectHorizonHolders), &holders, func(h *HorizonHolder) []any {
		return []any{&h.Kind, &h.ID, &h.XID, &h.User, &h.Application, &h.Database, &h.Since}
	})

	err = db.Send(ctx, batch)

	return holders, err
}

// IsBackup reports whether it is pg_dump, or Dakik itself, which has no other long transaction.
func (h *HorizonHolder) IsBackup() bool {
	return h.Application == "pg_dump" || strings.HasPrefix(h.Application, "dakik/")
}

// HorizonHeld reports whether dead rows are piling up, as SetHorizonHeld last said.
func (db *DB) HorizonHeld() bool {
	return db.horizonHeld.Load()
}

// SetHorizonHeld is for whoever times the HorizonHolders.
func (db *DB) SetHorizonHeld(held bool) {
	db.horizonHeld.Store(held)
}
