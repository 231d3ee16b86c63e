package app_test

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"buf.build/go/protoyaml"
	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/app"
	"github.com/dakik-dev/dakik/internal/dakiktest"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

const day = 24 * time.Hour

// farm does the same work every day, through the API.
type farm struct {
	*dakiktest.Server

	t *testing.T
}

// call sends a request that is written in YAML.
func call[Request, Response any](
	t *testing.T, method func(context.Context, *Request) (Response, error), format string, values ...any,
) Response {
	t.Helper()

	request := new(Request)
	require.NoError(t, protoyaml.Unmarshal(fmt.Appendf(nil, format, values...), any(request).(proto.Message)))

	response, err := method(t.Context(), request)
	require.NoError(t, err)

	return response
}

const (
	twiceADay = `schedule_type: SCHEDULE_TYPE_CRON, schedule_expr: "0 6,18 * * *"`
	startPump = `command_type: PUMP_START, command_payload: {duration_sec: 60}`
)

func (f farm) setUp() {
	t := f.t

	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(receiver.Close)

	call(t, f.Admin.CreateSubscription, `subscription: {name: chat, webhook: {url: %q}}`, receiver.URL)
	call(t, f.Automation.CreateLimit, `limit: {name: well, group_by: well, command_type: PUMP_START, max_active: 1}`)

	for _, id := range []string{"pump-1", "pump-2", "dry", "mute"} {
		call(t, f.Device.CreateDevice, `device: {id: %s, labels: {well: %q}}`, id, id[:3])
		call(t, f.Automation.CreateJob, `job: {device_id: %s, %s, %s, ack_timeout: 60s, retry: {delays: [60s]}}`, id, twiceADay, startPump)
	}

	call(t, f.Workflow.ApplyWorkflow, `workflow: {name: bill, steps: [{name: charge, task: {handler: erp}}]}`)
	call(t, f.Workflow.ApplyWorkflow, `workflow: {name: round, schedules: [{%s}], steps: [
		{name: restart, command: {device_id: meter, command_type: RESTART}},
		{name: rest, sleep: 60s},
		{name: bills, for_each: {workflow: bill, items: "[1, 2]"}}]}`, twiceADay)
}

// workHalfADay begins a minute before the jobs are due.
func (f farm) workHalfADay() {
	t, began := f.t, f.Clock.Now()
	id := began.Format("id-0102-15")

	// The gateway is a new one each time.
	gateway, err := f.Gateway.ReceiveCommands(t.Context(), &automationv1.ReceiveCommandsRequest{DeviceIds: []string{id}})
	require.NoError(t, err)

	_, err = gateway.Receive()
	require.NoError(t, err)

	call(t, f.Automation.SendCommand, `{request_id: %s, device_id: valve, %s}`, id, startPump)
	call(t, f.Automation.CreateAdjustment, `{request_id: %s, adjustment: {name: heat, device_ids: [pump-1], percent: 110, until: %q}}`,
		id, began.Add(time.Hour).Format(time.RFC3339))
	call(t, f.Workflow.StartExecution, `{request_id: %s, workflow: bill, input: {fail: true}}`, id)

	job := call(t, f.Automation.CreateJob, `{request_id: %s, job: {device_id: spare, %s, %s}}`, id, twiceADay, startPump).GetJob()

	f.passMinutes(2)

	call(t, f.Automation.TriggerJob, `{request_id: %s, id: %d}`, id, job.GetId())
	call(t, f.Automation.CreateHold, `{request_id: %s, duration: 120s, hold: {reason: rain, device_ids: [spare], command_type: PUMP_STOP}}`, id)
	call(t, f.Workflow.CreateBulkOperation,
		`{request_id: %s, action: BULK_ACTION_REDRIVE, filter: {workflow: bill, status: EXECUTION_STATUS_FAILED, started_from: %q}}`,
		id, began.Add(-time.Second).Format(time.RFC3339))

	f.passMinutes(4)

	call(t, f.Automation.DeleteJob, `id: %d`, job.GetId())
	require.NoError(t, gateway.Close())

	for _, open := range f.OpenAlerts(adminv1.AlertKind_ALERT_KIND_UNSPECIFIED) {
		if open.GetNeedsAcknowledgement() {
			f.Acknowledge(open)
		}
	}

	f.DeliverAfter(time.Minute)
	require.NoError(t, f.Replica.Automation.FlushRollups(t.Context()))
	f.Clock.Advance(day/2 - f.Clock.Since(began))
}

// passMinutes plays the leader, the devices and the worker.
func (f farm) passMinutes(count int) {
	t, flows := f.t, f.Replica.Workflow

	for range count {
		f.Clock.Advance(time.Minute)

		for _, pass := range []func(context.Context) (time.Time, error){
			flows.StartScheduled, flows.FireTimers, flows.RunBulkOperations, flows.ProcessWakeups, flows.ProcessCommands,
		} {
			_, err := pass(t.Context())
			require.NoError(t, err)
		}

		f.Dispatch()

		for _, command := range call(t, f.Gateway.PollCommands, `wait: 0s`).GetCommands() {
			if command.GetDeviceId() != "mute" {
				call(t, f.Gateway.ReportResults, `results: [{run_id: %d, attempt: %d, %s}]`,
					command.GetRunId(), command.GetAttempt(), errorIf(command.GetDeviceId() == "dry"))
			}
		}

		for _, task := range call(t, f.Worker.PollTasks, `{handlers: [erp], max_tasks: 10, wait: 0s}`).GetTasks() {
			result := &workflowv1.TaskResult{Token: task.GetToken()}
			if task.GetInput().GetFields()["fail"] != nil {
				result.Error = &workflowv1.TaskError{Code: "REFUSED", Permanent: true}
			}

			_, err := f.Worker.ReportTasks(t.Context(), &workflowv1.ReportTasksRequest{Results: []*workflowv1.TaskResult{result}})
			require.NoError(t, err)
		}

		require.NoError(t, f.Replica.Alerts.Refresh(t.Context()))
	}
}

func errorIf(failed bool) string {
	if failed {
		return "error: {code: DRY}"
	}

	return "output: {litres: 10}"
}

// size is that of one table's live rows. Files would also show the free space, which depends on the vacuum's timing.
type size struct{ rows, bytes int64 }

func sizesOfTables(t *testing.T, conn *pgx.Conn) map[string]*size {
	t.Helper()

	var tables []string

	batch := &pgx.Batch{}
	postgres.CollectColumn(batch.Queue("SELECT tablename::text FROM pg_tables WHERE schemaname = current_schema()"), &tables)
	require.NoError(t, conn.SendBatch(t.Context(), batch).Close())

	sizes, batch := map[string]*size{}, &pgx.Batch{}

	for _, table := range tables {
		sizes[table] = &size{}
		postgres.CollectRow(batch.Queue("SELECT count(*), coalesce(sum(pg_column_size(whole.*)), 0) FROM "+table+" whole"), &sizes[table].rows, &sizes[table].bytes)
	}

	require.NoError(t, conn.SendBatch(t.Context(), batch).Close())

	return sizes
}

func TestAWeekOfSteadyWorkLevelsOff(t *testing.T) {
	t.Parallel()

	f := farm{t: t, Server: dakiktest.Start(t, func(config *app.Config) {
		config.Retention = app.Retention{Runs: day, Usage: day, Events: day, Executions: day}
		config.AlertLogger = slog.New(slog.DiscardHandler)
	})}
	f.setUp()

	conn := postgrestest.Connect(t, f.DatabaseURL)

	var days []map[string]*size

	for range 7 {
		f.workHalfADay()
		f.workHalfADay()
		require.NoError(t, f.Replica.Purge(t.Context()))

		// The server learns that a stream has closed a moment after the gateway does.
		await(t, conn, "SELECT NOT EXISTS (SELECT FROM automation_gateway_streams WHERE gateway NOT LIKE 'poll:%')")

		days = append(days, sizesOfTables(t, conn))
	}

	third, last := days[2], days[6]

	for _, table := range []string{
		"automation_job_runs", "automation_usage", "automation_holds", "automation_limit_starts", "automation_tallies", "requests", "events",
		"workflow_transitions", "workflow_bulk_operations", "alert_items",
	} {
		require.NotZero(t, last[table].rows, "the work must reach %s", table)
	}

	require.Greater(t, last["audit_entries"].rows, 2*third["audit_entries"].rows)
	delete(last, "audit_entries")

	for table, now := range last {
		assert.LessOrEqual(t, now.rows, third[table].rows, "the rows of %s", table)
		// Ids and positions get more digits.
		assert.LessOrEqual(t, now.bytes, third[table].bytes*21/20, "the bytes of %s", table)
	}
}
