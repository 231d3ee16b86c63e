package automation_test

import (
	"encoding/csv"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/dakiktest"
	"github.com/dakik-dev/dakik/internal/list"
)

// exportedRow is a row of an export, by its headers.
type exportedRow = map[string]string

func (f *fixture) exportedRows() []exportedRow {
	f.t.Helper()

	return records(f.t, f.exportJobs(""))
}

// editedRow returns a copy of the row with some columns, each followed by its new cell.
func editedRow(row exportedRow, cells ...string) exportedRow {
	row = maps.Clone(row)
	for pair := range slices.Chunk(cells, 2) {
		row[pair[0]] = pair[1]
	}

	return row
}

func sheetOfRows(t *testing.T, rows ...exportedRow) *automationv1.ImportJobsRequest {
	t.Helper()

	lines := [][]string{slices.Sorted(maps.Keys(rows[0]))}
	for _, row := range rows {
		lines = append(lines, list.Map(lines[0], func(column string) string { return row[column] }))
	}

	var file strings.Builder

	require.NoError(t, csv.NewWriter(&file).WriteAll(lines))

	return sheet(file.String())
}

// requirePlan compares each job's id, device, name and schedule.
func (f *fixture) requirePlan(want ...string) {
	f.t.Helper()

	require.Equal(f.t, want, list.Map(f.jobs(), func(job *automationv1.Job) string {
		return fmt.Sprintf("%d %s/%s %s", job.GetId(), job.GetDeviceId(), job.GetName(), job.GetScheduleExpr())
	}))
}

// anotherInstallation makes its jobs at other times than f does.
func (f *fixture) anotherInstallation() *fixture {
	f.t.Helper()

	other := &fixture{Server: dakiktest.Start(f.t), t: f.t}
	other.Clock.Advance(time.Second)

	return other
}

func TestAnExportKeepsItsColumnsInPlace(t *testing.T) {
	f := newFixture(t)
	f.create()

	header, _, _ := strings.Cut(f.exportJobs(""), "\r\n")
	require.Equal(t, "\uFEFFdevice_id,name,schedule_type,schedule_expr,timezone,command_type,command_payload,priority,valid_from,valid_to,"+
		"enabled,labels,retry_delays,non_retryable_codes,ack_timeout,max_lateness,backlog,finished,"+
		"window,latitude,longitude,device_timezone,id,created_at", header)
	require.Subset(t, f.exportedRows()[0], exportedRow{"id": "1", "created_at": "2027-03-01T05:59:00Z", "finished": "false"})
}

func TestARenamedRowRenamesItsJob(t *testing.T) {
	f := newFixture(t)
	north := f.create(`"name": "north"`)
	f.create(`"name": "south"`, atNoon)

	rows := f.exportedRows()
	swapped := sheetOfRows(t, editedRow(rows[0], "name", "south"), editedRow(rows[1], "name", "north", "schedule_expr", "0 13 * * *"))

	require.Equal(t, map[string]int32{"name": 2, "schedule_expr": 1}, f.imports(swapped, 0, 2, 0).GetChangedColumns())
	f.imports(swapped, 0, 0, 2)
	f.requirePlan("1 pump/south 0 6 * * *", "2 pump/north 0 13 * * *")

	f.ack(f.one(time.Minute))
	f.none(time.Hour)
	f.requireStates(north, "acked")
}

func TestARowThatIsCopiedWithItsIDIsANewJob(t *testing.T) {
	f := newFixture(t)
	f.create(`"name": "morning"`)

	row := f.exportedRows()[0]
	evening, well := editedRow(row, "name", "evening", "schedule_expr", "0 18 * * *"), editedRow(row, "device_id", "well")

	require.Empty(t, f.imports(sheetOfRows(t, evening, well, row), 2, 0, 1).GetReport().GetWarnings())
	f.imports(sheetOfRows(t, evening, well, row), 0, 0, 3)
	f.imports(sheetOfRows(t, evening, well, editedRow(row, "name", "dawn")), 0, 1, 2)
	f.requirePlan("1 pump/dawn 0 6 * * *", "2 pump/evening 0 18 * * *", "3 well/morning 0 6 * * *")

	require.Contains(t, f.faults(sheetOfRows(t, evening))["2 name"], "REPEATS_LEFT_OUT_JOB 0 jobs/2 (pump, evening)", "it would make job 1 a second evening")
	require.Contains(t, f.faults(sheetOfRows(t, row, editedRow(row, "priority", "1")))["3 name"], "REPEATED_ROW 2")
	require.Contains(t, f.faults(sheetOfRows(t, row, editedRow(row, "id", "")))["3 name"], "REPEATED_ROW 2")
}

func TestARowWithAnotherDeviceMovesNoJob(t *testing.T) {
	f := newFixture(t)
	f.label("north-pump", `{"farm": "north"}`)
	f.create(`"name": "morning"`)

	row := f.exportedRows()[0]

	warnings := f.imports(sheetOfRows(t, editedRow(row, "device_id", "well")), 1, 0, 0).GetReport().GetWarnings()
	require.Len(t, warnings, 1)
	require.Equal(t, apiv1.TableFaultCause_TABLE_FAULT_CAUSE_JOB_OF_ANOTHER_DEVICE, warnings[0].GetCause())
	require.Equal(t, "jobs/1 (pump, morning)", warnings[0].GetCells()[0].GetDetail())

	north := f.operatorOfNorth()
	require.Empty(t, north.imports(sheetOfRows(t, editedRow(row, "device_id", "north-pump")), 1, 0, 0).GetReport().GetWarnings())
	require.Contains(t, north.faults(sheetOfRows(t, editedRow(row, "name", "mine")))["2 device_id"], "there is no device")

	f.requirePlan("1 pump/morning 0 6 * * *", "2 well/morning 0 6 * * *", "3 north-pump/morning 0 6 * * *")
}

// operatorOfNorth is limited to the devices with farm=north.
func (f *fixture) operatorOfNorth() *fixture {
	f.t.Helper()

	key := f.NewScopedKey("north", map[string]string{"farm": "north"}, apiv1.Role_ROLE_OPERATOR)

	return &fixture{Server: &dakiktest.Server{Client: f.Dial(key.GetSecret())}, t: f.t}
}

func TestTheRowOfADeletedJobCreatesItOnce(t *testing.T) {
	f := newFixture(t)
	f.create()
	f.create(atNoon)

	file := sheet(f.exportJobs(""))

	_, err := f.Automation.DeleteJob(t.Context(), &automationv1.DeleteJobRequest{Id: 1})
	require.NoError(t, err)

	f.imports(file, 1, 0, 1)
	f.imports(file, 0, 0, 2)
	f.requirePlan("2 pump/ 0 12 * * *", "3 pump/ 0 6 * * *")
}

func TestJobsOfOneDeviceAndNameExportAndImport(t *testing.T) {
	f := newFixture(t)
	f.create()
	f.create(atNoon)
	f.create(`"name": "twin"`, stop)
	f.create(`"name": "twin"`, stop)

	rows := f.exportedRows()
	f.imports(sheetOfRows(t, rows...), 0, 0, 4)

	other := f.anotherInstallation()
	other.imports(sheetOfRows(t, rows...), 4, 0, 0)
	other.imports(sheetOfRows(t, rows[3], rows[1], rows[2], rows[0]), 0, 0, 4)

	added := editedRow(rows[0], "id", "", "created_at", "", "schedule_expr", "0 18 * * *")
	file := sheetOfRows(t, added, rows[0], editedRow(rows[1], "schedule_expr", "0 13 * * *"))

	f.imports(file, 1, 1, 1)
	f.imports(file, 0, 0, 3)
	f.requirePlan("1 pump/ 0 6 * * *", "2 pump/ 0 13 * * *", "3 pump/twin 0 6 * * *", "4 pump/twin 0 6 * * *", "5 pump/ 0 18 * * *")
}

func TestAnotherInstallationsIDsOverwriteNothing(t *testing.T) {
	f := newFixture(t)
	f.create(`"name": "theirs"`)
	f.create(`"device_id": "well"`)

	other := f.anotherInstallation()
	other.create(`"name": "ours"`, atNoon)
	other.create(`"device_id": "well"`, atNoon)

	rows := f.exportedRows()
	require.Contains(t, other.faults(sheetOfRows(t, rows...))["3 name"], "a new job or one of these: jobs/2")

	file := sheetOfRows(t, rows[0], editedRow(rows[1], "name", "named"))
	require.EqualValues(t, 2, other.imports(file, 2, 0, 0).GetLeftOutCount())
	other.imports(file, 0, 0, 2)
	other.requirePlan("1 pump/ours 0 12 * * *", "2 well/ 0 12 * * *", "3 pump/theirs 0 6 * * *", "4 well/named 0 6 * * *")
}

func TestASheetsOwnNumbersAreNoIDs(t *testing.T) {
	f := newFixture(t)
	header := "ID;No;" + essentials

	f.imports(sheet(header, "1;1;pump;a"+daily, "2;2;pump;b;cron;0 7 * * *;RESTART", "3;3;;;;;", "4;4;;;;;"), 2, 0, 0)

	// It is renumbered for a new first row. Then come another sheet for the same device, and one with device ids.
	f.imports(sheet(header, "1;1;pump;c;cron;0 5 * * *;RESTART", "2;2;pump;a"+daily, "3;3;pump;b;cron;0 7 * * *;RESTART"), 1, 0, 2)
	f.imports(sheet(header, "1;1;pump;d;cron;0 8 * * *;RESTART"), 1, 0, 0)
	f.imports(sheet(header, "pump;1;pump;a"+daily, "4,00000E+15;2;pump;b;cron;0 7 * * *;RESTART"), 0, 0, 2)

	require.Contains(t, f.faults(sheet("ID;device;name;enabled", "1;pump;typo;no", "2;pump;c;no"))["2 schedule_type"], "no job has this device and name")
	require.Contains(t, f.faults(sheet(header, "1;1;pump;e;cron;0 9 * * *;RESTART", "20;2;pump;e;cron;0 10 * * *;RESTART"))["3 name"], "REPEATED_ROW 2")

	byHeader := sheet("ID;name;priority", "pump;a;1")
	byHeader.Upload.Columns = map[string]string{"device_id": "ID"}
	f.imports(byHeader, 0, 1, 0)

	f.requirePlan("1 pump/a 0 6 * * *", "2 pump/b 0 7 * * *", "3 pump/c 0 5 * * *", "4 pump/d 0 8 * * *")
}

func TestATypedIDRenamesAJobAndTellsTwinsApart(t *testing.T) {
	f := newFixture(t)
	f.create()
	f.create(atNoon)

	f.imports(sheet("id,device_id,name,priority", "2,pump,,1", "1.0,pump,,100"), 0, 1, 1)
	require.EqualValues(t, 1, f.job(2).GetPriority())

	f.imports(sheet("job_id,device_id,name", "2,pump,noon"), 0, 1, 0)
	f.requirePlan("1 pump/ 0 6 * * *", "2 pump/noon 0 12 * * *")
}
