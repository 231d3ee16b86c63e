package cli

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	"github.com/dakik-dev/dakik/internal/cli/exit"
)

// startReceiver returns the URL of a webhook, and the status with which it answers.
func startReceiver(t *testing.T) (url string, status *atomic.Int32) {
	t.Helper()

	status = new(atomic.Int32)
	status.Store(http.StatusNoContent)

	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(int(status.Load())) }))
	t.Cleanup(web.Close)

	return web.URL + "/hooks/t0ken", status
}

func (s *shell) onlySubscription() *adminv1.Subscription {
	s.t.Helper()

	listed := decode(s.t, s.mustRun("subscription list --json").stdout, &adminv1.ListSubscriptionsResponse{}).GetSubscriptions()
	require.Len(s.t, listed, 1)

	return listed[0]
}

func TestAWebhooksSecretIsPrintedOnceAndItsURLNever(t *testing.T) {
	s := newShell(t)
	url, status := startReceiver(t)

	create := "subscription create chat --request-id first --webhook " + url

	dry, created, repeated := s.mustRun(create+" --dry-run"), s.mustRun(create), s.mustRun(create)
	require.NotContains(t, dry.stdout, "whsec_")
	require.Regexp(t, `^whsec_\S+\n$`, created.stdout)
	require.Empty(t, repeated.stdout)
	require.Contains(t, repeated.stderr, "--rotate-secret")

	rotated := s.mustRun("subscription update chat --rotate-secret")
	require.Regexp(t, `^whsec_\S+\n$`, rotated.stdout)
	require.NotEqual(t, created.stdout, rotated.stdout)

	accepted := s.mustRun("subscription test chat")
	require.Regexp(t, `http://127\.0\.0\.1:\d+/\.\.\. +accepted\n`, accepted.stdout)

	status.Store(http.StatusGone)

	refused := s.run("subscription test 1")
	require.Regexp(t, `failed: .*410`, refused.stdout)
	require.ErrorContains(t, refused.err, "1 of 1")
	require.Equal(t, 1, exit.Status(refused.err))
	require.Error(t, s.run("subscription test chat --json").err)

	for _, each := range []result{dry, created, rotated, accepted, refused, s.mustRun("subscription list")} {
		require.NotContains(t, each.stdout+each.stderr, "t0ken")
	}

	s.mustRun("subscription delete chat")
	s.requireError(`no subscription "chat"`, "subscription test chat")
}

func TestSubscriptionUpdateChangesOnlyWhatItsFlagsName(t *testing.T) {
	s := newMailShell(t, "")
	url, _ := startReceiver(t)

	s.mustRun("subscription create north --mail ayse@example.org --mail can@example.org --kind run-lost --label farm=north --language tr")
	s.mustRun("subscription update north --name kuzey --kind mail,system")
	requireFields(t, `{"name": "kuzey", "kinds": ["ALERT_KIND_MAIL", "ALERT_KIND_SYSTEM"], "device_labels": {"farm": "north"},
		"language": "LANGUAGE_TURKISH", "mail": {"addresses": ["ayse@example.org", "can@example.org"]}}`, s.onlySubscription())
	require.Regexp(t, `kuzey +untried +mail,system +farm=north +ayse@example.org, can@example.org\n`, s.mustRun("subscription list").stdout)

	require.Equal(t, 2, strings.Count(s.mustRun("subscription test kuzey").stdout, "accepted"))
	require.Len(t, s.mailbox.Mails(), 2)

	s.requireError("--format is only for a --webhook", "subscription update kuzey --format text")
	s.requireError("at least one flag", "subscription update kuzey")
	s.requireError("has changed", "subscription update kuzey --language en --etag 1")

	require.Contains(t, s.mustRun("subscription update kuzey --clear kinds,labels --webhook", url).stdout, "whsec_")
	require.Regexp(t, `Kinds: +all\nDevices: +all\n`, s.mustRun("subscription update kuzey --format text").stdout)
	s.mustRun("subscription update kuzey --webhook", url+"2")
	requireFields(t, `{"webhook": {"url": "`+url+`2", "format": "WEBHOOK_FORMAT_TEXT"}}`, s.onlySubscription())

	s.mustRun("subscription update kuzey --mail eda@example.org")
	requireFields(t, `{"mail": {"addresses": ["eda@example.org"]}}`, s.onlySubscription())
}

func TestABadSubscriptionIsRefusedByFlag(t *testing.T) {
	s := newMailShell(t, "")

	for flags, want := range map[string]string{
		"":                                       "give --mail or --webhook",
		"--mail a@example.org --webhook nowhere": "can't be used together",
		"--mail a@example.org --format text":     "--format is only for a --webhook",
		"--mail a@example.org --language de":     "turkish",
		"--mail a@example.org --kind lost":       "run-lost",
		"--mail nobody":                          "--mail",
		"--webhook nowhere":                      "--webhook",
	} {
		s.requireError(want, "subscription create bad "+flags)
	}
}
