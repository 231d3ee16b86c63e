package subscription_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/alert"
	"github.com/dakik-dev/dakik/internal/alert/cause"
	"github.com/dakik-dev/dakik/internal/dakiktest"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

const firstLoss = "opened 1 lost run: pump-1 (NO_WATER)"

func onlyLosses(wanted *adminv1.Subscription) {
	wanted.Kinds = []adminv1.AlertKind{adminv1.AlertKind_ALERT_KIND_RUN_LOST}
}

func TestChangesArriveInOrder(t *testing.T) {
	f := start(t)
	h := f.subscribe("ops")

	f.fail("pump-1")
	f.DeliverAfter(2 * time.Second)
	assert.Empty(t, h.take(), "it is still being gathered")

	f.DeliverAfter(time.Second)

	posts := h.take()
	require.Len(t, posts, 1)
	assert.Contains(t, posts[0].body, `"panel_url":"https://dakik.example.org"`)
	assert.Equal(t, "alerts.changed", h.decode(posts[0]).GetType())
	assert.Equal(t, "ops", h.decode(posts[0]).GetData().GetSubscription())

	late := f.subscribe("late")

	f.fail("pump-2")
	f.DeliverAfter(gap)
	f.acknowledgeLosses()
	f.DeliverAfter(gap)
	f.DeliverAfter(time.Hour)

	want := []string{"updated 2 lost runs: pump-2 (NO_WATER), pump-1 (NO_WATER)", "resolved 2 lost runs: pump-2 (NO_WATER), pump-1 (NO_WATER)"}
	assert.Equal(t, want, h.told())
	assert.Equal(t, want, late.told())
	assert.NotNil(t, f.list()[0].GetReceivers()[0].GetDeliveredAt())
	assert.Contains(t, f.Metrics(), `dakik_subscription_attempts_total{channel="webhook",outcome="delivered"} 5`)
}

func TestAnAlertThatCameAndWentIsToldAsBoth(t *testing.T) {
	f := start(t)
	h := f.subscribe("ops")

	f.fail("pump-1")
	f.acknowledgeLosses()
	f.DeliverAfter(gap)

	assert.Equal(t, []string{firstLoss + "; resolved 1 lost run: pump-1 (NO_WATER)"}, h.told())
}

func TestEveryTryIsTheSameOnAnyReplica(t *testing.T) {
	f := start(t)
	h := f.subscribe("ops")
	h.status.Store(http.StatusBadGateway)

	f.fail("pump-1")
	f.DeliverAfter(gap)
	f.fail("pump-2")
	f.DeliverAfter(2 * time.Second)

	first := h.take()
	require.Len(t, first, 1, "it backs off")
	assert.True(t, f.list()[0].GetFailing())
	assert.Equal(t, "the receiver answered with status 502", f.list()[0].GetReceivers()[0].GetError())

	f.DeliverAfter(3 * time.Second)
	assert.Equal(t, first, h.take())

	h.status.Store(http.StatusOK)

	successor := f.StartReplica()
	successor.Deliver()
	assert.Equal(t, first, h.take())
	assert.False(t, f.list()[0].GetFailing())

	successor.DeliverAfter(gap)

	next := h.take()
	require.Len(t, next, 1)
	assert.NotEqual(t, first[0].id, next[0].id)
	assert.Contains(t, next[0].body, "pump-2")

	f.DeliverAfter(time.Hour)
	assert.Empty(t, h.take(), "the first leader, back in office, repeats nothing")
}

func TestAHangingReceiverDelaysNoOther(t *testing.T) {
	f := start(t)
	hanging, healthy := f.subscribe("hanging"), f.subscribe("healthy")

	hanging.hang.Lock()

	pass := func() {
		require.NoError(t, f.Replica.Alerts.Refresh(t.Context()))

		_, err := f.Replica.Subscriptions.Pass(t.Context())
		require.NoError(t, err)
	}

	for _, device := range []string{"pump-1", "pump-2"} {
		f.fail(device)

		for passes := 0; len(healthy.got) == 0; passes++ {
			require.Less(t, passes, 1000)
			pass()
			f.Clock.Advance(time.Second)
		}

		assert.Contains(t, healthy.told()[0], device)
	}

	<-hanging.got
	assert.Empty(t, hanging.take(), "its second message waits for the first")

	hanging.hang.Unlock()
	f.Replica.Subscriptions.Wait()
	f.DeliverAfter(gap)
	assert.Len(t, hanging.take(), 1)
}

func TestASubscriptionThatKeepsFailingIsAnAlertUntilItIsMended(t *testing.T) {
	for name, mend := range map[string]func(fixture, *hook){
		"by a test": func(f fixture, h *hook) {
			f.test(h.id)
			assert.Equal(f.t, "alerts.test", h.decode(<-h.got).GetType())
		},
		"by a change": func(f fixture, h *hook) {
			updated, err := f.Admin.UpdateSubscription(f.t.Context(),
				&adminv1.UpdateSubscriptionRequest{Subscription: &adminv1.Subscription{Id: h.id}, RotateSecret: true})
			require.NoError(f.t, err)
			assert.NotEqual(f.t, *h.secret.Swap(new(updated.GetSecret())), updated.GetSecret())
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := start(t)
			h := f.subscribe("ops", onlyLosses)
			h.status.Store(http.StatusNotFound)

			f.fail("pump-1")
			f.DeliverAfter(gap)
			assert.Empty(t, f.OpenAlerts(adminv1.AlertKind_ALERT_KIND_SYSTEM))

			for range 12 {
				f.DeliverAfter(5*time.Minute + time.Second)
			}

			assert.Len(t, h.take(), 13, "no wait is longer than five minutes")

			open := f.OpenAlerts(adminv1.AlertKind_ALERT_KIND_SYSTEM)
			require.Len(t, open, 1)
			assert.Equal(t, "1 failing subscription: ops", open[0].GetSummary())
			assert.Equal(t, "the receiver answered with status 404", open[0].GetExamples()[0].GetDetail())

			h.status.Store(http.StatusOK)
			mend(f, h)
			f.Deliver()

			assert.Equal(t, []string{firstLoss}, h.told())
			assert.Empty(t, f.OpenAlerts(adminv1.AlertKind_ALERT_KIND_SYSTEM))
		})
	}
}

func TestKindsAndLabelsChooseWhatIsTold(t *testing.T) {
	f := start(t)
	labels := map[string]string{"farm": "north"}

	_, err := f.Device.CreateDevice(t.Context(), &automationv1.CreateDeviceRequest{Device: &automationv1.Device{Id: "north-1", Labels: labels}})
	require.NoError(t, err)

	losses, north := f.subscribe("losses", onlyLosses), f.subscribe("north", func(wanted *adminv1.Subscription) { wanted.DeviceLabels = labels })

	f.fail("pump-9", time.Hour)
	f.fail("pump-1")
	f.DeliverAfter(gap)
	assert.Equal(t, []string{firstLoss}, losses.told())
	assert.Empty(t, north.told())

	f.fail("north-1")
	f.DeliverAfter(gap)
	f.acknowledgeLosses()
	f.DeliverAfter(gap)
	assert.Equal(t, []string{"opened 1 lost run: north-1 (NO_WATER)", "resolved 1 lost run: north-1 (NO_WATER)"}, north.told())
}

func TestAStormIsAFewMessagesThatCountItAll(t *testing.T) {
	const devices = 40

	f := start(t)
	h := f.subscribe("ops")

	for i := range devices {
		f.fail(fmt.Sprint("pump-", i))
		f.DeliverAfter(5 * time.Second)
	}

	f.DeliverAfter(5 * time.Minute)

	var added int32

	posts := h.take()
	for _, each := range posts {
		added += h.decode(each).GetData().GetEvents()[0].GetAddedCount()
	}

	assert.Len(t, posts, 5)
	assert.EqualValues(t, devices, added)
}

func TestManyAlertsAreSplitAndSentAtOnce(t *testing.T) {
	f := start(t)
	h := f.subscribe("ops")

	var items []cause.Item
	for i := range 25 {
		items = append(items, cause.Item{Key: fmt.Sprint(i), Name: "bill", Arguments: map[string]string{cause.Workflow: fmt.Sprint("billing-", i)}})
	}

	require.NoError(t, postgrestest.Open(t, f.DatabaseURL).Tx(t.Context(), func(tx *postgres.Tx) error {
		alert.Report(tx, cause.OccurrenceMissed, items)

		return nil
	}))
	f.DeliverAfter(gap)

	posts := h.take()
	require.Len(t, posts, 2)
	assert.Len(t, h.decode(posts[0]).GetData().GetEvents(), 20)
	assert.Len(t, h.decode(posts[1]).GetData().GetEvents(), 5)
}

func TestAfterAPurgeOnlyWhoMissedSomethingGetsTheOpenAlerts(t *testing.T) {
	f := start(t)
	idle, dead := f.subscribe("idle", onlyLosses), f.subscribe("dead", onlyLosses)
	dead.status.Store(http.StatusServiceUnavailable)

	f.fail("pump-1")
	f.DeliverAfter(gap)
	f.fail("pump-2")
	f.DeliverAfter(gap)

	_, err := f.Automation.CancelRun(t.Context(), &automationv1.CancelRunRequest{Id: f.StartPump("pump-3").GetId()})
	require.NoError(t, err)

	idle.take()
	dead.take()
	dead.status.Store(http.StatusOK)

	f.Advance(dakiktest.Retention.Events + time.Hour)
	require.NoError(t, f.Replica.Purge(t.Context()))
	f.StartReplica().DeliverAfter(gap)

	assert.Empty(t, idle.told())
	assert.Equal(t, []string{"opened 2 lost runs: pump-2 (NO_WATER), pump-1 (NO_WATER)"}, dead.told())
}

func TestAWriteOffIsTold(t *testing.T) {
	f := start(t)
	h := f.subscribe("ops")

	_, err := f.Replica.WriteOff(t.Context())
	require.NoError(t, err)

	f.DeliverAfter(gap)
	assert.Equal(t, []string{"opened A write-off, after the database went back in time"}, h.told())
	assert.Greater(t, f.subscribe("next").id, h.id+1000)
}

func TestAChatGetsALineForEachEvent(t *testing.T) {
	f := start(t)
	h := f.subscribe("chat", func(wanted *adminv1.Subscription) {
		wanted.GetWebhook().Format, wanted.Language = adminv1.WebhookFormat_WEBHOOK_FORMAT_TEXT, notificationv1.Language_LANGUAGE_TURKISH
	})

	f.fail("pump-1")
	f.acknowledgeLosses()
	f.DeliverAfter(gap)

	const summary = `1 kayıp çalıştırma: pump-1 (NO_WATER). https://dakik.example.org/alerts/1`

	posts := h.take()
	require.Len(t, posts, 1)
	assert.JSONEq(t, `{"text": "Kritik: `+summary+`\nGörüldü: `+summary+`"}`, posts[0].body)
}

func TestTheLeaderDeliversByItself(t *testing.T) {
	t.Parallel()

	f := fixture{Server: dakiktest.StartLive(t), t: t}
	h := f.subscribe("ops", onlyLosses)

	f.PollAsGateway()

	run := f.AwaitRun(f.StartPump("pump-1").GetId(), automationv1.RunStatus_RUN_STATUS_SENT)

	_, err := f.Gateway.ReportResults(t.Context(), &automationv1.ReportResultsRequest{Results: []*automationv1.Result{
		{RunId: run.GetId(), Attempt: 1, Error: &automationv1.CommandError{Code: "NO_WATER", Permanent: true}},
	}})
	require.NoError(t, err)

	require.Eventually(t, func() bool { return f.list()[0].GetReceivers()[0].GetDeliveredAt() != nil }, dakiktest.WaitTimeout, 100*time.Millisecond)
	assert.Equal(t, []string{firstLoss}, h.told())
}

func TestAMessageThatIsRefusedAgainAndAgainIsMadeBrief(t *testing.T) {
	f := start(t)
	ops := f.subscribe("ops")
	ops.status.Store(http.StatusRequestEntityTooLarge)

	f.fail("pump-1")
	f.DeliverAfter(gap)

	for range 3 {
		f.DeliverAfter(time.Minute)
	}

	whole := "opened 1 lost run: pump-1 (NO_WATER)"
	require.Equal(t, []string{whole, whole, whole, "opened 1 lost run"}, ops.told())

	ops.status.Store(http.StatusNoContent)
	f.DeliverAfter(time.Minute)
	f.fail("pump-2")
	f.DeliverAfter(gap)
	require.Equal(t, []string{"opened 1 lost run", "updated 2 lost runs: pump-2 (NO_WATER), pump-1 (NO_WATER)"}, ops.told())
}
