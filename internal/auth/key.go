package auth

import (
	"context"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/apikey"
	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/api/idempotency"
	"github.com/dakik-dev/dakik/internal/api/page"
	"github.com/dakik-dev/dakik/internal/api/scope"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// adminKeysLock is taken by whoever counts the admin keys in order to act on the count.
const adminKeysLock = "admin keys"

// CreateApiKey creates a key and returns its secret.
func (k *Keys) CreateApiKey( //nolint:revive // The contract names the method.
	ctx context.Context, request *adminv1.CreateApiKeyRequest,
) (*adminv1.CreateApiKeyResponse, error) {
	if err := scope.Scope(request.GetDeviceLabels()).CheckRoles(request.GetRoles()); err != nil {
		return nil, apierror.Invalid("device_labels", "%v", err)
	}

	var secret string

	response, err := idempotency.Tx(ctx, k.db, request, "",
		func(tx *postgres.Tx) (*adminv1.CreateApiKeyResponse, idempotency.Made, error) {
			key := &adminv1.ApiKey{Name: request.GetName(), Roles: request.GetRoles(), DeviceLabels: request.GetDeviceLabels()}
			if request.GetValidateOnly() {
				return &adminv1.CreateApiKeyResponse{ApiKey: key}, idempotency.Made{}, nil
			}

			secret = NewSecret()
			key, err := k.create(ctx, tx, key, secret)

			return &adminv1.CreateApiKeyResponse{ApiKey: key}, idempotency.MadeRows(apikey.Table, key.GetId()), err
		})
	if err != nil {
		return nil, err
	}

	// Added only now, to keep it out of the response that is stored for repeats.
	response.Secret = secret

	return response, nil
}

// ListApiKeys lists the keys, oldest first.
func (k *Keys) ListApiKeys( //nolint:revive // The contract names the method.
	ctx context.Context, request *adminv1.ListApiKeysRequest,
) (*adminv1.ListApiKeysResponse, error) {
	wanted, err := page.Parse[int64](request)
	if err != nil {
		return nil, err
	}

	query := k.db.APIKey.Query().Where(apikey.IDGT(wanted.AfterOr(0))).Order(ent.Asc(apikey.FieldID)).Limit(wanted.Limit())

	rows, err := query.All(ctx)
	if err != nil {
		return nil, err
	}

	keys, next := page.Fill(wanted, rows, func(row *ent.APIKey) int64 { return row.ID }, encodeKey)

	return &adminv1.ListApiKeysResponse{ApiKeys: keys, NextPageToken: next}, nil
}

// RevokeApiKey revokes a key. Revoking it again changes nothing.
func (k *Keys) RevokeApiKey( //nolint:revive // The contract names the method.
	ctx context.Context, request *adminv1.RevokeApiKeyRequest,
) (*adminv1.RevokeApiKeyResponse, error) {
	var key *ent.APIKey

	err := k.db.Tx(ctx, func(tx *postgres.Tx) (err error) {
		if err := tx.Lock(ctx, adminKeysLock); err != nil {
			return err
		}

		if key, err = tx.APIKey.Get(ctx, request.GetId()); err != nil || key.RevokedAt != nil {
			return postgres.IfNotFound(err, "key", request.GetId())
		}

		admins, err := liveAdminKeys(ctx, tx)
		if err != nil {
			return err
		}

		if slices.Equal(admins, []int64{key.ID}) {
			return apierror.New(apiv1.ErrorReason_ERROR_REASON_LAST_ADMIN_KEY,
				"key %d is the only admin key: create another before you revoke it", key.ID)
		}

		before, now := encodeKey(key), k.now()

		if key, err = tx.APIKey.UpdateOne(key).SetRevokedAt(now).Save(ctx); err != nil {
			return err
		}

		tx.Notify(RevocationTopic)

		return audit.Record(ctx, tx, now, "RevokeApiKey",
			audit.Change{Resource: resource(key), Before: before, After: encodeKey(key)})
	})
	if err != nil {
		return nil, err
	}

	return &adminv1.RevokeApiKeyResponse{ApiKey: encodeKey(key)}, nil
}

func (k *Keys) create(ctx context.Context, tx *postgres.Tx, key *adminv1.ApiKey, secret string) (*adminv1.ApiKey, error) {
	now := k.now()

	row, err := tx.APIKey.Create().
		SetName(key.GetName()).SetRoles(list.Map(key.GetRoles(), apiv1.Role.String)).SetDeviceLabels(key.GetDeviceLabels()).
		SetSecretHash(hash(secret)).SetCreatedAt(now).
		Save(ctx)
	if err != nil {
		return nil, err
	}

	key = encodeKey(row)

	return key, audit.Record(ctx, tx, now, "CreateApiKey", audit.Change{Resource: resource(row), After: key})
}

func (k *Keys) now() time.Time {
	return postgres.Now(k.clock)
}

func liveAdminKeys(ctx context.Context, tx *postgres.Tx) ([]int64, error) {
	return tx.APIKey.Query().
		Where(apikey.RevokedAtIsNil(), postgres.Contains(apikey.FieldRoles, apiv1.Role_ROLE_ADMIN.String())).
		IDs(ctx)
}

func resource(key *ent.APIKey) string {
	return audit.Resource("keys", key.ID)
}

func encodeKey(row *ent.APIKey) *adminv1.ApiKey {
	return &adminv1.ApiKey{
		Id:           row.ID,
		Name:         row.Name,
		Roles:        decodeRoles(row.Roles),
		DeviceLabels: row.DeviceLabels,
		CreatedAt:    timestamppb.New(row.CreatedAt),
		RevokedAt:    convert.Timestamp(row.RevokedAt),
	}
}

func decodeRoles(names []string) []apiv1.Role {
	roles := make([]apiv1.Role, len(names))
	for i, name := range names {
		roles[i] = apiv1.Role(apiv1.Role_value[name])
	}

	return roles
}
