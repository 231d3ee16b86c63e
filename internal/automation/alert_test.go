package automation_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/dakiktest"
)

const (
	deviceFailing   = adminv1.AlertKind_ALERT_KIND_DEVICE_FAILING
	runLost         = adminv1.AlertKind_ALERT_KIND_RUN_LOST
	stopUnconfirmed = adminv1.AlertKind_ALERT_KIND_STOP_UNCONFIRMED
	deviceSilent    = adminv1.AlertKind_ALERT_KIND_DEVICE_SILENT
	workStalled     = adminv1.AlertKind_ALERT_KIND_WORK_STALLED
)

func TestADeviceIsFailingFromItsFirstFailureUntilItSucceeds(t *testing.T) {
	f := newFixture(t)
	f.create()

	first := f.one(time.Minute)
	f.RequireAlerts(deviceFailing)
	f.report(first, &automationv1.CommandError{Code: "NO_WATER", Message: "the well is dry"})

	open := f.RequireAlerts(deviceFailing, "1 failing device: pump (NO_WATER)")[0]
	assert.Equal(t, "devices/pump", open.GetResource())
	assert.Equal(t, fmt.Sprint("/runs/", first.GetRunId()), open.GetPath())
	assert.Equal(t, "PUMP_START: the well is dry", open.GetExamples()[0].GetDetail())

	retry := f.one(time.Minute)
	assert.Equal(t, open.GetId(), f.RequireAlerts(deviceFailing, open.GetSummary())[0].GetId(), "a retry in flight is no recovery")

	f.ack(retry)
	f.RequireAlerts(deviceFailing)
	f.RequireAlerts(runLost)
}

func TestADeviceKeepsFailingWhenItsRunIsSupersededAsItTimesOut(t *testing.T) {
	f := newFixture(t)
	f.create()
	f.one(time.Minute)
	f.send(stop)

	next := f.one(time.Minute)
	open := f.RequireAlerts(deviceFailing, "1 failing device: pump (ACK_TIMEOUT)")[0]
	assert.Equal(t, next.GetRunId(), open.GetExamples()[0].GetRunId(), "it names the run that is being tried")
	assert.Equal(t, "PUMP_STOP", open.GetExamples()[0].GetDetail())
	assert.True(t, open.GetExamples()[0].GetSafe())

	f.ack(next)
	f.RequireAlerts(deviceFailing)
}

func TestADeviceIsFailingWhileAnyOfItsRunsAwaitsARetry(t *testing.T) {
	f := newFixture(t)
	f.create()

	start := f.one(time.Minute)
	f.fail(start)
	f.send(`"command_type": "VALVE_OPEN", "command_payload": {"valve": 1, "duration_sec": 60}`)

	valve := f.one(0)
	f.fail(valve)
	f.RequireAlerts(deviceFailing, "1 failing device: pump (LOW_PRESSURE)")

	for i, id := range []int64{valve.GetRunId(), start.GetRunId()} {
		require.Equal(t, id, f.OpenAlerts(deviceFailing)[0].GetExamples()[0].GetRunId(), i)

		_, err := f.Automation.CancelRun(t.Context(), &automationv1.CancelRunRequest{Id: id})
		require.NoError(t, err)
	}

	f.RequireAlerts(deviceFailing)
	f.RequireAlerts(runLost)
}

func TestALostRunStaysUntilItIsAcknowledged(t *testing.T) {
	f := newFixture(t)
	f.create(`"retry": {"delays": ["10s"]}`)

	f.fail(f.one(time.Minute))
	f.RequireAlerts(runLost)

	last := f.one(10 * time.Second)
	f.fail(last)
	f.RequireAlerts(deviceFailing)

	open := f.RequireAlerts(runLost, "1 lost run: pump (LOW_PRESSURE)")[0]
	assert.Equal(t, fmt.Sprint("runs/", last.GetRunId()), open.GetResource())

	f.ack(f.one(day))
	f.RequireAlerts(runLost, open.GetSummary())

	f.Acknowledge(open)
	f.RequireAlerts(runLost)
}

func TestAnOutageLosesRunsAndAHoldLosesNone(t *testing.T) {
	f := newFixture(t)
	f.create()

	rain := f.hold(`"all": true`)
	f.none(time.Minute)
	f.RequireAlerts(runLost)

	require.NoError(t, f.release(rain))
	f.none(2*day + 6*time.Hour)
	f.RequireAlerts(runLost, "2 lost runs: pump (EXPIRED), pump (MISSED)")
}

func TestAStopIsUnconfirmedAfterOneTimeoutOrARefusal(t *testing.T) {
	f := newFixture(t)
	f.AddDevice("pump", "pump")

	created := f.hold(`"all": true, "command_type": "PUMP_STOP", "ack_timeout": "20s"`)
	about := fmt.Sprint("1 device with no confirmation of hold ", created.GetHold().GetId(), " “rain”: pump ")

	f.one(0)
	f.none(19 * time.Second)
	f.RequireAlerts(stopUnconfirmed)

	second := f.one(time.Second)
	open := f.RequireAlerts(stopUnconfirmed, about+"(ACK_TIMEOUT)")[0]
	assert.Equal(t, fmt.Sprint("/holds/", created.GetHold().GetId()), open.GetPath())

	f.fail(second)
	f.RequireAlerts(stopUnconfirmed, about+"(LOW_PRESSURE)")
	f.RequireAlerts(deviceFailing)

	f.ack(f.one(20 * time.Second))
	f.RequireAlerts(stopUnconfirmed)
}

func TestAStopThatIsRefusedForGoodCountsUntilAnotherIsConfirmed(t *testing.T) {
	f := newFixture(t)
	f.refuseAStop()
	f.RequireAlerts(stopUnconfirmed, "1 device with no confirmation of emergency stop 1 “rain”: pump (LOCKED_OUT)")

	f.Clock.Advance(time.Second)
	f.send(stop)
	f.ack(f.one(0))
	f.RequireAlerts(stopUnconfirmed)

	listed, err := f.Automation.ListUnconfirmedDevices(t.Context(), &automationv1.ListUnconfirmedDevicesRequest{HoldId: 1})
	require.NoError(t, err)
	assert.NotContains(t, listed.String(), "LOCKED_OUT", "the hold counts it too")
}

func TestAStopThatCannotBeSentIsUnconfirmedToo(t *testing.T) {
	f := newFixture(t)
	f.send(`"command_type": "VALVE_CLOSE", "command_payload": {"valve": 1}`, longTimeouts)
	f.one(0)
	f.hold(`"all": true, "command_type": "PUMP_STOP", "ack_timeout": "20s"`)

	const summary = "1 device with no confirmation of hold 1 “rain”: pump"

	f.none(20 * time.Second)
	f.RequireAlerts(stopUnconfirmed, summary)

	first := f.one(40 * time.Second)
	f.RequireAlerts(stopUnconfirmed, summary)

	f.ack(first)
	f.RequireAlerts(stopUnconfirmed)
}

func TestAHoldThatEndsUnconfirmedLeavesALostRun(t *testing.T) {
	f := newFixture(t)
	f.AddDevice("pump", "pump")

	created := f.hold(`"all": true, "command_type": "PUMP_STOP", "ack_timeout": "20s"`)
	f.fail(f.one(0))
	require.Len(t, f.OpenAlerts(stopUnconfirmed), 1)

	require.NoError(t, f.release(created))
	f.none(time.Minute)
	f.RequireAlerts(stopUnconfirmed)
	f.RequireAlerts(runLost, "1 lost run: pump (LOW_PRESSURE)")
}

func (f *fixture) heartbeat(id string) {
	f.t.Helper()

	_, err := f.Gateway.ReportHeartbeats(f.t.Context(), &automationv1.ReportHeartbeatsRequest{DeviceIds: []string{id}})
	require.NoError(f.t, err)
}

func TestEachDeviceIsSilentAfterItsOwnPeriod(t *testing.T) {
	f := newFixture(t)
	f.AddDevice("quiet", "quiet")
	f.setDevice("hourly", `"max_silence": "3600s"`, "max_silence")
	f.setDevice("daily", `"max_silence": "86400s"`, "max_silence")

	f.Clock.Advance(time.Minute)
	f.heartbeat("hourly")
	f.Clock.Advance(59 * time.Minute)
	f.RequireAlerts(deviceSilent)

	f.Clock.Advance(time.Minute)
	assert.Equal(t, "/devices/hourly", f.RequireAlerts(deviceSilent, "1 silent device: hourly")[0].GetPath())

	f.Clock.Advance(day)
	f.RequireAlerts(deviceSilent, "2 silent devices: daily, hourly")

	f.heartbeat("hourly")
	f.RequireAlerts(deviceSilent, "1 silent device: daily")

	f.setDevice("daily", `"retired": true`, "retired")
	f.RequireAlerts(deviceSilent)
}

func TestAServerThatWasDownWaitsForHeartbeats(t *testing.T) {
	f := newFixture(t)
	f.setDevice("pump", `"max_silence": "3600s"`, "max_silence")
	f.Clock.Advance(day)

	restarted := f.StartReplica()
	require.Empty(t, restarted.OpenAlerts(deviceSilent))

	f.Clock.Advance(5 * time.Minute)
	require.Len(t, restarted.OpenAlerts(deviceSilent), 1)
	require.Len(t, f.StartReplica().OpenAlerts(deviceSilent), 1, "a restart resolves nothing")
}

func TestCommandsThatNoGatewayTakesAreStalled(t *testing.T) {
	t.Parallel()

	f := &fixture{Server: dakiktest.Start(t), t: t}
	f.gateway = f.connect("served")
	f.create(`"ack_timeout": "5s", "retry": {}`)
	f.create(`"device_id": "served"`)

	f.Advance(time.Minute)
	f.RequireAlerts(workStalled)

	const summary = "1 device with commands and no gateway: pump"

	f.Advance(10 * time.Second)
	f.RequireAlerts(workStalled, summary)

	f.Advance(time.Hour)
	f.RequireAlerts(workStalled, summary)

	f.PollAsGateway()
	f.RequireAlerts(workStalled)
}

func TestANewLeaderWaitsForHeartbeatsToo(t *testing.T) {
	f := newFixture(t)
	f.setDevice("pump", `"max_silence": "60s"`, "max_silence")
	f.Clock.Advance(time.Hour)

	_, err := f.Replica.Alerts.Pass(t.Context())
	require.NoError(t, err)
	f.RequireAlerts(deviceSilent)

	f.Clock.Advance(time.Minute)
	f.RequireAlerts(deviceSilent, "1 silent device: pump")
}

func TestAnUnconfirmedStopOutlastsItsHoldWhileThePumpMayBeOn(t *testing.T) {
	f := newFixture(t)
	f.carryOut(startForAnHour)

	created := f.hold(`"all": true, "stop": true, "ack_timeout": "20s"`)
	f.one(0)
	f.one(20 * time.Second)

	open := f.OpenAlerts(stopUnconfirmed)[0]
	require.NoError(t, f.release(created))
	f.RequireAlerts(stopUnconfirmed, open.GetSummary())

	f.none(time.Minute)
	f.RequireAlerts(stopUnconfirmed, open.GetSummary())

	f.none(time.Hour)
	f.RequireAlerts(stopUnconfirmed)
}

func TestAfterItsHoldAStopCountsOnlyWhatItWasToEnd(t *testing.T) {
	f := newFixture(t)
	f.carryOut(openValve(1))
	f.carryOut(startForAnHour)

	created := f.hold(`"all": true, "command_type": "PUMP_STOP"`)
	f.report(f.one(0), &automationv1.CommandError{Code: "LOCKED_OUT", Permanent: true})
	require.Len(t, f.OpenAlerts(stopUnconfirmed), 1)
	require.NoError(t, f.release(created))
	require.Len(t, f.OpenAlerts(stopUnconfirmed), 1)

	f.Clock.Advance(time.Second)
	f.carryOut(stop)
	f.RequireAlerts(stopUnconfirmed)
}

func TestAnEarlierStopDoesNotConfirmOneThatIsDatedBack(t *testing.T) {
	f := newFixture(t)
	_, created := f.stopUnanswered(startForAnHour)

	again := append(f.advance(55*time.Second), f.advance(time.Second)...)
	f.report(again[0], &automationv1.CommandError{Code: "LOCKED_OUT", Permanent: true})

	f.requireProgress(created, 0, 0, 1)
	require.Len(t, f.OpenAlerts(stopUnconfirmed), 1)
}

func TestAStopThatIsReleasedBeforeItTimesOutIsUnconfirmedAllTheSame(t *testing.T) {
	f := newFixture(t)
	f.carryOut(startForAnHour)

	created := f.hold(`"all": true, "stop": true`)
	f.one(0)
	require.NoError(t, f.release(created))
	f.RequireAlerts(stopUnconfirmed)

	f.none(time.Minute)

	open := f.RequireAlerts(stopUnconfirmed, "1 device with no confirmation of emergency stop 1 “rain”: pump (ACK_TIMEOUT)")[0]

	f.Clock.Advance(time.Minute)
	f.send(startForAnHour, `"retry": {}`)
	f.one(0)
	f.none(time.Minute)
	f.RequireAlerts(stopUnconfirmed, open.GetSummary())

	f.carryOut(startForAnHour)
	f.RequireAlerts(stopUnconfirmed)
}
