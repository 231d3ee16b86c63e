package subscription

import (
	"context"
	"maps"
	"slices"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/receiver"
	entsubscription "github.com/dakik-dev/dakik/ent/subscription"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/scope"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/subscription/store"
)

const maxSubscriptions = 100

// write stores and audits a new subscription or, if old is not nil, that one's next version.
func (s *Service) write(ctx context.Context, tx *postgres.Tx, old, row *ent.Subscription, dryRun bool) (*ent.Subscription, error) {
	var had []string

	row.UpdatedAt = s.now()
	row.CreatedAt = row.UpdatedAt

	if old != nil {
		row.ID, row.Version, row.CreatedAt, had = old.ID, old.Version, old.CreatedAt, addressesOf(old)
	}

	added := list.Filter(addressesOf(row), func(address string) bool { return !slices.Contains(had, address) })
	if !isWebhook(row) && len(added) > 0 && s.config.Mailer == nil {
		return nil, apierror.New(apiv1.ErrorReason_ERROR_REASON_PREREQUISITE_MISSING, "%v", errNoMailServer)
	}

	if old == nil || !maps.Equal(old.DeviceLabels, row.DeviceLabels) {
		if err := checkSpelling(ctx, tx, row.DeviceLabels); err != nil {
			return nil, err
		}
	}

	if err := checkAgainstOthers(ctx, tx, row); err != nil || dryRun {
		return row, err
	}

	id, err := save(ctx, tx, row)
	if err != nil {
		return nil, err
	}

	if err := saveReceivers(ctx, tx, id, addressesOf(row), added); err != nil {
		return nil, err
	}

	if row, err = find(ctx, tx.Client, id); err != nil {
		return nil, err
	}

	action, change := "CreateSubscription", audit.Change{Resource: resourceOf(row), After: encodeSettings(row)}
	if old != nil {
		action, change.Before = "UpdateSubscription", encodeSettings(old)

		tx.Notify(Topic)
	}

	return row, audit.Record(ctx, tx, row.UpdatedAt, action, change)
}

// checkSpelling refuses labels that would silently match nothing. Others that no device has are allowed, since the devices may come later.
func checkSpelling(ctx context.Context, tx *postgres.Tx, labels scope.Scope) error {
	if !labels.Limited() {
		return nil
	}

	found, err := store.OtherSpelling(ctx, tx, labels)
	for id, has := range found {
		err = apierror.Invalid("subscription.device_labels", "no device has %s, but %s has %s; letter case matters", labels, id, scope.Scope(has))
	}

	return err
}

func checkAgainstOthers(ctx context.Context, tx *postgres.Tx, row *ent.Subscription) error {
	switch names, err := tx.Subscription.Query().Where(entsubscription.IDNEQ(row.ID)).Select(entsubscription.FieldName).Strings(ctx); {
	case err != nil:
		return err
	case slices.Contains(names, row.Name):
		return apierror.Field(apiv1.ErrorReason_ERROR_REASON_ALREADY_EXISTS, "subscription.name", "there is a subscription named %q already", row.Name)
	case len(names) >= maxSubscriptions:
		return apierror.Invalid("subscription", "there are %d subscriptions already; delete one first", maxSubscriptions).
			Because(apiv1.ErrorCause_ERROR_CAUSE_TOO_MANY_SUBSCRIPTIONS, "limit", maxSubscriptions)
	default:
		return nil
	}
}

func save(ctx context.Context, tx *postgres.Tx, row *ent.Subscription) (id int64, err error) {
	set := func(m *ent.SubscriptionMutation) {
		m.SetName(row.Name)
		m.SetKinds(row.Kinds)
		m.SetDeviceLabels(row.DeviceLabels)
		m.SetLanguage(row.Language)
		m.SetURL(row.URL)
		m.SetFormat(row.Format)
		m.SetSecret(row.Secret)
		m.SetUpdatedAt(row.UpdatedAt)
	}

	if row.ID != 0 {
		update := tx.Subscription.UpdateOneID(row.ID).AddVersion(1)
		set(update.Mutation())

		return row.ID, update.Exec(ctx)
	}

	create := tx.Subscription.Create().SetCreatedAt(row.CreatedAt)
	set(create.Mutation())

	if row, err = create.Save(ctx); err != nil {
		return 0, err
	}

	return row.ID, nil
}

// saveReceivers leaves those that stay where they are, and starts the added ones at the end of the log.
func saveReceivers(ctx context.Context, tx *postgres.Tx, id int64, all, added []string) error {
	if _, err := tx.Receiver.Delete().Where(receiver.SubscriptionID(id), receiver.AddressNotIn(all...)).Exec(ctx); err != nil || len(added) == 0 {
		return err
	}

	head, err := store.Head(ctx, tx)
	if err != nil {
		return err
	}

	return tx.Receiver.CreateBulk(list.Map(added, func(address string) *ent.ReceiverCreate {
		return tx.Receiver.Create().SetSubscriptionID(id).SetAddress(address).SetPosition(head)
	})...).Exec(ctx)
}
