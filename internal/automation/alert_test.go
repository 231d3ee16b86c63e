package automation_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/list"
)

const (
	deviceFailing   = adminv1.AlertKind_ALERT_KIND_DEVICE_FAILING
	runLost         = adminv1.AlertKind_ALERT_KIND_RUN_LOST
	stopUnconfirmed = adminv1.AlertKind_ALERT_KIND_STOP_UNCONFIRMED
	deviceSilent    = adminv1.AlertKind_ALERT_KIND_DEVICE_SILENT
	workStalled     = adminv1.AlertKind_ALERT_KIND_WORK_STALLED
)

func (f *fixture) requireAlerts(kind adminv1.AlertKind, summaries ...string) []*adminv1.Alert {
	f.t.Helper()

	open := f.OpenAlerts(kind)
	require.ElementsMatch(f.t, summaries, list.Map(open, (*adminv1.Alert).GetSummary))

	return open
}

func TestADeviceIsFailingFromItsFirstFailureUntilItSucceeds(t *testing.T) {
	f := newFixture(t)
	f.create()

	first := f.one(time.Minute)
	f.requireAlerts(deviceFailing)
	f.report(first, &automationv1.CommandError{Code: "NO_WATER", Message: "the well is dry"})

	open := f.requireAlerts(deviceFailing, "1 failing device: pump (NO_WATER)")[0]
	assert.Equal(t, "devices/pump", open.GetResource())
	assert.Equal(t, fmt.Sprint("/runs/", first.GetRunId()), open.GetPath())
	assert.Equal(t, "PUMP_START: the well is dry", open.GetExamples()[0].GetDetail())

	retry := f.one(time.Minute)
	assert.Equal(t, open.GetId(), f.requireAlerts(deviceFailing, open.GetSummary())[0].GetId(), "a retry in flight is no recovery")

	f.ack(retry)
	f.requireAlerts(deviceFailing)
	f.requireAlerts(runLost)
}
