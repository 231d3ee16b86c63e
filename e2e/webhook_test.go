//go:build e2e

package e2e

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/dakik-dev/dakik/client"
	"github.com/dakik-dev/dakik/e2e/history"
	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
)

// subscribeWebhook starts a receiver on loopback. A message fails the test unless the reference library verifies it, and
// otherwise gets the status that answer returns.
func subscribeWebhook(t *testing.T, through *client.Client, answer func(context.Context, history.Message) int, kinds ...adminv1.AlertKind) {
	t.Helper()

	var verifier atomic.Pointer[standardwebhooks.Webhook]

	receiver := httptest.NewServer(http.HandlerFunc(func(response http.ResponseWriter, request *http.Request) {
		body, err := io.ReadAll(request.Body)
		message := &adminv1.WebhookMessage{}

		// The sender may have been killed halfway, or may be quicker than the response that has the secret.
		if err != nil || verifier.Load() == nil {
			response.WriteHeader(http.StatusServiceUnavailable)
		} else if assert.NoError(t, verifier.Load().Verify(body, request.Header)) && assert.NoError(t, protojson.Unmarshal(body, message)) {
			response.WriteHeader(answer(request.Context(), history.Message{
				ID: request.Header.Get(standardwebhooks.HeaderWebhookID), At: time.Now(), Events: message.GetData().GetEvents(),
			}))
		}
	}))
	t.Cleanup(func() {
		receiver.CloseClientConnections()
		receiver.Close()
	})

	created, err := through.Admin.CreateSubscription(t.Context(), &adminv1.CreateSubscriptionRequest{Subscription: &adminv1.Subscription{
		Name: "the receiver", Kinds: kinds, Channel: &adminv1.Subscription_Webhook{Webhook: &adminv1.Webhook{Url: receiver.URL}},
	}})
	require.NoError(t, err)

	reference, err := standardwebhooks.NewWebhook(created.GetSecret())
	require.NoError(t, err)
	verifier.Store(reference)
}
