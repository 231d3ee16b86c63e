package automation_test

import (
	"encoding/csv"
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/dakiktest"
	"github.com/dakik-dev/dakik/internal/list"
)

func download[Message interface{ GetChunk() []byte }](receive func() (Message, error)) (string, error) {
	var file strings.Builder

	for {
		message, err := receive()
		if errors.Is(err, io.EOF) {
			return file.String(), nil
		} else if err != nil {
			return "", err
		}

		file.Write(message.GetChunk())
	}
}

func (f *fixture) exportJobs(fields string) string {
	f.t.Helper()

	stream, err := f.Automation.ExportJobs(f.t.Context(), parse(f.t, &automationv1.ExportJobsRequest{}, fields))
	require.NoError(f.t, err)

	file, err := download(stream.Receive)
	require.NoError(f.t, err)

	return file
}

func (f *fixture) exportRuns(fields string) (string, error) {
	f.t.Helper()

	stream, err := f.Automation.ExportRuns(f.t.Context(), parse(f.t, &automationv1.ExportRunsRequest{}, fields))
	require.NoError(f.t, err)

	return download(stream.Receive)
}

// records returns an export's rows by the names in its header.
func records(t *testing.T, file string) []map[string]string {
	t.Helper()

	text, marked := strings.CutPrefix(file, "\uFEFF")
	require.True(t, marked)

	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	require.NoError(t, err)

	return list.Map(rows[1:], func(row []string) map[string]string {
		record := map[string]string{}
		for i, name := range rows[0] {
			record[name] = row[i]
		}

		return record
	})
}

func TestExportedJobsImportUnchanged(t *testing.T) {
	f := newFixture(t)
	once := `"schedule_type": "SCHEDULE_TYPE_ONCE"`

	for _, fields := range [][]string{
		{},
		{`"name": "=HYPERLINK(\"x\")", "device_id": "0040000001108170", "schedule_expr": "@daily", "priority": -5`},
		{`"name": " Işıklı; \"tarla\",\r\no\u0308ğle\t", "device_id": "4E-15", "schedule_expr": " 0 6 * * *", "priority": 0`},
		{`"name": "'+1", "labels": {"farm": "north", "empty": ""}, "enabled": false, "backlog": "BACKLOG_KEEP_ALL"`, stop},
		{`"name": "#N/A", "labels": {"a=b": " c, d", "{": "\\u0000"}, "retry": {}, "max_lateness": "0s", "ack_timeout": "0.100000001s"`},
		{`"name": "retries", "retry": {"delays": ["0s", "3630.5s", "86400s"], "non_retryable_codes": ["A,B", " C"]}`},
		{`"name": "codes", "retry": {"non_retryable_codes": ["ACK_TIMEOUT", "DRY"]}, "max_lateness": "31622400s"`},
		{`"name": "window", "timezone": "Europe/Berlin", "valid_from": "2027-10-31T01:30:00.5Z", "valid_to": "9999-12-31T23:59:59Z"`},
		{`"name": "ancient", "timezone": "Europe/Istanbul", "valid_from": "1800-01-01T00:00:00Z"`},
		{`"name": "interval", "schedule_type": "SCHEDULE_TYPE_INTERVAL", "schedule_expr": "PT7H", "valid_from": "2027-01-01T00:00:07Z"`},
		{`"name": "fraction", "schedule_expr": "2027-03-12T21:15:00.25+03:00"`, once},
		{`"name": "local", "schedule_expr": "2027-03-12 21:15", "timezone": "Europe/Istanbul"`, once},
		{`"name": "fired", "device_id": "well", "schedule_expr": "2027-03-01 06:00"`, once},
		{`"name": "lapsed", "enabled": false, "valid_to": "2027-03-01T06:00:00Z"`},
		{`"name": "zero", "command_type": "SET_REGISTER", "command_payload": {"register": 40001, "value": 0}`},
	} {
		f.create(fields...)
	}

	f.send(stop)
	f.advance(2 * time.Minute)

	jobs := f.jobs()
	count := int32(len(jobs))

	for _, separator := range []apiv1.Separator{apiv1.Separator_SEPARATOR_COMMA, apiv1.Separator_SEPARATOR_SEMICOLON} {
		file := sheet(f.exportJobs(`"separator": "` + separator.String() + `"`))

		f.imports(file, 0, 0, count)
		requireSameJobs(t, jobs, f.jobs())

		empty := &fixture{Server: dakiktest.Start(t), t: t}
		empty.Clock.Advance(2 * time.Minute)
		empty.imports(file, count, 0, 0)

		copies := empty.jobs()
		for i, made := range copies {
			made.CreatedAt, made.UpdatedAt, made.LastRunAt = jobs[i].GetCreatedAt(), jobs[i].GetUpdatedAt(), jobs[i].GetLastRunAt()
		}

		requireSameJobs(t, jobs, copies)
	}

	exported := records(t, f.exportJobs(""))
	require.Equal(t, `'=HYPERLINK("x")`, exported[1]["name"])
	require.Equal(t, "'0040000001108170", exported[1]["device_id"])
	require.Equal(t, "empty=, farm=north", exported[3]["labels"])
	require.Equal(t, "1m, 5m, 15m", exported[3]["retry_delays"])
	require.Equal(t, "false", exported[3]["finished"])
}

func TestExportsTakeTheListsFilters(t *testing.T) {
	f := newFixture(t)
	f.create(`"name": "=north", "labels": {"a": "b"}, "retry": {}`)
	f.create(`"name": "south", "device_id": "well", "enabled": false, "schedule_type": "SCHEDULE_TYPE_INTERVAL", "schedule_expr": "1h"`, stop)

	for filter, want := range map[string]string{
		`"device_id": "well"`: "south", `"labels": {"a": "b"}`: "'=north", `"command_type": "PUMP_STOP"`: "south",
		`"schedule_type": "SCHEDULE_TYPE_CRON"`: "'=north", `"state": "JOB_STATE_DISABLED"`: "south", `"name": "NOR"`: "'=north",
	} {
		exported := records(t, f.exportJobs(filter))
		require.Len(t, exported, 1, filter)
		require.Equal(t, want, exported[0]["name"])
	}

	f.report(f.one(time.Minute), &automationv1.CommandError{Code: "DRY", Message: "@SUM(1)"})
	f.send(`"device_id": "well", "retry": {}`, stop)
	f.one(0)
	f.none(time.Minute)
	f.send(stop)

	for filter, want := range map[string][]string{
		``: {"3", "2", "1"}, `"limit": 2`: {"3", "2"}, `"job_id": 1`: {"1"}, `"device_id": "well"`: {"2"},
		`"status": "RUN_STATUS_QUEUED"`: {"3"}, `"faults_only": true`: {"2", "1"}, `"outcome_unknown_only": true`: {"2"},
	} {
		file, err := f.exportRuns(filter)
		require.NoError(t, err)
		require.Equal(t, want, list.Map(records(t, file), func(run map[string]string) string { return run["id"] }), filter)
	}

	file, err := f.exportRuns(`"job_id": 1, "timezone": "Europe/Istanbul"`)
	require.NoError(t, err)
	require.Subset(t, records(t, file)[0], map[string]string{
		"job_name": "'=north", "command_payload": `{"duration_sec":120}`, "scheduled_at": "2027-03-01T09:00:00+03:00",
		"origin": "scheduled", "status": "failed", "outcome_unknown": "false", "error_code": "DRY", "error_message": "'@SUM(1)",
		"attempts": "1", "next_attempt_at": "", "idempotency_key": "1:2027-03-01T06:00:00Z",
	})

	_, err = f.exportRuns(`"timezone": "Mars"`)
	requireAPIError(t, err, connect.CodeInvalidArgument, "timezone")
}

func TestExportsGoOnPastAPage(t *testing.T) {
	const jobs = 1100

	f := newFixture(t)
	f.imports(fleet(jobs, jobs, "priority", "1"), jobs, 0, 0)
	f.advance(time.Minute)

	require.Len(t, records(t, f.exportJobs("")), jobs)

	for filter, want := range map[string]int{``: jobs, `"limit": 1001`: 1001} {
		file, err := f.exportRuns(filter)
		require.NoError(t, err)
		require.Len(t, records(t, file), want)
	}
}
