package subscription_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	"github.com/dakik-dev/dakik/client"
	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/app"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

// unused is for subscriptions to which nothing is sent.
const unused = "https://hooks.example.org/" + token

func TestRefusals(t *testing.T) {
	f := start(t)
	f.create(toURL("taken", unused))

	for want, wanted := range map[string]*adminv1.Subscription{
		"subscription.webhook.url: is not an http or https URL": toURL("a", "ftp://example.org/"+token),
		"subscription.webhook.url: names a link-local":          toURL("a", "http://169.254.169.254/"+token),
		"subscription.name: is blank":                           toURL(" ", unused),
		`there is a subscription named "taken"`:                 toURL("taken", unused),
		"subscription.mail.addresses[1]: has no @":              toAddresses("a", "ayse@example.org", "ali"),
		"start the server with --smtp-url and --mail-from":      toAddresses("a", "ayse@example.org"),
	} {
		_, err := f.Admin.CreateSubscription(t.Context(), &adminv1.CreateSubscriptionRequest{Subscription: wanted})
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), token)
	}

	for i := range 99 {
		f.create(toURL(fmt.Sprint(i), unused))
	}

	_, err := f.Admin.CreateSubscription(t.Context(), &adminv1.CreateSubscriptionRequest{Subscription: toURL("one more", unused)})
	cause, arguments := client.Cause(err)
	assert.Equal(t, apiv1.ErrorCause_ERROR_CAUSE_TOO_MANY_SUBSCRIPTIONS, cause)
	assert.Equal(t, map[string]string{"limit": "100"}, arguments)
}

func TestARepeatReturnsTheFirstSubscriptionWithoutItsSecret(t *testing.T) {
	f := start(t)

	create := func(url string, validateOnly bool) (*adminv1.CreateSubscriptionResponse, error) {
		return f.Admin.CreateSubscription(t.Context(), &adminv1.CreateSubscriptionRequest{Subscription: toURL("ops", url), RequestId: "once", ValidateOnly: validateOnly})
	}

	checked, err := create(unused, true)
	require.NoError(t, err)
	assert.Empty(t, checked.GetSecret())
	assert.Empty(t, f.list())

	first, err := create(unused, false)
	require.NoError(t, err)
	assert.Regexp(t, "^whsec_", first.GetSecret())
	assert.True(t, proto.Equal(first.GetSubscription(), f.list()[0]))

	repeat, err := create(unused, false)
	require.NoError(t, err)
	assert.Empty(t, repeat.GetSecret())
	assert.True(t, proto.Equal(first.GetSubscription(), repeat.GetSubscription()))

	_, err = create(unused+"2", false)
	assert.Equal(t, apiv1.ErrorReason_ERROR_REASON_REQUEST_ID_REUSED, client.Reason(err))
}

func TestUpdate(t *testing.T) {
	f, mailbox := startWithMail(t)

	created := f.create(toAddresses("farm", "Ayşe <AYSE@example.org>", "ayse@example.org", "old@example.org")).GetSubscription()
	assert.Equal(t, []string{"ayse@example.org", "old@example.org"}, created.GetMail().GetAddresses())

	update := func(patch *adminv1.Subscription, etag string, paths ...string) (*adminv1.UpdateSubscriptionResponse, error) {
		patch.Id = created.GetId()

		return f.Admin.UpdateSubscription(t.Context(),
			&adminv1.UpdateSubscriptionRequest{Subscription: patch, Etag: etag, UpdateMask: &fieldmaskpb.FieldMask{Paths: paths}})
	}

	f.fail("pump-1")
	f.Deliver()

	updated, err := update(toAddresses("not in the mask", "ayse@example.org", "new@example.org"), created.GetEtag(), "mail.addresses")
	require.NoError(t, err)
	assert.Equal(t, "farm", updated.GetSubscription().GetName())

	f.DeliverAfter(gap)
	require.Equal(t, 1, mailbox.Count(), "the new address starts after the alert, and the old one is gone")
	assert.Equal(t, "ayse@example.org", mailbox.Mails()[0].To)

	_, err = update(toURL("", unused), created.GetEtag())
	require.ErrorContains(t, err, "has changed since it was read")

	_, err = update(toURL("", "http://[fe80::1]/"), "")
	cause, _ := client.Cause(err)
	assert.Equal(t, apiv1.ErrorCause_ERROR_CAUSE_FORBIDDEN_HOST, cause)

	updated, err = update(toURL("", unused), "")
	require.NoError(t, err)
	assert.NotEmpty(t, updated.GetSecret(), "it has become a webhook")
	assert.Len(t, updated.GetSubscription().GetReceivers(), 1)

	updated, err = update(&adminv1.Subscription{Name: "chat"}, "")
	require.NoError(t, err)
	assert.Empty(t, updated.GetSecret())
	assert.Equal(t, unused, updated.GetSubscription().GetWebhook().GetUrl())
}

func TestTheURLAndTheSecretAreKeptNowhereElse(t *testing.T) {
	var logged bytes.Buffer

	f := start(t, func(config *app.Config) { config.Logger = slog.New(slog.NewTextHandler(&logged, nil)) })
	h := f.subscribe("ops")
	h.status.Store(http.StatusFound)

	second, err := f.Admin.CreateSubscription(t.Context(), &adminv1.CreateSubscriptionRequest{Subscription: toURL("second", h.url), RequestId: "once"})
	require.NoError(t, err)

	rotated, err := f.Admin.UpdateSubscription(t.Context(), &adminv1.UpdateSubscriptionRequest{Subscription: second.GetSubscription(), RotateSecret: true})
	require.NoError(t, err)

	_, err = f.Admin.DeleteSubscription(t.Context(), &adminv1.DeleteSubscriptionRequest{Id: second.GetSubscription().GetId()})
	require.NoError(t, err)
	assert.Len(t, f.list(), 1)

	f.fail("pump-1")
	f.DeliverAfter(gap)
	assert.Contains(t, f.test(h.id)[0].GetError(), "302, and redirects are not followed")

	trail, err := f.Admin.ListAuditEntries(t.Context(), &adminv1.ListAuditEntriesRequest{})
	require.NoError(t, err)
	assert.Subset(t, list.Map(trail.GetEntries(), (*adminv1.AuditEntry).GetAction),
		[]string{"CreateSubscription", "UpdateSubscription", "DeleteSubscription", "TestSubscription"})

	stored, err := postgrestest.Open(t, f.DatabaseURL).Request.Query().Only(t.Context())
	require.NoError(t, err)
	assert.Contains(t, logged.String(), "a message was not delivered")

	for _, kept := range []string{trail.String(), logged.String(), string(stored.Request), string(stored.Response), f.Metrics()} {
		for _, secret := range []string{token, *h.secret.Load(), second.GetSecret(), rotated.GetSecret()} {
			assert.NotContains(t, kept, secret)
		}
	}
}
