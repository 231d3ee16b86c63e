//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"net/http"
	"net/mail"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/dakik-dev/dakik/e2e/history"
	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/list"
)

const (
	deviceFailing = adminv1.AlertKind_ALERT_KIND_DEVICE_FAILING
	runLost       = adminv1.AlertKind_ALERT_KIND_RUN_LOST
)

func TestAWebhookAndAMailboxAreToldInOrderThoughTheLeaderIsKilledWhileItSends(t *testing.T) {
	t.Parallel()

	const foreman = "foreman@example.org"

	mailbox := startMailpit(t)
	leader, follower := startPair(t, "--smtp-url", withoutTLS(mailbox.address), "--mail-from", "dakik@example.org")
	s := follower.watched()

	settings, err := s.Notification.GetSettings(t.Context(), &notificationv1.GetSettingsRequest{})
	require.NoError(t, err)
	require.False(t, settings.GetSettings().GetEnabled(), "the daily mail is off")

	_, err = s.Admin.CreateSubscription(t.Context(), &adminv1.CreateSubscriptionRequest{Subscription: &adminv1.Subscription{
		Name: "the foreman", Kinds: []adminv1.AlertKind{deviceFailing, runLost},
		Channel: &adminv1.Subscription_Mail{Mail: &adminv1.MailAddresses{Addresses: []string{foreman}}},
	}})
	require.NoError(t, err)

	// Neither the mail server nor the webhook answers the first leader.
	mailbox.process.signal(syscall.SIGSTOP)
	t.Cleanup(func() { _ = mailbox.process.command.Process.Signal(syscall.SIGCONT) })

	var answering atomic.Bool

	messages := make(chan history.Message, 100)
	subscribeWebhook(t, s.Client, func(ctx context.Context, message history.Message) int {
		hangs := !answering.Swap(true)
		if messages <- message; hangs {
			<-ctx.Done()
		}

		return http.StatusNoContent
	}, deviceFailing, runLost)

	next := func() (message history.Message) {
		select {
		case message = <-messages:
		case <-time.After(waitTimeout):
			t.Fatal("the webhook has got no further message")
		}

		return message
	}

	s.PollAsGateway()

	retried := s.refuse("pump-1", &automationv1.CommandError{Code: "LOW_PRESSURE"})
	pending := next()
	lost := s.refuse("pump-2", &automationv1.CommandError{Code: "DRY", Permanent: true})

	leader.signal(syscall.SIGKILL)
	mailbox.process.signal(syscall.SIGCONT)

	repeated := next()
	require.Equal(t, pending.ID, repeated.ID)
	require.True(t, slices.EqualFunc(pending.Events, repeated.Events, func(a, b *adminv1.AlertEvent) bool { return proto.Equal(a, b) }))

	require.Eventually(t, func() bool {
		_, metrics := fetch(t, s.url+"/metrics")

		return regexp.MustCompile(`\ndakik_alerts_open\{cause="run_lost",.*\} 1\n`).Match(metrics)
	}, waitTimeout, 50*time.Millisecond)

	_, err = s.Automation.CancelRun(t.Context(), &automationv1.CancelRunRequest{Id: retried})
	require.NoError(t, err)

	events := repeated.Events
	for len(events) < 3 {
		events = append(events, next().Events...)
	}

	require.Equal(t, []string{
		fmt.Sprintln("alert.opened.v1", deviceFailing, retried),
		fmt.Sprintln("alert.opened.v1", runLost, lost),
		fmt.Sprintln("alert.resolved.v1", deviceFailing, retried),
	}, list.Map(events, func(event *adminv1.AlertEvent) string {
		return fmt.Sprintln(event.GetType(), event.GetAlert().GetKind(), event.GetAlert().GetExamples()[0].GetRunId())
	}))

	// A retry is cancelled on its run's page, and a loss is acknowledged on its alert's.
	pages := []string{fmt.Sprint(s.url, "/runs/", retried), fmt.Sprint(s.url, "/alerts/", events[1].GetAlert().GetId())}
	mailbox.awaitLinks(foreman, pages...)

	for _, page := range pages {
		status, _ := fetch(t, page)
		require.Equal(t, http.StatusOK, status)
	}
}

// refuse fails the first attempt of a new run, whose retry is an hour away.
func (b brokered) refuse(deviceID string, failure *automationv1.CommandError) (runID int64) {
	t := b.t
	t.Helper()

	sent, err := b.Automation.SendCommand(t.Context(), &automationv1.SendCommandRequest{
		DeviceId: deviceID, CommandType: "PUMP_STOP", Retry: &automationv1.RetryPolicy{Delays: []*durationpb.Duration{durationpb.New(time.Hour)}},
	})
	require.NoError(t, err)

	runID = b.AwaitRun(sent.GetRun().GetId(), inFlight).GetId()

	_, err = b.Gateway.ReportResults(t.Context(), &automationv1.ReportResultsRequest{
		Results: []*automationv1.Result{{RunId: runID, Attempt: 1, Error: failure}},
	})
	require.NoError(t, err)

	return runID
}

// awaitLinks waits until the mails, which must all be to one address, have those links in that order.
func (m *mailpit) awaitLinks(to string, links ...string) {
	m.t.Helper()

	wanted := regexp.MustCompile(`(?s)` + strings.Join(list.Map(links, regexp.QuoteMeta), `\s.*`) + `\s`)

	for began := time.Now(); ; time.Sleep(50 * time.Millisecond) {
		var text strings.Builder

		for _, each := range slices.Backward(m.mails()) {
			m.read("/message/"+each.ID, &each)
			require.Equal(m.t, []mail.Address{{Address: to}}, each.To)
			fmt.Fprintln(&text, each.Text)
		}

		if wanted.MatchString(text.String()) {
			return
		}

		require.Less(m.t, time.Since(began), waitTimeout, "the mails lack %v:\n%s", links, &text)
	}
}
