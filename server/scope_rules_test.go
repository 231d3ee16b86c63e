package server_test

import (
	"fmt"
	"strings"
	"testing"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/client"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

// call makes a request of AutomationService about the north farm, with its key.
func (f *twoFarms) call(method, request string, args ...any) string {
	f.t.Helper()

	return f.ask(everyMethod()["AutomationService."+method], scopeCase{request: fmt.Sprintf(request, args...)}, f.north)
}

func (f *twoFarms) commandOf(holdID int64) int64 {
	f.t.Helper()

	listed, err := f.Dial(f.key).Automation.ListUnconfirmedDevices(f.t.Context(), &automationv1.ListUnconfirmedDevicesRequest{HoldId: holdID})
	require.NoError(f.t, err)

	return listed.GetDevices()[0].GetRuns()[0].GetId()
}

func TestALimitedCallerCancelsTheCommandsOfOnlyTheirOwnHolds(t *testing.T) {
	t.Parallel()

	f := newTwoFarms(t)
	colleague := f.Dial(f.NewScopedKey("north", north, operator).GetSecret())
	own, fleets := f.commandOf(f.north.hold), f.commandOf(f.fleetHold)

	for _, id := range []int64{own, fleets} {
		_, err := colleague.Automation.CancelRun(t.Context(), &automationv1.CancelRunRequest{Id: id})
		requireReason(t, err, connect.CodePermissionDenied, apiv1.ErrorReason_ERROR_REASON_OUT_OF_SCOPE)
	}

	require.Contains(t, f.call("CancelRun", `{"id": %d}`, own), `{"run":`)

	_, err := f.Automation.CancelRun(t.Context(), &automationv1.CancelRunRequest{Id: fleets})
	require.NoError(t, err)
}

func TestALimitedCallerCannotRelabelAJobOutOfAnothersHold(t *testing.T) {
	t.Parallel()

	f := newTwoFarms(t)
	plot := &automationv1.Hold{Labels: map[string]string{"plot": "north-plot"}, Reason: "spraying"}

	f.hold(f.key, plot)
	admins := f.hold(f.AdminKey, plot)

	const takeOff = `{"job": {"id": JOB, "labels": {"plot": "other"}}, "validate_only": %t}`

	importTakingOff := scopeCase{request: uploaded, file: "device_id,name,labels\nnorth-pump,north-watering,plot=other\n"}

	for _, answer := range []string{
		f.call("UpdateJob", takeOff, true), f.call("UpdateJob", takeOff, false),
		f.ask(everyMethod()["AutomationService.ImportJobs"], importTakingOff, f.north),
	} {
		require.Contains(t, answer, outOfScope)
		require.Contains(t, answer, fmt.Sprint("somebody else's hold ", admins))
	}

	require.Contains(t, f.call("UpdateJob", `{"job": {"id": JOB, "labels": {"plot": "north-plot", "crop": "peach"}}}`), `"crop":"peach"`)

	_, err := f.Automation.ReleaseHold(t.Context(), &automationv1.ReleaseHoldRequest{Id: admins})
	require.NoError(t, err)
	require.Contains(t, f.call("UpdateJob", takeOff, false), `"plot":"other"`)
}

func TestAForecastWaitsForAnotherFarmWithoutNamingIt(t *testing.T) {
	t.Parallel()

	f := newTwoFarms(t)

	_, err := f.Automation.UpdateLimit(t.Context(), &automationv1.UpdateLimitRequest{Limit: &automationv1.Limit{Name: "feeder", MaxActive: 1}})
	require.NoError(t, err)

	// The south farm's pump starts at 07:00 in Athens, which is 08:00 in Istanbul, and runs for ten minutes.
	delayed := f.call("Forecast", `{"from": "2027-03-02T04:30:00Z", "until": "2027-03-02T06:00:00Z", "jobs": [{"device_id": "north-pump",
		"schedule_type": "SCHEDULE_TYPE_CRON", "schedule_expr": "5 8 * * *", "command_type": "PUMP_START", "command_payload": {"duration_sec": 60}}]}`)
	require.Contains(t, delayed, `"startsAt":"2027-03-02T05:10:0`)
	require.Contains(t, delayed, `"limitName":"feeder"`)
	require.NotRegexp(t, mentionOfSouth, delayed)

	// Two pumps that each run for a day leave no room for some of either farm's waterings.
	const allDay = `,all day,cron,0 1 * * *,PUMP_START,"{""duration_sec"": 86400}"` + "\n"

	crowded := scopeCase{request: previewed, file: "device_id,name,schedule_type,schedule,command,command_payload\nnorth-pump" + allDay + "north-probe" + allDay}
	answer := f.ask(everyMethod()["AutomationService.ImportJobs"], crowded, f.north)
	require.Contains(t, answer, `"misfits"`)
	require.NotRegexp(t, mentionOfSouth, answer)
}

func TestAnImportedCalendarCallsOffNoHoldOfAnothers(t *testing.T) {
	t.Parallel()

	f := newTwoFarms(t)
	southKey := f.Dial(f.NewScopedKey("south", south, operator).GetSecret())

	for _, caller := range []*client.Client{f.Client, southKey} {
		imported, err := caller.Automation.ImportHolds(t.Context(),
			&automationv1.ImportHoldsRequest{Calendar: []byte(closure), Hold: &automationv1.Hold{All: true}, Timezone: "UTC"})
		require.NoError(t, err)
		require.Len(t, imported.GetHolds(), 1)
	}

	moved, err := f.Dial(f.key).Automation.ImportHolds(t.Context(), &automationv1.ImportHoldsRequest{
		Calendar: []byte(strings.Replace(closure, "20270405", "20270406", 1)), Hold: &automationv1.Hold{All: true}, Timezone: "UTC",
	})
	require.NoError(t, err)
	require.Len(t, moved.GetHolds(), 1)
	require.Empty(t, moved.GetReleased())
}

func TestARequestIDIsSharedOnlyWithinAScope(t *testing.T) {
	t.Parallel()

	f := newTwoFarms(t)
	northKey, southKey := f.Dial(f.key), f.Dial(f.NewScopedKey("south", south, operator).GetSecret())

	holdAll := func(caller *client.Client) *automationv1.Hold {
		created, err := caller.Automation.CreateHold(t.Context(),
			&automationv1.CreateHoldRequest{Hold: &automationv1.Hold{All: true, Reason: "rain"}, RequestId: "monday"})
		require.NoError(t, err)

		return created.GetHold()
	}

	first := holdAll(northKey)
	require.Equal(t, south, holdAll(southKey).GetDeviceLabels())
	require.Empty(t, holdAll(f.Client).GetDeviceLabels())
	require.Equal(t, first.GetId(), holdAll(f.Dial(f.NewScopedKey("successor", north, operator).GetSecret())).GetId())

	trigger := &automationv1.TriggerJobRequest{Id: f.south.job, RequestId: "monday"}

	_, err := southKey.Automation.TriggerJob(t.Context(), trigger)
	require.NoError(t, err)

	_, err = northKey.Automation.TriggerJob(t.Context(), trigger)
	requireReason(t, err, connect.CodeNotFound, apiv1.ErrorReason_ERROR_REASON_NOT_FOUND)
}

func TestADevicesJobsAndHistoryFollowItsLabels(t *testing.T) {
	t.Parallel()

	f := newTwoFarms(t)

	for id, labels := range map[string]map[string]string{"north-pump": south, "south-pump": north} {
		_, err := f.Device.UpdateDevice(t.Context(), &automationv1.UpdateDeviceRequest{Device: &automationv1.Device{Id: id, Labels: labels}})
		require.NoError(t, err)
	}

	for _, method := range []string{"ListJobs", "ListRuns"} {
		require.Contains(t, f.call(method, `{}`), "south-watering")
		require.NotContains(t, f.call(method, `{}`), "north-watering")
	}
}

func TestListsKeepToAScopeOfAnySize(t *testing.T) {
	t.Parallel()

	f := newTwoFarms(t)
	jobs, runs := f.call("ListJobs", `{}`), f.call("ListRuns", `{}`)

	_, err := postgrestest.Connect(t, f.DatabaseURL).Exec(t.Context(), `
		INSERT INTO automation_devices (id, name, labels, address, timezone, created_at, updated_at)
		SELECT n, '', '{"farm": "north"}', n, '', now(), now() FROM generate_series(1, 5000) n`)
	require.NoError(t, err)

	require.Equal(t, jobs, f.call("ListJobs", `{}`))
	require.Equal(t, runs, f.call("ListRuns", `{}`))

	f.key = f.NewScopedKey("nobody", map[string]string{"farm": "west"}, viewer).GetSecret()
	require.Equal(t, "{}", f.call("ListJobs", `{}`))
	require.Equal(t, "{}", f.call("ListRuns", `{}`))
}

func TestTheMetricsNameNoDeviceAndNoLabel(t *testing.T) {
	t.Parallel()

	metrics := newTwoFarms(t).Metrics()
	require.Contains(t, metrics, "dakik_")
	require.NotRegexp(t, "north|south", metrics)
}
