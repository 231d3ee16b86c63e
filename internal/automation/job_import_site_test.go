package automation_test

import (
	"strings"
	"testing"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/list"
)

const pumpInKonya = `"id": "pump", "timezone": "Europe/Istanbul", "location": {"latitude": 37.87, "longitude": 32.49}`

func (f *fixture) requireZones(want ...string) {
	f.t.Helper()

	require.Equal(f.t, want, list.Map(f.jobs(), func(job *automationv1.Job) string {
		if job.GetTimezoneFromDevice() {
			return "device's " + job.GetTimezone()
		}

		return job.GetTimezone()
	}))
}

func TestAZoneComesFromTheRowThenTheDeviceThenTheRequest(t *testing.T) {
	f := newFixture(t)
	f.deviceAdmin().create(pumpInKonya)

	file := sheet(essentials+";timezone;valid_from", "pump;row"+daily+";Asia/Tokyo;2027-04-03", "pump;device"+daily+";;2027-04-03", "well;none"+daily+";;2027-04-03")
	file.ValidateOnly = true

	shown := f.imports(file, 3, 0, 0)
	require.EqualValues(t, 1, shown.GetZonelessCount())
	require.EqualValues(t, 1, shown.GetNewDeviceCount())
	require.Equal(t, []string{"well"}, shown.GetNewDeviceIds())

	file.ValidateOnly, file.Timezone = false, "Mars"
	_, err := f.tryImport(file)
	requireAPIError(t, err, connect.CodeInvalidArgument, "timezone")

	file.Timezone, file.Etag = "Europe/Berlin", shown.GetEtag()
	_, err = f.tryImport(file)
	requireAPIError(t, err, connect.CodeAborted, "etag")

	file.Etag = ""
	require.Zero(t, f.imports(file, 3, 0, 0).GetZonelessCount())
	require.Zero(t, f.imports(file, 0, 0, 3).GetNewDeviceCount())

	f.requireZones("Asia/Tokyo", "device's Europe/Istanbul", "Europe/Berlin")
	requireFields(t, f.jobs()[1], `"valid_from": "2027-04-02T21:00:00Z", "next_run_at": "2027-04-03T03:00:00Z"`)
	requireFields(t, f.jobs()[2], `"valid_from": "2027-04-02T22:00:00Z", "next_run_at": "2027-04-03T04:00:00Z"`)

	file.ValidateOnly, file.Timezone = true, ""
	require.EqualValues(t, 1, f.imports(file, 0, 1, 2).GetZonelessCount(), "the zone must be asked for again")
}

func TestAJobStillFollowsItsDeviceAfterAnExportAndAnImport(t *testing.T) {
	f := newFixture(t)
	f.deviceAdmin().create(pumpInKonya)
	f.create(`"name": "sun", "schedule_type": "SCHEDULE_TYPE_SUN", "schedule_expr": "sunrise-30m"`)
	f.create(`"name": "own", "timezone": "Europe/Istanbul"`)
	f.create(`"device_id": "well"`)

	rows := f.exportedRows()
	require.Subset(t, rows[0], exportedRow{"timezone": "", "device_timezone": "Europe/Istanbul", "latitude": "", "finished": "false"})

	file := sheetOfRows(t, editedRow(rows[0], "priority", "1"), rows[1], rows[2])
	file.Timezone = "Asia/Tokyo"
	f.imports(file, 0, 1, 2)

	other := f.anotherInstallation()
	other.deviceAdmin().create(pumpInKonya)
	other.imports(sheetOfRows(t, rows...), 3, 0, 0)

	for _, server := range []*fixture{f, other} {
		before := server.job(1).GetNextRunAt().AsTime()

		server.setDevice("pump", `"location": {"latitude": 37.87, "longitude": 27.14}`, "location")
		require.InDelta(t, 21, server.job(1).GetNextRunAt().AsTime().Sub(before).Minutes(), 1)

		server.setDevice("pump", `"timezone": "Europe/Athens"`, "timezone")
		server.requireZones("device's Europe/Athens", "Europe/Istanbul", "device's UTC")
	}

	f.imports(file, 0, 0, 3)
}

func TestAnExportKeepsItsHoursWhereItsDevicesAreNew(t *testing.T) {
	f := newFixture(t)
	f.deviceAdmin().create(pumpInKonya)
	f.create()

	other, file := f.anotherInstallation(), sheet(f.exportJobs(""))
	require.Zero(t, other.imports(file, 1, 0, 0).GetZonelessCount())
	other.imports(file, 0, 0, 1)
	requireFields(t, other.job(1), `"timezone": "Europe/Istanbul", "next_run_at": "2027-03-02T03:00:00Z"`)
}

func TestOnlyAnExportMovesAJobFromUTCToItsDevicesZone(t *testing.T) {
	f := newFixture(t)
	f.deviceAdmin().create(pumpInKonya)
	f.create(`"timezone": "UTC"`, restart)

	f.imports(sheet(essentials+";timezone", "pump;"+daily+";"), 0, 0, 1)
	f.imports(sheetOfRows(t, editedRow(f.exportedRows()[0], "timezone", "")), 0, 1, 0)
	f.requireZones("device's Europe/Istanbul")
}

func TestANewDeviceMayNotDoubleARegisteredOne(t *testing.T) {
	f := newFixture(t)

	for _, device := range []string{`"id": "Pump-A"`, `"id": "0017"`, `"id": "well", "address": "radio-4"`} {
		f.deviceAdmin().create(device)
	}

	faults := f.faults(sheet(essentials, "pump-a;"+daily, "17;"+daily, "radio-4;"+daily, "18;"+daily))
	require.Len(t, faults, 3)
	require.Contains(t, faults["2 device_id"], "would double device Pump-A")
	require.Contains(t, faults["3 device_id"], "would double device 0017")
	require.Contains(t, faults["4 device_id"], "address of device well")

	summary := f.imports(sheet(essentials, "17;a"+daily, "17;b"+daily, "0017;"+daily), 3, 0, 0)
	require.Equal(t, []string{"17"}, summary.GetNewDeviceIds())
}

func TestSunSchedulesRulesAndWindowsInCells(t *testing.T) {
	f := newFixture(t)
	rule := "FREQ=WEEKLY;BYDAY=MO,TH;BYHOUR=22,23;BYMINUTE=0"
	long := "0" + strings.Repeat(",0", 123) + " 10 * * *"

	f.imports(sheet("Cihaz;Ad;Zamanlama Türü;Zamanlama;Komut;Günlük saat aralığı;Enlem;Boylam",
		"pump;sun;Güneşe göre;sunset+1h * * MON,THU;RESTART;;37,87;-32,49",
		`pump;rule;KURAL;"`+rule+`";RESTART;22.00 – 6.00;;`,
		"pump;long;cron;"+long+";RESTART;;;"), 3, 0, 0)

	jobs := f.jobs()
	requireFields(t, jobs[0], `"schedule_type": "SCHEDULE_TYPE_SUN", "location": {"latitude": 37.87, "longitude": -32.49}`)
	requireFields(t, jobs[1], `"schedule_expr": "`+rule+`", "window": {"start": "22:00", "end": "06:00"}, "next_run_at": "2027-03-01T22:00:00Z"`)
	require.Len(t, jobs[2].GetScheduleExpr(), 256)

	for _, separator := range []string{"COMMA", "SEMICOLON"} {
		file := sheet(f.exportJobs(`"separator": "SEPARATOR_` + separator + `"`))
		f.imports(file, 0, 0, 3)

		other := f.anotherInstallation()
		other.imports(file, 3, 0, 0)
		require.Equal(t, list.Map(f.exportedRows(), withoutCreation), list.Map(other.exportedRows(), withoutCreation))
	}

	require.Equal(t, map[string]int32{"window": 1}, f.imports(sheet("device,name,window", "pump,rule,"), 0, 1, 0).GetChangedColumns())

	faults := f.faults(sheet(essentials+";window;latitude", "well;a"+daily+";night;", "well;b"+daily+";22:00-25:00;", "well;c"+daily+";;38",
		"well;d;sun;sunrise;RESTART;;", "well;e;rrule;"+rule+";RESTART;;", "well;f;cron;0"+long+";RESTART;;"))
	require.Contains(t, faults["2 window"], "as in 22:00-06:00")
	require.Contains(t, faults["3 window"], "not a time of day")
	require.Contains(t, faults["4 longitude"], "both a latitude and a longitude")
	require.Contains(t, faults["5 latitude"], "location")
	require.Contains(t, faults["6 "], "EXTRA_CELLS")
	require.Contains(t, faults["7 schedule_expr"], "256")
}

func withoutCreation(row exportedRow) exportedRow {
	return editedRow(row, "created_at", "")
}
