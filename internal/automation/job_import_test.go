package automation_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/dakik-dev/dakik/client"
	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/dakiktest"
	"github.com/dakik-dev/dakik/internal/list"
)

// essentials heads a file whose rows can create jobs, and daily is the rest of such a row after its device and name.
const (
	essentials = "device_id;name;schedule_type;schedule_expr;command_type"
	daily      = ";cron;0 6 * * *;RESTART"
)

func sheet(lines ...string) *automationv1.ImportJobsRequest {
	return &automationv1.ImportJobsRequest{Upload: &apiv1.Upload{Content: []byte(strings.Join(lines, "\n"))}}
}

func sheetAt(t *testing.T, path string) *automationv1.ImportJobsRequest {
	t.Helper()

	content, err := os.ReadFile(path)
	require.NoError(t, err)

	return sheet(string(content))
}

// importJobs hands the progress to watch, unless that is nil.
func importJobs(
	ctx context.Context, server *dakiktest.Server, request *automationv1.ImportJobsRequest, watch func(*automationv1.ImportProgress),
) (*automationv1.ImportSummary, error) {
	stream, err := server.Automation.ImportJobs(ctx, request)
	if err != nil {
		return nil, err
	}
	defer stream.Close()

	for {
		message, err := stream.Receive()
		if err != nil || message.GetSummary() != nil {
			return message.GetSummary(), err
		}

		if watch != nil {
			watch(message.GetProgress())
		}
	}
}

func (f *fixture) tryImport(request *automationv1.ImportJobsRequest) (*automationv1.ImportSummary, error) {
	return importJobs(f.t.Context(), f.Server, request, nil)
}

// imports requires the numbers of jobs that are created, changed and left alone.
func (f *fixture) imports(request *automationv1.ImportJobsRequest, want ...int32) *automationv1.ImportSummary {
	f.t.Helper()

	summary, err := f.tryImport(request)
	require.NoError(f.t, err)
	require.Equal(f.t, want, counts(summary))

	return summary
}

func counts(summary *automationv1.ImportSummary) []int32 {
	return []int32{summary.GetCreatedCount(), summary.GetChangedCount(), summary.GetUnchangedCount()}
}

// faults returns a refused file's faults as lines, by row and column.
func (f *fixture) faults(request *automationv1.ImportJobsRequest) map[string]string {
	f.t.Helper()

	_, err := f.tryImport(request)
	requireAPIError(f.t, err, connect.CodeInvalidArgument, "")

	found := map[string]string{}

	for _, fault := range client.TableReport(err).GetFaults() {
		require.NotEmpty(f.t, fault.GetRemedy())

		for _, cell := range fault.GetCells() {
			found[fmt.Sprint(cell.GetRow(), " ", fault.GetColumn())] = fmt.Sprint(fault.GetCause(), " ", cell.GetOtherRow(), " ", cell.GetDetail())
		}
	}

	return found
}

func (f *fixture) jobs() []*automationv1.Job {
	f.t.Helper()

	listed, err := f.Automation.ListJobs(f.t.Context(), &automationv1.ListJobsRequest{PageSize: 1000})
	require.NoError(f.t, err)

	return listed.GetJobs()
}

// importsAudited is newest first.
func (f *fixture) importsAudited() []*adminv1.AuditEntry {
	f.t.Helper()

	listed, err := f.Admin.ListAuditEntries(f.t.Context(), &adminv1.ListAuditEntriesRequest{Action: "ImportJobs"})
	require.NoError(f.t, err)

	return listed.GetEntries()
}

// requireFields compares the fields that are given.
func requireFields(t *testing.T, job *automationv1.Job, fields string) {
	t.Helper()

	want := proto.CloneOf(job)
	for field, value := range parse(t, &automationv1.Job{}, fields).ProtoReflect().Range {
		want.ProtoReflect().Set(field, value)
	}

	requireSameJobs(t, []*automationv1.Job{want}, []*automationv1.Job{job})
}

func requireSameJobs(t *testing.T, want, got []*automationv1.Job) {
	t.Helper()

	format := func(job *automationv1.Job) string { return protojson.Format(job) }
	require.Equal(t, list.Map(want, format), list.Map(got, format))
}

func TestFilesAsExcelSavesThemHaveTheSameJobs(t *testing.T) {
	for name, encoding := range map[string]string{
		"clean.csv": "", "excel-utf8-bom.csv": "", "excel-unicode-text.txt": "", "excel-windows-1254.csv": "windows-1254",
	} {
		t.Run(name, func(t *testing.T) {
			f, file := newFixture(t), sheetAt(t, "testdata/jobs/"+name)

			if encoding != "" {
				_, err := f.tryImport(file)
				require.ErrorContains(t, err, "--encoding windows-1254")
			}

			file.Upload.Encoding = encoding
			f.imports(file, 3, 0, 0)

			jobs := f.jobs()
			requireFields(t, jobs[0], `"device_id": "400000011D081B70", "name": "Kuzey kuyusu sabah sulaması", "priority": 1,
				"schedule_expr": "0 6 * * *", "timezone": "Europe/Istanbul", "command_payload": {"duration_sec": 120},
				"valid_from": "2027-04-02T21:00:00Z", "next_run_at": "2027-04-03T03:00:00Z"`)
			requireFields(t, jobs[1], `"device_id": "0040000001108170", "name": "Işıklı tarla, öğle", "schedule_expr": "30 12 * * 1,3,5"`)
			requireFields(t, jobs[2], `"device_id": "4000000112E81170", "name": "Şeftali bahçesi vanası", "timezone": "UTC",
				"priority": 100, "enabled": true, "retry": {"delays": ["60s", "300s", "900s"]}, "next_run_at": "2027-03-01T17:59:00Z"`)

			f.imports(sheetAt(t, "testdata/jobs/clean.csv"), 0, 0, 3)
		})
	}
}

// openpyxl wrote the workbook. It has a merged title, a second sheet, and real dates, numbers and booleans.
func TestAWorkbookOfJobsImports(t *testing.T) {
	f, file := newFixture(t), sheetAt(t, "testdata/jobs/plan.xlsx")
	f.imports(file, 5, 0, 0)

	jobs := f.jobs()
	requireFields(t, jobs[0], `"priority": 10, "enabled": true, "valid_from": "2027-04-02T21:00:00Z", "valid_to": "2027-10-15T20:59:59Z"`)
	requireFields(t, jobs[1], `"device_id": "0040000001108170", "next_run_at": "2027-04-20T04:15:00Z"`)
	requireFields(t, jobs[2], `"schedule_expr": "2027-04-21 00:00:00", "enabled": false`)
	requireFields(t, jobs[4], `"name": "2027", "valid_from": "2027-04-03T02:30:00Z"`)

	f.imports(file, 0, 0, 5)
}

func TestTwoBadRowsImportNothing(t *testing.T) {
	f := newFixture(t)

	faults := f.faults(sheetAt(t, "testdata/jobs/two-bad-rows.csv"))
	require.Len(t, faults, 2)
	require.Contains(t, faults["3 schedule_expr"], "25")
	require.Contains(t, faults["4 device_id"], "ID_AS_NUMBER")
	require.Empty(t, f.jobs())
}

func TestTheSampleImports(t *testing.T) {
	f := newFixture(t)
	summary := f.imports(sheetAt(t, "../../docs/samples/jobs.csv"), 4, 0, 0)

	jobs := f.jobs()
	requireFields(t, jobs[0], `"valid_from": "2035-04-02T21:00:00Z", "valid_to": "2035-10-15T20:59:59Z", "labels": {"farm": "north"}`)
	requireFields(t, jobs[2], `"next_run_at": "2035-05-01T02:30:00Z", "labels": {"farm": "south", "crop": "peach"}`)
	requireFields(t, jobs[3], `"enabled": false, "schedule_expr": "2035-04-20 07:15"`)
	require.Equal(t, jobs[3].GetId(), summary.GetCreated()[3].GetJobId())
	require.EqualValues(t, 5, summary.GetCreated()[3].GetRow())

	require.Equal(t, "PUMP_STOP", f.one(12*time.Hour+time.Minute).GetCommandType())
}

func TestAnUnchangedRowTouchesNothing(t *testing.T) {
	f := newFixture(t)
	f.imports(sheet(essentials, "pump;Kuzey kuyusu;interval;7h;RESTART", "pump;öğle;once;2027-03-12 12:00;RESTART"), 2, 0, 0)
	before := f.jobs()

	f.none(time.Hour)
	f.imports(sheet(essentials, "pump; Kuzey  kuyusu;İNTERVAL;7h;restart", "pump;o\u0308g\u0306le;Once;12.03.2027 12:00;Restart"), 0, 0, 2)

	requireSameJobs(t, before, f.jobs())
	require.Len(t, f.importsAudited(), 2)
}

func TestAMissingColumnKeepsItsFieldAndAnEmptyCellResetsIt(t *testing.T) {
	f := newFixture(t)
	job := f.create(`"name": "north", "schedule_type": "SCHEDULE_TYPE_INTERVAL", "schedule_expr": "7h", "priority": 3,
		"timezone": "Europe/Istanbul", "labels": {"a": "b"}, "retry": {}, "max_lateness": "0s", "ack_timeout": "5s"`)

	f.none(time.Hour)
	summary := f.imports(sheet("device_id;name;priority;valid_to", "pump;north;;15.10.2027"), 0, 1, 0)

	want := proto.CloneOf(job)
	want.Priority, want.UpdatedAt = nil, nil
	proto.Merge(want, parse(t, &automationv1.Job{},
		`"priority": 100, "valid_to": "2027-10-15T20:59:59Z", "etag": "2", "updated_at": "2027-03-01T06:59:00Z"`))
	requireSameJobs(t, []*automationv1.Job{want}, f.jobs())

	require.Equal(t, map[string]int32{"priority": 1, "valid_to": 1}, summary.GetChangedColumns())
	require.True(t, proto.Equal(summary.GetChanged()[0], parse(t, &automationv1.ImportedJob{}, `"row": 2, "job_id": 1,
		"device_id": "pump", "name": "north", "changes": [{"column": "priority", "before": "3", "after": "100"},
		{"column": "valid_to", "after": "2027-10-15T23:59:59+03:00"}]`)))

	entry := f.importsAudited()[0]
	require.Equal(t, "jobs/1", entry.GetResource())
	require.EqualValues(t, 3, entry.GetBefore().AsMap()["priority"])
	require.EqualValues(t, 100, entry.GetAfter().AsMap()["priority"])

	summary = f.imports(sheet("device_id;name;timezone;labels;retry_delays;max_lateness;ack_timeout", "pump;north;;;;;"), 0, 1, 0)
	require.NotContains(t, summary.GetChangedColumns(), "valid_to")

	reset := f.job(job.GetId())
	requireFields(t, reset, `"timezone": "UTC", "retry": {"delays": ["60s", "300s", "900s"]}, "ack_timeout": "60s"`)
	require.Empty(t, reset.GetLabels())
	require.Nil(t, reset.GetMaxLateness())
}

func TestCellsAsPeopleTypeThem(t *testing.T) {
	f := newFixture(t)
	f.imports(sheet("Cihaz;Ad;Zamanlama Türü;Zamanlama;Saat Dilimi;Komut;Etkin;Etiketler;Retry Delays;Non-retryable codes;Ack Timeout;Backlog;Bitiş",
		`pump;;bir kez;3.4.2027 06:30;europe/istanbul;pump stop;Hayır;"a = b; c=";30s, 1d;DRY, HOT;1.5s;Keep All;31.12.9999`), 1, 0, 0)

	requireFields(t, f.jobs()[0], `"schedule_type": "SCHEDULE_TYPE_ONCE", "schedule_expr": "2027-04-03 06:30",
		"timezone": "Europe/Istanbul", "command_type": "PUMP_STOP", "enabled": false, "labels": {"a": "b", "c": ""},
		"retry": {"delays": ["30s", "86400s"], "non_retryable_codes": ["DRY", "HOT"]}, "ack_timeout": "1.5s",
		"backlog": "BACKLOG_KEEP_ALL", "valid_to": "9999-12-31T23:59:59Z"`)
}

func TestEveryBadCellIsNamedAtOnce(t *testing.T) {
	f := newFixture(t)
	columns := strings.Split(essentials+";timezone;command_payload;priority;valid_from;valid_to;enabled;labels;"+
		"retry_delays;non_retryable_codes;ack_timeout;backlog;finished", ";")

	// Each case is the cell at fault, others that it needs, and a part of the error message.
	cases := [][]string{
		{"device_id=", "EMPTY_CELL"},
		{"device_id=my pump", "use only the letters A to Z"},
		{"name=" + strings.Repeat("n", 101), "100"},
		{"schedule_type=weekly", "NOT_A_CHOICE"},
		{"schedule_expr=", "EMPTY_CELL"},
		{"schedule_expr=2027-01-01 06:00", "schedule_type=once", "already passed"},
		{"schedule_expr=03.04.2027", "schedule_type=once", "not a date and time"},
		{"schedule_expr=61 * * * *", "finished=yes", "61"},
		{"timezone=Istanbul", "valid_from=2027-04-03", "not a known time zone"},
		{"command_type=FLOOD", "not a command type"},
		{"command_payload=120", "JSON object"},
		{`command_payload={"duration_sec": 0}`, "command_type=PUMP_START", "duration_sec"},
		{`command_payload={"a": "\u0000"}`, "U+0000"},
		{"priority=high", "NOT_A_NUMBER"},
		{"valid_from=03/04/2027", "AMBIGUOUS_DATE"},
		{"valid_from=2027-10-31 02:30", "timezone=Europe/Berlin", "daylight saving"},
		{"valid_to=2027-02-28", "ended at"},
		{"valid_to=0001-01-01T00:00:00Z", "valid_from=2027-04-03", "ends before it starts"},
		{"enabled=perhaps", "NOT_YES_OR_NO"},
		{"labels=north", "farm=north"},
		{`labels={"a": "\u0000"}`, "U+0000"},
		{"retry_delays=2d", "86400"},
		{"non_retryable_codes=DRY", "retry_delays=none", "without retries"},
		{"ack_timeout=60", "not a duration"},
		{"backlog=some", "NOT_A_CHOICE"},
	}

	lines := []string{strings.Join(columns, ";")}

	for i, bad := range cases {
		cells := map[string]string{
			"device_id": "pump", "name": fmt.Sprint(i), "schedule_type": "cron", "schedule_expr": "0 6 * * *", "command_type": "RESTART",
		}

		for _, cell := range bad[:len(bad)-1] {
			column, value, _ := strings.Cut(cell, "=")
			cells[column] = `"` + strings.ReplaceAll(value, `"`, `""`) + `"`
		}

		lines = append(lines, strings.Join(list.Map(columns, func(column string) string { return cells[column] }), ";"))
	}

	faults := f.faults(sheet(append(lines, "pump;good"+daily)...))

	for i, bad := range cases {
		column, _, _ := strings.Cut(bad[0], "=")
		require.Contains(t, faults[fmt.Sprint(i+2, " ", column)], bad[len(bad)-1], bad)
	}

	require.Len(t, faults, len(cases))
	require.Empty(t, f.jobs())
}

func TestARowStandsForExactlyOneLiveJob(t *testing.T) {
	f := newFixture(t)
	f.create(`"name": "twin"`)
	f.create(`"name": "twin "`)
	f.create(`"name": "single"`)

	faults := f.faults(sheet("device_id;name;priority", "pump;twin;1", "pump;single;1", "pump;single;2", "pump;typo;1"))
	require.Contains(t, faults["2 name"], "SEVERAL_MATCHES 0 jobs/1, jobs/2")
	require.Contains(t, faults["4 name"], "REPEATED_ROW 3")
	require.Contains(t, faults["5 schedule_type"], "no job has this device and name")

	_, err := f.Automation.DeleteJob(t.Context(), &automationv1.DeleteJobRequest{Id: 1})
	require.NoError(t, err)
	f.send(restart)

	f.imports(sheet(essentials, "pump;twin"+strings.Replace(daily, "RESTART", "PUMP_START", 1), "pump;RESTART"+daily, "well;single"+daily), 2, 0, 1)
}

func TestARetypedNameDoublesNoJob(t *testing.T) {
	f := newFixture(t)
	f.imports(sheet(essentials, "pump;Işıklı tarla"+daily, "pump;Zone 1-2;cron;0 8 * * *;RESTART"), 2, 0, 0)

	faults := f.faults(sheet(essentials, "pump;IŞIKLI TARLA"+daily, "pump;Isikli tarla"+daily))
	require.Contains(t, faults["2 name"], "would double job 1")
	require.Contains(t, faults["3 name"], "would double job 1")

	f.imports(sheet(essentials, "well;IŞIKLI TARLA"+daily, "pump;Zone 12;cron;0 7 * * *;RESTART"), 2, 0, 0)

	// A file that has both means both.
	f.imports(sheet(essentials, "pump;Işıklı tarla"+daily, "pump;IŞIKLI TARLA"+daily), 1, 0, 1)
}

func TestAnImportCanBeTiedToItsDryRun(t *testing.T) {
	f := newFixture(t)
	job := f.create(`"name": "north"`, restart)

	file := sheet(essentials+";priority", "pump;north"+daily+";1", "pump;south"+daily+";2")
	file.ValidateOnly = true
	shown := f.imports(file, 1, 1, 0)

	require.Zero(t, shown.GetCreated()[0].GetJobId())
	requireSameJobs(t, []*automationv1.Job{job}, f.jobs())
	require.Empty(t, f.importsAudited())

	other := sheet(essentials+";priority", "pump;north"+daily+";1", "pump;south"+daily+";3")
	other.Etag = shown.GetEtag()
	_, err := f.tryImport(other)
	requireAPIError(t, err, connect.CodeAborted, "etag")

	f.change(job, `"priority": 7`)
	again := f.imports(file, 1, 1, 0)

	file.ValidateOnly, file.Etag = false, shown.GetEtag()
	_, err = f.tryImport(file)
	requireAPIError(t, err, connect.CodeAborted, "etag")

	// A job that only fires has not changed.
	f.one(time.Minute)

	file.Etag = again.GetEtag()
	f.imports(file, 1, 1, 0)
}

func TestAnImportChangesRunsAsAnUpdateDoes(t *testing.T) {
	f := newFixture(t)
	f.occupy()

	disabled, relabelled := f.create(`"name": "disabled"`), f.create(`"name": "relabelled"`)
	f.none(time.Minute)
	f.trigger(disabled)

	overdue := f.create(`"device_id": "well", "name": "overdue"`, everyMinute)
	f.Clock.Advance(time.Minute)

	_, err := f.Automation.CreateHold(t.Context(), parse(t, &automationv1.CreateHoldRequest{}, `"hold": {"labels": {"a": "b"}, "allow_empty": true, "reason": "rain"}`))
	require.NoError(t, err)

	f.imports(sheet("device_id,name,enabled,labels,command_type,command_payload",
		"pump,disabled,no,,RESTART,", "pump,relabelled,,a=b,RESTART,", "well,overdue,,,RESTART,"), 0, 3, 0)

	old := f.one(0)
	f.requireStates(disabled, "CANCELLED", "queued")
	f.requireStates(relabelled, "ON_HOLD")

	require.Equal(t, "PUMP_START", old.GetCommandType(), "what was due before the change")
	f.ack(old)

	require.Equal(t, "RESTART", f.one(time.Minute).GetCommandType())
	f.requireStates(overdue, "acked", "sent")
}
