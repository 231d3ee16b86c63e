package auth

import (
	"context"

	"github.com/dakik-dev/dakik/ent/apikey"
	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// EnsureAdminKey ensures that somebody can sign in. A supplied secret becomes an admin key, unless it is a key
// already: a revoked one stays revoked. With none supplied and no admin key yet, it makes one and returns its secret.
func (k *Keys) EnsureAdminKey(ctx context.Context, supplied string) (generated string, err error) {
	ctx = audit.WithActor(ctx, audit.Actor{ID: "server", Name: "dakik serve"})

	err = k.db.Tx(ctx, func(tx *postgres.Tx) error {
		if err := tx.Lock(ctx, adminKeysLock); err != nil {
			return err
		}

		secret := supplied

		if supplied != "" {
			known, err := tx.APIKey.Query().Where(apikey.SecretHash(hash(supplied))).Exist(ctx)
			if err != nil || known {
				return err
			}
		} else {
			admins, err := liveAdminKeys(ctx, tx)
			if err != nil || len(admins) > 0 {
				return err
			}

			generated = NewSecret()
			secret = generated
		}

		_, err := k.create(ctx, tx, &adminv1.ApiKey{Name: "admin", Roles: []apiv1.Role{apiv1.Role_ROLE_ADMIN}}, secret)

		return err
	})

	return generated, err
}
