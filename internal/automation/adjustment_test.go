package automation_test

import (
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/list"
)

func (f *fixture) adjustmentRequest(fields string) *automationv1.CreateAdjustmentRequest {
	return parse(f.t, &automationv1.CreateAdjustmentRequest{}, `"adjustment": {"name": "autumn", "percent": 70, `+fields+`}`)
}

func (f *fixture) addAdjustment(request *automationv1.CreateAdjustmentRequest) *automationv1.CreateAdjustmentResponse {
	f.t.Helper()

	created, err := f.Automation.CreateAdjustment(f.t.Context(), request)
	require.NoError(f.t, err)

	return created
}

func (f *fixture) listedAdjustments(includeEnded bool) []int64 {
	f.t.Helper()

	listed, err := f.Automation.ListAdjustments(f.t.Context(), &automationv1.ListAdjustmentsRequest{IncludeEnded: includeEnded})
	require.NoError(f.t, err)

	return list.Map(listed.GetAdjustments(), (*automationv1.Adjustment).GetId)
}

func TestAnAdjustmentFromCreationToDeletion(t *testing.T) {
	f := newFixture(t)
	f.create(`"labels": {"crop": "peach"}`)
	f.create(`"device_id": "other"`)

	request := f.adjustmentRequest(`"device_ids": ["pump", "other"], "labels": {"crop": "peach"}`)
	request.RequestId, request.ValidateOnly = "once", true
	require.EqualValues(t, 1, f.addAdjustment(request).GetCoveredDeviceCount())
	require.Empty(t, f.listedAdjustments(true))

	request.ValidateOnly = false
	require.True(t, f.addAdjustment(request).GetAdjustment().GetActive())
	require.EqualValues(t, 1, f.addAdjustment(request).GetAdjustment().GetId())

	later := f.addAdjustment(f.adjustmentRequest(period(0, day)))
	require.False(t, later.GetAdjustment().GetActive())
	require.EqualValues(t, 2, later.GetCoveredDeviceCount())
	require.Equal(t, []int64{1, 2}, f.listedAdjustments(false))

	f.Clock.Advance(day + time.Minute)
	require.Equal(t, []int64{1}, f.listedAdjustments(false))

	_, err := f.Automation.DeleteAdjustment(t.Context(), &automationv1.DeleteAdjustmentRequest{Id: 1})
	require.NoError(t, err)
	require.Equal(t, []int64{2}, f.listedAdjustments(true))
	require.Equal(t, 2, f.count("audit_entries WHERE resource = 'adjustments/1'"))

	_, err = f.Automation.DeleteAdjustment(t.Context(), &automationv1.DeleteAdjustmentRequest{Id: 1})
	require.Equal(t, connect.CodeNotFound, connect.CodeOf(err))
}

func TestAnAdjustmentThatCouldNeverApplyIsRefused(t *testing.T) {
	f := newFixture(t)
	f.create(`"labels": {"crop": "peach"}`)
	f.create(`"device_id": "other"`)

	for fields, want := range map[string]string{
		`"labels": {"crop": "peech"}`:                          "did you mean crop=peach?",
		`"device_ids": ["other", "pmup"]`:                      "did you mean pump?",
		`"device_ids": ["other"], "labels": {"crop": "peach"}`: "none of these devices has all of these labels",
		period(day, day):                                       "is not after the start",
		period(-2*day, -day):                                   "has already passed",
	} {
		_, err := f.Automation.CreateAdjustment(t.Context(), f.adjustmentRequest(fields))
		require.ErrorContains(t, err, want)
	}

	require.Empty(t, f.listedAdjustments(true))
}

func TestAdjustmentsThatAreNotOverAreLimited(t *testing.T) {
	f := newFixture(t)
	require.NoError(t, f.exec(`INSERT INTO automation_adjustments (name, percent, starts_at, until, created_at)
		SELECT 'many', 99, $1, $2, $1 FROM generate_series(1, 1000)`, six.Add(-day), six))

	_, err := f.Automation.CreateAdjustment(t.Context(), f.adjustmentRequest(period(0, day)))
	require.ErrorContains(t, err, "1000 adjustments that are not over")

	f.Clock.Advance(time.Minute)
	f.addAdjustment(f.adjustmentRequest(period(0, day)))
}

func TestAnAdjustmentIsKeptWhileAnOccurrenceCouldNeedIt(t *testing.T) {
	f := newFixture(t)
	f.create()
	f.addAdjustment(f.adjustmentRequest(period(0, day)))

	f.purgeAfter(100 * day)
	require.Len(t, f.listedAdjustments(true), 1)

	f.Dispatch()
	f.purgeAfter(0)
	require.Empty(t, f.listedAdjustments(true))
}

func TestADeviceGetsTheAdjustedDurationOnlyWithinThePeriod(t *testing.T) {
	f := newFixture(t)
	job := f.create()
	f.addAdjustment(f.adjustmentRequest(period(day, 2*day)))

	for i, wait := range []time.Duration{time.Minute, day, day} {
		command := f.one(wait)
		require.EqualValues(t, []int{120, 84, 120}[i], command.GetCommandPayload().AsMap()["duration_sec"])
		f.ack(command)
	}

	require.EqualValues(t, 120, f.job(job.GetId()).GetCommandPayload().AsMap()["duration_sec"])
}
