package server_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/structpb"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/dakiktest"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

// Each group of jobs, runs, holds and alerts has ids that a text can be searched for.
const northIDs, fleetIDs, southIDs, newIDs, ghostIDs = 11100000, 55500000, 77700000, 88800000, 99900000

var (
	mentionOfSouth = regexp.MustCompile(`south|\b77700\d{3}\b`)
	newID          = regexp.MustCompile(`\b88800\d{3}\b`)
	fileEtag       = regexp.MustCompile(`"etag":"[0-9a-f]{24}"`)
)

// farm names one of each thing that a farm has.
type farm struct {
	name           string
	job, run, hold int64
	// alert is zero until openAlerts.
	alert int64
}

// ghost is a farm that does not exist. Its name is as near to north as south is, so that both are offered the same near matches.
var ghost = farm{"mouth", ghostIDs + 1, ghostIDs + 2, ghostIDs + 3, ghostIDs + 4}

// fill puts the farm's name and ids in place of FARM, JOB, RUN, HOLD and ALERT_ID.
func (f farm) fill(template string) string {
	return strings.NewReplacer(
		"FARM", f.name, "JOB", fmt.Sprint(f.job), "RUN", fmt.Sprint(f.run), "HOLD", fmt.Sprint(f.hold), "ALERT_ID", fmt.Sprint(f.alert),
	).Replace(template)
}

// blank takes out of an answer what the request had put in, the hash of its file, and the ids of what it has made.
func (f farm) blank(answer, template string) string {
	for _, word := range []string{"FARM", "JOB", "RUN", "HOLD", "ALERT_ID"} {
		if strings.Contains(template, word) {
			answer = strings.ReplaceAll(answer, f.fill(word), "_")
		}
	}

	return newID.ReplaceAllString(fileEtag.ReplaceAllString(answer, "_"), "_")
}

// twoFarms is a server with two farms that are alike, and a key with every role that can be limited to the north one.
type twoFarms struct {
	*dakiktest.Server

	t            *testing.T
	key          string
	north, south farm
	// fleetHold is an admin's. It has a command in flight to a device of each farm.
	fleetHold int64
	// losses is the alert that openAlerts leaves with a lost run of each farm.
	losses int64
}

func newTwoFarms(t *testing.T) *twoFarms {
	t.Helper()

	f := &twoFarms{Server: dakiktest.Start(t), t: t}
	f.key = f.NewScopedKey("north", north, operator, viewer, gateway).GetSecret()

	// It has room for all, but makes each farm's pumps part of the other's forecast.
	_, err := f.Automation.CreateLimit(t.Context(), &automationv1.CreateLimitRequest{Limit: &automationv1.Limit{Name: "feeder", MaxActive: 10}})
	require.NoError(t, err)

	f.countFrom(northIDs)
	f.north = f.addFarm("north", "Europe/Istanbul", f.key)

	f.countFrom(southIDs)
	f.south = f.addFarm("south", "Europe/Athens", f.NewScopedKey("south", south, operator).GetSecret())

	f.countFrom(fleetIDs)
	f.fleetHold = f.hold(f.AdminKey, &automationv1.Hold{DeviceIds: []string{"north-canal", "south-canal"}, CommandType: "PUMP_STOP", Reason: "flood"})

	f.countFrom(newIDs)

	return f
}

func (f *twoFarms) countFrom(first int) {
	f.t.Helper()

	_, err := postgrestest.Connect(f.t, f.DatabaseURL).Exec(f.t.Context(), fmt.Sprintf(`
		ALTER TABLE automation_jobs ALTER id RESTART WITH %d;
		ALTER TABLE automation_job_runs ALTER id RESTART WITH %d;
		ALTER TABLE automation_holds ALTER id RESTART WITH %d;
		ALTER TABLE alerts ALTER id RESTART WITH %d`, first, first+300, first+600, first+800))
	require.NoError(f.t, err)
}

// addFarm leaves FARM-pump with a job whose run is in flight and has another behind it, and FARM-well stopped by a hold.
// FARM-probe has reported 100 litres.
func (f *twoFarms) addFarm(name, zone, key string) farm {
	f.t.Helper()

	for _, kind := range []string{"pump", "well", "canal", "probe"} {
		_, err := f.Device.CreateDevice(f.t.Context(), &automationv1.CreateDeviceRequest{Device: &automationv1.Device{
			Id: name + "-" + kind, Address: name + "-radio-" + kind, Labels: map[string]string{"farm": name, "kind": kind},
			Timezone: zone, Location: &automationv1.Location{Latitude: 38.4, Longitude: 27.1},
		}})
		require.NoError(f.t, err)
	}

	// Both jobs say farm=north, which must count for nothing.
	job := f.addJob(name+"-pump", name+"-watering", map[string]string{"farm": "north", "plot": name + "-plot"})

	var runs []int64

	for range 2 {
		triggered, err := f.Automation.TriggerJob(f.t.Context(), &automationv1.TriggerJobRequest{Id: job})
		require.NoError(f.t, err)

		runs = append(runs, triggered.GetRun().GetId())
	}

	hold := f.hold(key, &automationv1.Hold{DeviceIds: []string{name + "-well"}, CommandType: "PUMP_STOP", Stop: true, Reason: name + "-leak"})

	f.reportLitres(name + "-probe")

	return farm{name: name, job: job, run: runs[0], hold: hold}
}

func (f *twoFarms) reportLitres(deviceID string) {
	f.t.Helper()

	sent, err := f.Automation.SendCommand(f.t.Context(), &automationv1.SendCommandRequest{DeviceId: deviceID, CommandType: "RESTART"})
	require.NoError(f.t, err)
	f.Dispatch()

	_, err = f.Gateway.ReportResults(f.t.Context(), &automationv1.ReportResultsRequest{Results: []*automationv1.Result{{
		RunId: sent.GetRun().GetId(), Attempt: 1, Output: &structpb.Struct{Fields: map[string]*structpb.Value{"litres": structpb.NewNumberValue(100)}},
	}}})
	require.NoError(f.t, err)
}

func (f *twoFarms) addJob(deviceID, name string, labels map[string]string) int64 {
	f.t.Helper()

	created, err := f.Automation.CreateJob(f.t.Context(), &automationv1.CreateJobRequest{Job: &automationv1.Job{
		DeviceId: deviceID, Name: name, Labels: labels, ScheduleType: automationv1.ScheduleType_SCHEDULE_TYPE_CRON, ScheduleExpr: "0 7 * * *",
		CommandType: "PUMP_START", CommandPayload: &structpb.Struct{Fields: map[string]*structpb.Value{"duration_sec": structpb.NewNumberValue(600)}},
	}})
	require.NoError(f.t, err)

	return created.GetJob().GetId()
}

func (f *twoFarms) hold(key string, hold *automationv1.Hold) int64 {
	f.t.Helper()

	created, err := f.Dial(key).Automation.CreateHold(f.t.Context(), &automationv1.CreateHoldRequest{Hold: hold})
	require.NoError(f.t, err)
	f.Dispatch()

	return created.GetHold().GetId()
}

// probe puts a command in flight to a device, and returns its idempotency key.
func (f *twoFarms) probe(deviceID string) (key string, acknowledge func()) {
	f.t.Helper()

	sent := f.StopPump(deviceID)
	f.Dispatch()

	return sent.GetIdempotencyKey(), func() {
		_, err := f.Gateway.ReportResults(f.t.Context(),
			&automationv1.ReportResultsRequest{Results: []*automationv1.Result{{RunId: sent.GetId(), Attempt: 1}}})
		require.NoError(f.t, err)
	}
}

// othersRows returns all that is stored of the south farm, apart from its probe, and of devices that should not exist.
func (f *twoFarms) othersRows() (rows []string) {
	f.t.Helper()
	f.Dispatch()

	require.NoError(f.t, postgrestest.Connect(f.t, f.DatabaseURL).QueryRow(f.t.Context(), `
		SELECT array_agg(r ORDER BY r) FROM (
			SELECT t::text FROM automation_devices t UNION ALL SELECT t::text FROM automation_device_states t
			UNION ALL SELECT t::text FROM automation_jobs t UNION ALL SELECT t::text FROM automation_job_runs t
			UNION ALL SELECT t::text FROM automation_usage t UNION ALL SELECT t::text FROM automation_limit_places t
			UNION ALL SELECT t::text FROM alert_items t
			UNION ALL SELECT t::text FROM automation_holds t WHERE id < $1) stored (r)
		WHERE r ~ 'south|mouth' AND r !~ 'south-probe'`, newIDs).Scan(&rows))

	return rows
}
