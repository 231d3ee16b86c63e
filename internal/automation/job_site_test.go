package automation_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

const (
	atSunrise = `"schedule_type": "SCHEDULE_TYPE_SUN", "schedule_expr": "sunrise"`
	// On the day that the clock starts, the sun rises soon after 06:30 UTC here, and four minutes later for each degree west.
	onTheMeridian = `"location": {"latitude": 37.87, "longitude": 0}`
)

// nextRun is as in "Mar 1 06:00", in UTC.
func (f *fixture) nextRun(job *automationv1.Job) string {
	f.t.Helper()

	return f.job(job.GetId()).GetNextRunAt().AsTime().Format("Jan 2 15:04")
}

func (f *fixture) movePump(fields string) {
	f.t.Helper()
	f.deviceAdmin().update(`"device": {"id": "pump", ` + fields + `}`)
}

func (f *fixture) untilNextRun(job *automationv1.Job) time.Duration {
	return f.job(job.GetId()).GetNextRunAt().AsTime().Sub(f.Clock.Now())
}

func TestAJobFollowsItsDevicesZoneUntilItIsGivenOne(t *testing.T) {
	f := newFixture(t)
	f.deviceAdmin().create(`"id": "pump", "timezone": "Europe/Istanbul"`)

	job, own := f.create(), f.create(`"timezone": "Europe/Istanbul"`)
	require.Equal(t, "Europe/Istanbul", job.GetTimezone())
	require.Equal(t, "Mar 2 03:00", f.nextRun(job))

	_, err := f.Automation.UpdateJob(t.Context(), &automationv1.UpdateJobRequest{Job: f.job(job.GetId())})
	require.NoError(t, err)

	f.movePump(`"timezone": "Asia/Dubai"`)
	require.Equal(t, "Mar 2 02:00", f.nextRun(job), "sending it back pinned nothing")
	require.Equal(t, "Mar 2 03:00", f.nextRun(own))
	require.Equal(t, own.GetEtag(), f.job(own.GetId()).GetEtag())

	require.False(t, f.change(job, `"timezone": "Asia/Dubai"`).GetTimezoneFromDevice())
	require.Equal(t, "Asia/Dubai", f.change(own, ``, "timezone").GetTimezone())

	f.deviceAdmin().imports(deviceSheet("id,timezone", "pump,Asia/Tokyo"), 0, 1, 0)
	require.Equal(t, "Mar 2 02:00", f.nextRun(job))
	require.Equal(t, "Mar 1 21:00", f.nextRun(own))
}

func TestMovingADeviceWestDoesNotWaterTwice(t *testing.T) {
	f := newFixture(t)
	f.deviceAdmin().create(`"id": "pump", ` + onTheMeridian)

	job := f.create(atSunrise)
	require.Nil(t, job.GetLocation())

	// The leader has yet to come to the occurrence.
	f.Clock.Advance(f.untilNextRun(job) + time.Second)
	f.movePump(`"location": {"latitude": 37.87, "longitude": -5}`)
	f.ack(f.one(0))

	f.change(job, `"name": "renamed"`)
	f.movePump(`"location": {"latitude": 37.87, "longitude": -10}`)
	require.Regexp(t, "Mar 2 07:1.", f.nextRun(job))

	f.none(f.untilNextRun(job) - time.Second)
	f.one(time.Second)
}

func TestMovingADeviceEastDoesNotSkipTheDay(t *testing.T) {
	f := newFixture(t)
	f.deviceAdmin().create(`"id": "pump", ` + onTheMeridian)

	job := f.create(atSunrise)
	f.none(f.untilNextRun(job) - time.Minute)
	f.movePump(`"location": {"latitude": 37.87, "longitude": 5}`)

	f.ack(f.one(time.Minute))
	require.Regexp(t, "Mar 2 06:1.", f.nextRun(job))
}

func TestJobsCreatedWhileTheirDeviceMovesEndInItsZone(t *testing.T) {
	f := newFixture(t)
	f.deviceAdmin().create(`"id": "pump"`)

	for _, zone := range []string{"Asia/Tokyo", "Asia/Dubai", "Europe/Rome", "America/Lima"} {
		var callers sync.WaitGroup

		for range 4 {
			callers.Go(func() { f.create() })
		}

		f.movePump(fmt.Sprintf(`"timezone": %q`, zone))
		callers.Wait()

		listed, err := f.Automation.ListJobs(t.Context(), &automationv1.ListJobsRequest{})
		require.NoError(t, err)

		for _, job := range listed.GetJobs() {
			require.Equal(t, zone, job.GetTimezone())
		}
	}
}

func TestASunJobCannotBeLeftWithoutALocation(t *testing.T) {
	f := newFixture(t)
	admin := f.deviceAdmin()

	_, err := f.Automation.CreateJob(t.Context(), &automationv1.CreateJobRequest{Job: jobWith(t, atSunrise)})
	requireAPIError(t, err, connect.CodeInvalidArgument, "job.location")

	admin.create(`"id": "pump", ` + onTheMeridian)

	job := f.create()
	f.change(job, atSunrise+`, "enabled": false`)

	const removal = `"device": {"id": "pump"}, "update_mask": "location"`

	_, err = admin.tryUpdate(removal + `, "validate_only": true`)
	requireAPIError(t, err, connect.CodeInvalidArgument, "device.location")
	require.Contains(t, admin.refusal("id,latitude,longitude", "pump,,")[0], "job 1 follows the sun")

	require.NotNil(t, f.change(job, onTheMeridian).GetLocation())
	admin.update(removal)

	_, err = f.update(job, ``, "location")
	requireAPIError(t, err, connect.CodeInvalidArgument, "job.location")
}

func TestAPreviewTakesTheSiteOfADeviceThatTheCallerCanSee(t *testing.T) {
	f := newFixture(t)
	f.deviceAdmin().create(`"id": "pump", "labels": {"farm": "north"}, "timezone": "Europe/Madrid", ` + onTheMeridian)

	request := parse(t, &automationv1.PreviewScheduleRequest{}, atSunrise+`, "device_id": "pump"`)
	previewAs := func(farm string) (*automationv1.PreviewScheduleResponse, error) {
		key := f.NewScopedKey(farm, map[string]string{"farm": farm}, apiv1.Role_ROLE_OPERATOR)

		return f.Dial(key.GetSecret()).Automation.PreviewSchedule(t.Context(), request)
	}

	preview, err := previewAs("north")
	require.NoError(t, err)
	require.Equal(t, "Europe/Madrid", preview.GetTimezone())
	require.Equal(t, f.create(atSunrise).GetNextRunAt().AsTime(), preview.GetTimes()[0].AsTime())

	_, err = previewAs("south")
	requireAPIError(t, err, connect.CodeNotFound, "device_id")
}

func TestRulesCreatedOnDifferentDaysKeepTheirOwnDays(t *testing.T) {
	f := newFixture(t)

	rule := `"schedule_type": "SCHEDULE_TYPE_RRULE", "schedule_expr": "FREQ=DAILY;INTERVAL=2;BYHOUR=6;BYDAY=WE,TH,FR,SA"`
	monday := f.create(rule)
	f.none(day)

	tuesday := f.create(rule, `"device_id": "other"`)
	f.ack(f.one(day + time.Minute))

	require.Equal(t, "Mar 5 06:00", f.nextRun(monday))
	require.Equal(t, "Mar 4 06:00", f.nextRun(tuesday))
}

func TestAnExpressionFromQuartzIsRefusedUnlessItIsStored(t *testing.T) {
	f := newFixture(t)

	const quartz = `"schedule_expr": "0 0 6 ? * 2-6"`

	_, err := f.Automation.CreateJob(t.Context(), &automationv1.CreateJobRequest{Job: jobWith(t, quartz)})
	requireAPIError(t, err, connect.CodeInvalidArgument, "job.schedule_expr")
	require.ErrorContains(t, err, "MON-FRI")
	require.ErrorContains(t, err, "TUE-SAT")

	job := f.create(`"schedule_expr": "0 ` + strings.Repeat("6,", 123) + `06 * * *"`)
	require.Len(t, job.GetScheduleExpr(), 256)

	_, err = f.update(job, quartz)
	requireAPIError(t, err, connect.CodeInvalidArgument, "job.schedule_expr")

	require.NoError(t, f.exec(`UPDATE automation_jobs SET schedule_expr = '0 0 6 ? * 2-6'`))
	f.change(job, quartz+`, "timezone": "Europe/Rome"`)
	require.Equal(t, "Mar 2 05:00", f.nextRun(job))
}

func TestAJobsWindowMustSuitItsCommand(t *testing.T) {
	f := newFixture(t)

	job := f.create(`"window": {"start": "22:00", "end": "6:00"}`)
	require.Equal(t, "06:00", f.job(job.GetId()).GetWindow().GetEnd())

	for fields, message := range map[string]string{
		`"window": {"start": "22:00", "end": "22:01"}`: "is open for 1m, and the command runs for 2m",
		`"window": {"start": "night", "end": "06:00"}`: "not a time of day",
		stop: "safe command",
	} {
		_, err := f.update(job, fields)
		requireAPIError(t, err, connect.CodeInvalidArgument, "job.window")
		require.ErrorContains(t, err, message)
	}

	require.Equal(t, "22:00", f.change(job, `"window": {"end": "22:02"}`, "window.end").GetWindow().GetStart())
	require.Nil(t, f.change(job, ``, "window").GetWindow())
}
