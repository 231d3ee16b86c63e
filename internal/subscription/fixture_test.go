package subscription_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/types/known/durationpb"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/app"
	"github.com/dakik-dev/dakik/internal/dakiktest"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/mail"
	"github.com/dakik-dev/dakik/internal/mail/smtp"
	"github.com/dakik-dev/dakik/internal/mail/smtp/smtptest"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

func TestMain(m *testing.M) { postgrestest.Main(m) }

const (
	// gap is the longest that an opening or a resolution waits.
	gap = 15 * time.Second
	// token is the secret part of a receiver's URL.
	token = "t0ken-in-the-url"
)

type fixture struct {
	*dakiktest.Server

	t *testing.T
}

func start(t *testing.T, adjustments ...dakiktest.Adjustment) fixture {
	t.Helper()
	t.Parallel()

	return fixture{Server: dakiktest.Start(t, adjustments...), t: t}
}

func startWithMail(t *testing.T) (fixture, *smtptest.Server) {
	t.Helper()

	server := smtptest.Start(t)

	mailer, err := smtp.New(smtp.Config{URL: server.URL})
	require.NoError(t, err)

	return start(t, func(config *app.Config) {
		config.Mail.Mailer, config.Mail.From = mailer, mail.Address{Address: "dakik@example.org"}
	}), server
}

func toURL(name, url string) *adminv1.Subscription {
	return &adminv1.Subscription{Name: name, Channel: &adminv1.Subscription_Webhook{Webhook: &adminv1.Webhook{Url: url}}}
}

func toAddresses(name string, addresses ...string) *adminv1.Subscription {
	return &adminv1.Subscription{Name: name, Channel: &adminv1.Subscription_Mail{Mail: &adminv1.MailAddresses{Addresses: addresses}}}
}

func (f fixture) create(wanted *adminv1.Subscription) *adminv1.CreateSubscriptionResponse {
	created, err := f.Admin.CreateSubscription(f.t.Context(), &adminv1.CreateSubscriptionRequest{Subscription: wanted})
	require.NoError(f.t, err)

	return created
}

func (f fixture) list() []*adminv1.Subscription {
	listed, err := f.Admin.ListSubscriptions(f.t.Context(), &adminv1.ListSubscriptionsRequest{})
	require.NoError(f.t, err)

	return listed.GetSubscriptions()
}

func (f fixture) test(id int64) []*adminv1.Receiver {
	tested, err := f.Admin.TestSubscription(f.t.Context(), &adminv1.TestSubscriptionRequest{Id: id})
	require.NoError(f.t, err)

	return tested.GetReceivers()
}

// fail has a device refuse a command, which is retried after each of the delays. With none, the run is lost.
func (f fixture) fail(deviceID string, delays ...time.Duration) (runID int64) {
	f.PollAsGateway()

	sent, err := f.Automation.SendCommand(f.t.Context(), &automationv1.SendCommandRequest{
		DeviceId: deviceID, CommandType: "PUMP_START", CommandPayload: dakiktest.ForAnHour(),
		Retry: &automationv1.RetryPolicy{Delays: list.Map(delays, durationpb.New)},
	})
	require.NoError(f.t, err)

	f.refuse(sent.GetRun().GetId(), 1)

	return sent.GetRun().GetId()
}

func (f fixture) refuse(runID int64, attempt int32) {
	f.Dispatch()
	f.PollAsGateway()

	_, err := f.Gateway.ReportResults(f.t.Context(), &automationv1.ReportResultsRequest{Results: []*automationv1.Result{
		{RunId: runID, Attempt: attempt, Error: &automationv1.CommandError{Code: "NO_WATER", Message: "the <b>well</b> is dry"}},
	}})
	require.NoError(f.t, err)
}

func (f fixture) acknowledgeLosses() {
	for _, open := range f.OpenAlerts(adminv1.AlertKind_ALERT_KIND_RUN_LOST) {
		f.Acknowledge(open)
	}
}

// hook is a subscription's receiver. It verifies each request with the reference library.
type hook struct {
	t      *testing.T
	id     int64
	url    string
	status atomic.Int32
	secret atomic.Pointer[string]
	// hang is held to keep the answers back.
	hang sync.Mutex
	got  chan post
}

type post struct{ id, body string }

func (f fixture) subscribe(name string, adjustments ...func(*adminv1.Subscription)) *hook {
	h := &hook{t: f.t, got: make(chan post, 100)}
	h.status.Store(http.StatusNoContent)

	server := httptest.NewServer(h)
	f.t.Cleanup(server.Close)

	h.url = server.URL + "/" + token

	wanted := toURL(name, h.url)
	for _, adjust := range adjustments {
		adjust(wanted)
	}

	created := f.create(wanted)
	h.id = created.GetSubscription().GetId()
	h.secret.Store(new(created.GetSecret()))

	return h
}

func (h *hook) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	assert.NoError(h.t, err)

	verifier, err := standardwebhooks.NewWebhook(*h.secret.Load())
	assert.NoError(h.t, err)
	// The timestamp is the injected clock's.
	assert.NoError(h.t, verifier.VerifyIgnoringTimestamp(body, r.Header))

	h.got <- post{id: r.Header.Get("webhook-id"), body: string(body)}

	h.hang.Lock()
	defer h.hang.Unlock()

	w.WriteHeader(int(h.status.Load()))
}

// take returns the requests since the last call.
func (h *hook) take() (posts []post) {
	for len(h.got) > 0 {
		posts = append(posts, <-h.got)
	}

	return posts
}

// told is take, with a line for each message.
func (h *hook) told() []string {
	return list.Map(h.take(), func(each post) string {
		return strings.Join(list.Map(h.decode(each).GetData().GetEvents(), func(event *adminv1.AlertEvent) string {
			return fmt.Sprint(strings.Split(event.GetType(), ".")[1], " ", event.GetAlert().GetSummary())
		}), "; ")
	})
}

func (h *hook) decode(each post) *adminv1.WebhookMessage {
	message := &adminv1.WebhookMessage{}
	require.NoError(h.t, protojson.Unmarshal([]byte(each.body), message))

	return message
}
