//go:build e2e

package e2e

import (
	"context"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/e2e/history"
	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
)

// selectAllGathered says that no lost run is still to be added to an alert, and that no write-off has left the receiver to begin afresh.
const selectAllGathered = `SELECT NOT EXISTS (SELECT FROM alert_reports WHERE cause = 'run_lost') AND
	NOT EXISTS (SELECT FROM subscription_receivers, event_log WHERE position < purged)`

// subscribe has a webhook told of every kind of alert. It refuses every third message that tells of lost runs, beginning with
// the first, and the operator acknowledges the losses in the others.
func (w *world) subscribe() {
	var toldOfLosses atomic.Int64

	subscribeWebhook(w.t, w.Client, func(ctx context.Context, message history.Message) int {
		losses := slices.IndexFunc(message.Events, func(event *adminv1.AlertEvent) bool {
			return event.GetAlert().GetKind() == runLost && event.GetAddedCount() > 0
		})
		if losses >= 0 && toldOfLosses.Add(1)%3 == 1 {
			return http.StatusServiceUnavailable
		}

		w.record(func(h *history.History) { h.Messages = append(h.Messages, message) })

		if losses >= 0 {
			w.acknowledgeTold(ctx, message.Events[losses].GetAlert())
		}

		return http.StatusNoContent
	})
}

// acknowledgeTold leaves open what the receiver has not been told of, so a write-off excuses nothing: the open alerts are told
// afresh. It tries once, since after a loss the same revision may stand for other items.
func (w *world) acknowledgeTold(ctx context.Context, told *adminv1.Alert) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()

	_, err := w.Admin.AcknowledgeAlert(ctx, &adminv1.AcknowledgeAlertRequest{Id: told.GetId(), Revision: told.GetRevision()})
	w.isFinal(err)
}

// awaitTold acknowledges the remaining losses, since a resolution takes along the updates that would wait for minutes. It
// leaves it to the check to say what has not been told in time.
func (w *world) awaitTold() {
	ctx, cancel := context.WithTimeout(w.t.Context(), waitTimeout)
	defer cancel()

	began := time.Now()

	retryUntil(ctx, func() bool {
		gathered, _ := ask[bool](ctx, w.database, selectAllGathered)

		return gathered
	})

	for _, open := range call(ctx, w.caller, w.Admin.ListAlerts, &adminv1.ListAlertsRequest{Kind: runLost}).GetAlerts() {
		call(ctx, w.caller, w.Admin.AcknowledgeAlert, &adminv1.AcknowledgeAlertRequest{Id: open.GetId()})

		retryUntil(ctx, func() (told bool) {
			w.record(func(h *history.History) { told = h.WasTold(open.GetId(), open.GetRevision(), h.Began) })

			return told
		})
	}

	w.t.Logf("the last lost runs were told after %s", time.Since(began).Round(100*ms))
}

// readLostRuns lists the items of the alerts of lost runs. The API does not say which revision added an item.
func (w *world) readLostRuns(ctx context.Context) (lost []history.LostRun) {
	revisions := map[int64]int64{}

	require.NoError(w.t, session(ctx, w.database.primary.Load(), func(conn *pgx.Conn) error {
		return conn.QueryRow(ctx, "SELECT coalesce(json_object_agg(id, opened_revision), '{}') FROM alert_items").Scan(&revisions)
	}))

	for _, alert := range readPages(func(token string) ([]*adminv1.Alert, string) {
		page := call(ctx, w.caller, w.Admin.ListAlerts, &adminv1.ListAlertsRequest{Kind: runLost, State: adminv1.AlertState_ALERT_STATE_ANY, PageToken: token})

		return page.GetAlerts(), page.GetNextPageToken()
	}) {
		for _, item := range readPages(func(token string) ([]*adminv1.AlertItem, string) {
			page := call(ctx, w.caller, w.Admin.ListAlertItems, &adminv1.ListAlertItemsRequest{AlertId: alert.GetId(), PageSize: 1000, PageToken: token})

			return page.GetItems(), page.GetNextPageToken()
		}) {
			lost = append(lost, history.LostRun{
				RunID: item.GetRunId(), AlertID: alert.GetId(), Revision: revisions[item.GetId()], At: item.GetOpenedAt().AsTime(),
			})
		}
	}

	return lost
}
