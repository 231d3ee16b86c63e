//go:build upgrade

//nolint:thelper // Scenarios and their checks are test bodies, so a failure should name their line.
package upgrade

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/list"
)

// The released server knew no alerts, and its events did not say whose they are.
func retryThatIsLost(t *testing.T, d *deployment) check {
	runID := d.failFirstAttempt(t, "lost", d.startTimer()).GetRunId()

	return func(t *testing.T) {
		d.reportCommand(t, d.nextCommand(t, "lost", "PUMP_START"), lowPressure)

		waitFor(t, "an alert counts the run as lost",
			func() (items []*adminv1.AlertItem) {
				for _, open := range call(t, d.Admin.ListAlerts, &adminv1.ListAlertsRequest{Kind: adminv1.AlertKind_ALERT_KIND_RUN_LOST}).GetAlerts() {
					items = append(items, call(t, d.Admin.ListAlertItems, &adminv1.ListAlertItemsRequest{AlertId: open.GetId()}).GetItems()...)
				}

				return items
			},
			func(items []*adminv1.AlertItem) bool {
				return slices.Contains(list.Map(items, (*adminv1.AlertItem).GetRunId), runID)
			})

		require.Equal(t, []string{"automation.command.requested.v1", "automation.command.requested.v1", "automation.job.failed.v1"},
			list.Map(d.nextEvents(t, 0, 3, "lost"), (*automationv1.Event).GetType))
	}
}
