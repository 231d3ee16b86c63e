// Package access knows who is calling. A key's secret is random and is stored only as a hash. Every call looks its
// key up, so a revocation holds at once on every replica.
package access

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jonboulle/clockwork"

	"github.com/dakik-dev/dakik/ent"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/coalesce"
	"github.com/dakik-dev/dakik/internal/fault"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

const revocationTopic = "keys"

// Keys is the set of API keys.
type Keys struct {
	db       *postgres.DB
	listener *postgres.Listener
	clock    clockwork.Clock
	lookups  coalesce.Queue[[]byte, *ent.APIKey]
}

// NewKeys returns the keys in db.
func NewKeys(db *postgres.DB, listener *postgres.Listener, clock clockwork.Clock) *Keys {
	keys := &Keys{db: db, listener: listener, clock: clock}
	keys.lookups.Serve = keys.lookUp

	return keys
}

// Caller is the holder of a valid key.
type Caller struct {
	audit.Actor

	roles []apiv1.Role
}

// HasAny reports whether the caller has one of the roles.
func (c Caller) HasAny(roles []apiv1.Role) bool {
	return slices.ContainsFunc(c.roles, func(role apiv1.Role) bool { return slices.Contains(roles, role) })
}

// Authenticate returns the holder of the key with that secret.
func (k *Keys) Authenticate(ctx context.Context, secret string) (Caller, error) {
	key, err := k.lookups.Do(ctx, hash(secret))
	if err != nil {
		return Caller{}, err
	}

	if key == nil {
		return Caller{}, fault.Field(apiv1.ErrorReason_ERROR_REASON_KEY_INVALID, "Authorization",
			"the API key is unknown or has been revoked")
	}

	return Caller{Actor: audit.Actor{ID: resource(key), Name: key.Name}, roles: decodeRoles(key.Roles)}, nil
}

// lookUp finds the keys in force with those hashes. However many calls come, it takes one connection.
func (k *Keys) lookUp(ctx context.Context, hashes [][]byte) ([]*ent.APIKey, error) {
	found := map[string]*ent.APIKey{}

	batch := &pgx.Batch{}
	batch.Queue(`SELECT id, name, roles, secret_hash FROM api_keys WHERE secret_hash = ANY ($1) AND revoked_at IS NULL`, hashes).
		Query(func(rows pgx.Rows) error {
			for rows.Next() {
				key := &ent.APIKey{}
				if err := rows.Scan(&key.ID, &key.Name, &key.Roles, &key.SecretHash); err != nil {
					return err
				}

				found[string(key.SecretHash)] = key
			}

			return rows.Err()
		})

	err := k.db.Send(ctx, batch)

	return list.Map(hashes, func(hash []byte) *ent.APIKey { return found[string(hash)] }), err
}

// AwaitRevocation returns the refusal of the key once it has been revoked, or ctx's error.
func (k *Keys) AwaitRevocation(ctx context.Context, secret string) error {
	wake, unsubscribe := k.listener.Subscribe(revocationTopic)
	defer unsubscribe()

	for {
		// A database that does not answer has revoked nothing; the next wake-up asks again.
		_, err := k.Authenticate(ctx, secret)
		if _, refused := errors.AsType[*fault.Error](err); refused {
			return err
		}

		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-wake:
		}
	}
}

// NewSecret returns a secret with 130 random bits, and a prefix by which scanners can find a leaked one.
func NewSecret() string {
	return "dakik_" + rand.Text()
}

// hash needs no salt or stretching, since a secret is too random to guess.
func hash(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))

	return sum[:]
}
