package alert_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/client"
	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/dakiktest"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

func TestMain(m *testing.M) { postgrestest.Main(m) }

const (
	anyKind = adminv1.AlertKind_ALERT_KIND_UNSPECIFIED
	runLost = adminv1.AlertKind_ALERT_KIND_RUN_LOST
	system  = adminv1.AlertKind_ALERT_KIND_SYSTEM
)

// fixture has two devices on each of two farms: north-1, north-2, south-1 and south-2.
type fixture struct {
	*dakiktest.Server

	t *testing.T
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	t.Parallel()

	f := &fixture{Server: dakiktest.Start(t), t: t}
	f.PollAsGateway()

	for _, id := range []string{"north-1", "north-2", "south-1", "south-2"} {
		_, err := f.Device.CreateDevice(t.Context(),
			&automationv1.CreateDeviceRequest{Device: &automationv1.Device{Id: id, Labels: map[string]string{"farm": id[:5]}}})
		require.NoError(t, err)
	}

	return f
}

// fail has a device refuse a start, and does the leader's pass.
func (f *fixture) fail(device string, forGood bool) {
	f.t.Helper()

	started := f.StartPump(device)
	f.Dispatch()

	_, err := f.Gateway.ReportResults(f.t.Context(), &automationv1.ReportResultsRequest{Results: []*automationv1.Result{
		{RunId: started.GetId(), Attempt: 1, Error: &automationv1.CommandError{Code: "DRY", Permanent: forGood}},
	}})
	require.NoError(f.t, err)

	f.OpenAlerts(anyKind)
}

func (f *fixture) as(role apiv1.Role, farm string) *client.Client {
	var labels map[string]string
	if farm != "" {
		labels = map[string]string{"farm": farm}
	}

	return f.Dial(f.NewScopedKey(strings.TrimSpace(farm+" "+role.String()), labels, role).GetSecret())
}

func (f *fixture) summaries(caller *client.Client, state adminv1.AlertState) []string {
	f.t.Helper()

	listed, err := caller.Admin.ListAlerts(f.t.Context(), &adminv1.ListAlertsRequest{State: state})
	require.NoError(f.t, err)

	return list.Map(listed.GetAlerts(), (*adminv1.Alert).GetSummary)
}

// watch spells out the events so far, as in "opened 1 +1 -0".
func (f *fixture) watch(caller *client.Client) (events []string) {
	f.t.Helper()

	open := func(cursor *int64) func() *adminv1.WatchAlertsResponse {
		stream, err := caller.Admin.WatchAlerts(f.t.Context(), &adminv1.WatchAlertsRequest{Cursor: cursor})
		require.NoError(f.t, err)

		return func() *adminv1.WatchAlertsResponse {
			message, err := stream.Receive()
			require.NoError(f.t, err)

			return message
		}
	}

	for end, next, cursor := open(nil)().GetCursor(), open(new(int64(0))), int64(0); cursor < end; {
		message := next()

		for _, event := range message.GetEvents() {
			events = append(events, fmt.Sprintf("%s %d +%d -%d",
				strings.Split(event.GetType(), ".")[1], event.GetAlert().GetCount(), event.GetAddedCount(), event.GetResolvedCount()))
		}

		cursor = message.GetCursor()
	}

	return events
}

func TestALimitedCallerSeesAndAcknowledgesOnlyTheirOwnDevices(t *testing.T) {
	const open, resolved = adminv1.AlertState_ALERT_STATE_OPEN, adminv1.AlertState_ALERT_STATE_RESOLVED

	f := newFixture(t)
	north := f.as(apiv1.Role_ROLE_OPERATOR, "north")

	f.fail("south-1", true)
	assert.Empty(t, f.summaries(north, adminv1.AlertState_ALERT_STATE_ANY))

	f.fail("north-1", true)
	f.fail("south-2", true)
	assert.Equal(t, []string{"1 lost run: north-1 (DRY)"}, f.summaries(north, open))

	acknowledged, err := north.Admin.AcknowledgeAlert(t.Context(), &adminv1.AcknowledgeAlertRequest{Id: 1})
	require.NoError(t, err)
	assert.Equal(t, "north ROLE_OPERATOR", acknowledged.GetAlert().GetAcknowledgedBy())
	assert.Empty(t, f.summaries(north, open))
	assert.Equal(t, []string{"1 lost run: north-1 (DRY)"}, f.summaries(north, resolved))
	assert.Empty(t, f.summaries(f.Client, resolved))

	f.fail("north-2", true)
	f.Acknowledge(f.RequireAlerts(runLost, "3 lost runs: north-2 (DRY), south-2 (DRY), south-1 (DRY)")[0])

	assert.Equal(t, []string{"4 lost runs: north-2 (DRY), south-2 (DRY), north-1 (DRY) and 1 more"}, f.summaries(f.Client, resolved))
	assert.Equal(t, []string{"opened 1 +1 -0", "resolved 1 +0 -1", "opened 1 +1 -0", "resolved 2 +0 -1"}, f.watch(north))
	assert.Equal(t, []string{"opened 1 +1 -0", "updated 2 +1 -0", "updated 3 +1 -0", "updated 2 +0 -1", "updated 3 +1 -0", "resolved 4 +0 -3"},
		f.watch(f.Client))
}

func TestAnAcknowledgementLeavesWhatCameAfterItsRevision(t *testing.T) {
	f := newFixture(t)
	f.fail("north-1", true)

	seen := f.OpenAlerts(runLost)[0]
	f.fail("north-2", true)

	for range 2 {
		_, err := f.Admin.AcknowledgeAlert(t.Context(), &adminv1.AcknowledgeAlertRequest{Id: seen.GetId(), Revision: seen.GetRevision()})
		require.NoError(t, err)
		f.RequireAlerts(runLost, "1 lost run: north-2 (DRY)")
	}

	trail, err := f.Admin.ListAuditEntries(t.Context(), &adminv1.ListAuditEntriesRequest{Resource: "alerts/1"})
	require.NoError(t, err)
	assert.Len(t, trail.GetEntries(), 1)
}

func TestRolesAndLossesSayWhoMayAcknowledge(t *testing.T) {
	f := newFixture(t)
	f.fail("north-1", true)
	f.fail("north-2", false)

	acknowledge := func(role apiv1.Role, id int64) connect.Code {
		_, err := f.as(role, "").Admin.AcknowledgeAlert(t.Context(), &adminv1.AcknowledgeAlertRequest{Id: id})

		return connect.CodeOf(err)
	}

	assert.Equal(t, connect.CodePermissionDenied, acknowledge(apiv1.Role_ROLE_VIEWER, 1))
	assert.Equal(t, connect.CodeNotFound, acknowledge(apiv1.Role_ROLE_APPROVER, 1))
	assert.Equal(t, connect.CodeFailedPrecondition, acknowledge(apiv1.Role_ROLE_OPERATOR, 2))
	assert.Empty(t, f.watch(f.as(apiv1.Role_ROLE_MAIL_ADMIN, "")))
}

func TestCriticalAlertsComeFirstOnAnyPageInEitherLanguage(t *testing.T) {
	f := newFixture(t)
	f.fail("north-1", true)
	f.fail("north-2", false)

	var summaries []string

	for request := (&adminv1.ListAlertsRequest{PageSize: 1, Language: notificationv1.Language_LANGUAGE_TURKISH}); ; {
		listed, err := f.Admin.ListAlerts(t.Context(), request)
		require.NoError(t, err)

		summaries = append(summaries, list.Map(listed.GetAlerts(), (*adminv1.Alert).GetSummary)...)

		if request.PageToken = listed.GetNextPageToken(); request.GetPageToken() == "" {
			break
		}
	}

	require.Len(t, summaries, 2)
	assert.Contains(t, summaries[0], "north-1")
	assert.Contains(t, summaries[1], "1 cihaz: north-2")
	assert.Contains(t, f.Metrics(), `dakik_alerts_open{cause="run_lost",kind="run_lost",severity="critical"} 1`)
	assert.Contains(t, f.Metrics(), `dakik_alerts_open{cause="device_silent",kind="device_silent",severity="warning"} 0`)
}

func TestAStormIsOneAlertWithAllItsItems(t *testing.T) {
	f := newFixture(t)

	for jobs := range slices.Chunk(dakiktest.PumpStarts(1200, dakiktest.Epoch.Add(time.Minute)), 1000) {
		_, err := f.Automation.BatchCreateJobs(t.Context(), &automationv1.BatchCreateJobsRequest{Jobs: jobs})
		require.NoError(t, err)
	}

	f.Advance(24 * time.Hour)

	open := f.OpenAlerts(anyKind)
	require.Len(t, open, 1)
	assert.Regexp(t, `^1,200 lost runs: (pump-\d+ \(EXPIRED\),? ){3}and 1,197 more$`, open[0].GetSummary())
	assert.Len(t, open[0].GetExamples(), 5)

	devices := map[string]bool{}

	for request := (&adminv1.ListAlertItemsRequest{AlertId: open[0].GetId(), PageSize: 1000}); ; {
		listed, err := f.Admin.ListAlertItems(t.Context(), request)
		require.NoError(t, err)

		for _, item := range listed.GetItems() {
			devices[item.GetDeviceId()] = true
		}

		if request.PageToken = listed.GetNextPageToken(); request.GetPageToken() == "" {
			break
		}
	}

	assert.Len(t, devices, 1200)
}

func TestOnlyResolvedAlertsArePurged(t *testing.T) {
	f := newFixture(t)
	f.fail("north-1", true)
	f.Acknowledge(f.OpenAlerts(runLost)[0])
	f.fail("north-2", true)

	f.Clock.Advance(dakiktest.Retention.Runs + time.Hour)
	require.NoError(t, f.Replica.Purge(t.Context()))
	assert.Equal(t, []string{"1 lost run: north-2 (DRY)"}, f.summaries(f.Client, adminv1.AlertState_ALERT_STATE_ANY))
}

func TestAJumpOfTheClockIsAnAlertForAnHour(t *testing.T) {
	f := newFixture(t)
	f.Jump(-2 * time.Hour)

	open := f.RequireAlerts(system, "A jump of the database's clock")[0]
	assert.Equal(t, "it is 2h0m0s behind the time that it kept before", open.GetExamples()[0].GetDetail())
	assert.Empty(t, f.summaries(f.as(apiv1.Role_ROLE_OPERATOR, "north"), adminv1.AlertState_ALERT_STATE_ANY))

	f.Clock.Advance(time.Hour)
	f.RequireAlerts(system)
}

func TestAWriteOffIsAnAlertUntilItsHoldIsReleased(t *testing.T) {
	f := newFixture(t)
	f.StartPump("north-1")

	done, err := f.Replica.WriteOff(t.Context())
	require.NoError(t, err)

	f.RequireAlerts(system, "A write-off, after the database went back in time")
	f.RequireAlerts(runLost, "1 lost run: north-1 (RESTORED)")

	_, err = f.Automation.ReleaseHold(t.Context(), &automationv1.ReleaseHoldRequest{Id: done.HoldID})
	require.NoError(t, err)
	f.RequireAlerts(system)
}
