package subscription

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/dakik-dev/dakik/ent"
	entsubscription "github.com/dakik-dev/dakik/ent/subscription"
	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/api/fieldmask"
	"github.com/dakik-dev/dakik/internal/api/idempotency"
	"github.com/dakik-dev/dakik/internal/api/page"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/subscription/webhook"
)

// changeLock makes callers' changes take turns, so that the checks of the count, the name and the etag hold.
const changeLock = "subscriptions"

var changeableFields = []string{"name", "kinds", "device_labels", "language", "webhook", "webhook.url", "webhook.format", "mail", "mail.addresses"}

// CreateSubscription creates a subscription.
func (s *Service) CreateSubscription(ctx context.Context, request *adminv1.CreateSubscriptionRequest) (*adminv1.CreateSubscriptionResponse, error) {
	row, err := decode(request.GetSubscription())
	if err != nil {
		return nil, apierror.Under("subscription", err)
	}

	// The request and the response are stored for repeats. So the one has a digest in place of the URL, and the other gets the
	// URL and the secret only afterwards.
	stored := proto.CloneOf(request)
	if isWebhook(row) {
		stored.GetSubscription().GetWebhook().Url = fmt.Sprintf("%x", sha256.Sum256([]byte(row.URL)))
	}

	response, err := idempotency.Tx(ctx, s.db, stored, "", func(tx *postgres.Tx) (*adminv1.CreateSubscriptionResponse, idempotency.Made, error) {
		if err := tx.Lock(ctx, changeLock); err != nil {
			return nil, idempotency.Made{}, err
		}

		if isWebhook(row) && !request.GetValidateOnly() {
			row.Secret = webhook.NewSecret()
		}

		saved, err := s.write(ctx, tx, nil, row, request.GetValidateOnly())
		if err != nil {
			return nil, idempotency.Made{}, err
		}

		created := encodeSettings(saved)
		created.Receivers = encode(saved).GetReceivers()

		return &adminv1.CreateSubscriptionResponse{Subscription: created}, idempotency.MadeRows(entsubscription.Table, saved.ID), nil
	})
	if err != nil {
		return nil, err
	}

	if isWebhook(row) {
		response.GetSubscription().GetWebhook().Url, response.Secret = row.URL, row.Secret
	}

	return response, nil
}

// ListSubscriptions lists subscriptions, oldest first.
func (s *Service) ListSubscriptions(ctx context.Context, request *adminv1.ListSubscriptionsRequest) (*adminv1.ListSubscriptionsResponse, error) {
	wanted, err := page.Parse[int64](request)
	if err != nil {
		return nil, err
	}

	rows, err := withReceivers(s.db.Client).Where(entsubscription.IDGT(wanted.AfterOr(0))).Order(entsubscription.ByID()).Limit(wanted.Limit()).All(ctx)
	if err != nil {
		return nil, err
	}

	response := &adminv1.ListSubscriptionsResponse{MailAvailable: s.config.Mailer != nil}
	response.Subscriptions, response.NextPageToken = page.Fill(wanted, rows, func(row *ent.Subscription) int64 { return row.ID }, encode)

	return response, nil
}

// UpdateSubscription changes a subscription.
func (s *Service) UpdateSubscription(ctx context.Context, request *adminv1.UpdateSubscriptionRequest) (*adminv1.UpdateSubscriptionResponse, error) {
	patch, response := request.GetSubscription(), &adminv1.UpdateSubscriptionResponse{}
	if patch.GetId() <= 0 {
		return nil, apierror.Invalid("subscription.id", "is required")
	}

	err := s.db.Tx(ctx, func(tx *postgres.Tx) error {
		old, err := lockAndFind(ctx, tx, patch.GetId())
		if err != nil {
			return err
		}

		row, err := merge(old, request)
		if err != nil {
			return err
		}

		if isWebhook(row) && !request.GetValidateOnly() {
			if request.GetRotateSecret() || !isWebhook(old) {
				response.Secret = webhook.NewSecret()
			}

			row.Secret = cmp.Or(response.GetSecret(), old.Secret)
		}

		if row, err = s.write(ctx, tx, old, row, request.GetValidateOnly()); err == nil {
			response.Subscription = encode(row)
		}

		return err
	})
	if err != nil {
		return nil, err
	}

	return response, nil
}

func merge(old *ent.Subscription, request *adminv1.UpdateSubscriptionRequest) (*ent.Subscription, error) {
	etag := cmp.Or(request.GetEtag(), request.GetSubscription().GetEtag())
	if err := apierror.IfStale(etag, convert.Etag(old.Version), "subscription %d has changed since it was read; read it again", old.ID); err != nil {
		return nil, err
	}

	merged := encode(old)
	if err := fieldmask.Merge(merged, request.GetSubscription(), request.GetUpdateMask(), changeableFields); err != nil {
		return nil, err
	}

	row, err := decode(merged)
	if err == nil && request.GetRotateSecret() && !isWebhook(row) {
		return nil, apierror.Invalid("rotate_secret", "only a webhook has a secret")
	}

	return row, apierror.Under("subscription", err)
}

// DeleteSubscription deletes a subscription.
func (s *Service) DeleteSubscription(ctx context.Context, request *adminv1.DeleteSubscriptionRequest) (*adminv1.DeleteSubscriptionResponse, error) {
	return &adminv1.DeleteSubscriptionResponse{}, s.db.Tx(ctx, func(tx *postgres.Tx) error {
		old, err := lockAndFind(ctx, tx, request.GetId())
		if err != nil {
			return err
		}

		if err := tx.Subscription.DeleteOne(old).Exec(ctx); err != nil {
			return err
		}

		return audit.Record(ctx, tx, s.now(), "DeleteSubscription", audit.Change{Resource: resourceOf(old), Before: encodeSettings(old)})
	})
}

func resourceOf(row *ent.Subscription) string {
	return audit.Resource("subscriptions", row.ID)
}

func withReceivers(client *ent.Client) *ent.SubscriptionQuery {
	return client.Subscription.Query().WithReceivers(func(receivers *ent.ReceiverQuery) { receivers.Order(ent.Asc("id")) })
}

func find(ctx context.Context, client *ent.Client, id int64) (*ent.Subscription, error) {
	row, err := withReceivers(client).Where(entsubscription.ID(id)).Only(ctx)

	return row, postgres.IfNotFound(err, "subscription", id)
}

func lockAndFind(ctx context.Context, tx *postgres.Tx, id int64) (*ent.Subscription, error) {
	if err := tx.Lock(ctx, changeLock); err != nil {
		return nil, err
	}

	return find(ctx, tx.Client, id)
}
