package server_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/types/known/durationpb"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/gen/dakik/workflow/v1/workflowv1connect"
	"github.com/dakik-dev/dakik/internal/app"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/dakiktest"
	"github.com/dakik-dev/dakik/internal/mail/smtp"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

// awaitLockWaiters returns how many connections wait for a lock, once their number has stopped growing.
func awaitLockWaiters(ctx context.Context, t *testing.T, databaseURL string) (waiting int) {
	t.Helper()

	watcher, steady := postgrestest.Connect(t, databaseURL), 0

	require.Eventually(t, func() bool {
		before := waiting

		err := watcher.QueryRow(ctx, `SELECT count(*) FROM pg_stat_activity
			WHERE datname = current_database() AND wait_event_type = 'Lock'`).Scan(&waiting)
		if steady++; err != nil || waiting == 0 || waiting != before {
			steady = 0
		}

		return steady == 10
	}, time.Minute, 10*time.Millisecond)

	return waiting
}

func TestCallsThatQueueForALockLeaveConnectionsForGatewaysAndWorkers(t *testing.T) {
	t.Parallel()

	const (
		catalog  = "SELECT pg_advisory_xact_lock(hashtextextended('command types', 0))"
		shards   = "SELECT pg_advisory_xact_lock('automation_job_runs'::regclass::int, generate_series(0, 3))"
		signIns  = "LOCK sign_ins, sign_in_links"
		commands = `{"deviceId": "valve", "commandType": "RESTART"}`
		stops    = `{"deviceId": "well", "commandType": "PUMP_STOP"}`
		job      = `{"deviceId": "valve", "commandType": "RESTART", "scheduleType": "SCHEDULE_TYPE_INTERVAL", "scheduleExpr": "1h"}`
	)

	shardOf := func(device string) string {
		require.NotEqual(t, store.ShardOf("pump"), store.ShardOf(device), "the pump's result needs its shard")

		return fmt.Sprintf("SELECT pg_advisory_xact_lock('automation_job_runs'::regclass::int, %d)", store.ShardOf(device))
	}

	for _, test := range []struct {
		lock, method, body string
		stopsResults       bool
	}{
		{lock: shardOf("valve"), method: "automation.v1.AutomationService/SendCommand", body: commands},
		{lock: shardOf("well"), method: "automation.v1.AutomationService/SendCommand", body: stops},
		{lock: catalog, method: "automation.v1.AutomationService/CreateJob", body: `{"job": ` + job + `}`},
		{lock: shards, method: "automation.v1.GatewayService/ReportResults", body: `{"results": [{"runId": 1, "attempt": 1}]}`, stopsResults: true},
		{lock: catalog, method: "workflow.v1.WorkflowService/ApplyWorkflow", body: `{"workflow": {"name": "w", "steps": [{"name": "s", "command": ` + commands + `}]}}`},
		{lock: "LOCK notification_roster", method: "notification.v1.NotificationService/DeleteRoster", body: "{}"},
		{lock: signIns, method: "admin.v1.SignInService/GetSignIn", body: "{}"},
		{lock: signIns, method: "admin.v1.SignInService/SignOut", body: "{}"},
		{lock: signIns, method: "admin.v1.SignInService/SignInWithLink", body: `{"token": "wrong"}`},
		{lock: "LOCK notification_approvers", method: "admin.v1.SignInService/RequestSignInLink", body: `{"email": "a@example.org"}`},
	} {
		t.Run(test.method, func(t *testing.T) {
			server := dakiktest.Start(t, func(config *app.Config) { config.Mail.Mailer = &smtp.Mailer{} })
			run := server.StopPump("pump")
			server.Dispatch()

			ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
			defer cancel()

			installation, err := server.Replica.Authenticator.InstallationID(ctx)
			require.NoError(t, err)

			holder := postgrestest.Connect(t, server.DatabaseURL)
			_, err = holder.Exec(ctx, "BEGIN; "+test.lock)
			require.NoError(t, err)

			var callers sync.WaitGroup

			for range 40 {
				request, err := http.NewRequestWithContext(ctx, http.MethodPost, server.URL+"/dakik."+test.method, strings.NewReader(test.body))
				require.NoError(t, err)
				request.Header.Set("Content-Type", "application/json")
				request.Header.Set("Cookie", fmt.Sprintf("__Host-dakik_%s_sign_in=wrong", installation))

				if !strings.Contains(test.method, "SignInService") {
					request.Header.Set("Authorization", "Bearer "+server.AdminKey)
				}

				callers.Go(func() {
					if response, err := server.HTTP.Do(request); err == nil {
						_ = response.Body.Close()
					}
				})
			}

			require.LessOrEqual(t, awaitLockWaiters(ctx, t, server.DatabaseURL), 5)

			_, err = server.Worker.PollTasks(ctx, &workflowv1.PollTasksRequest{Handlers: []string{"idle"}, Wait: durationpb.New(0)})
			require.NoError(t, err)

			_, err = server.Admin.GetStatus(ctx, &adminv1.GetStatusRequest{})
			require.NoError(t, err)

			if !test.stopsResults {
				_, err = server.Gateway.ReportResults(ctx, &automationv1.ReportResultsRequest{
					Results: []*automationv1.Result{{RunId: run.GetId(), Attempt: 1}},
				})
				require.NoError(t, err)
			}

			require.NoError(t, holder.Close(ctx))
			callers.Wait()
			require.NoError(t, ctx.Err(), "the callers are served once the lock is free")
		})
	}
}

func TestAnEmergencyStopIsDeliveredDuringManySlowReads(t *testing.T) {
	t.Parallel()

	server := dakiktest.Start(t)

	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()

	_, err := server.Device.CreateDevice(ctx, &automationv1.CreateDeviceRequest{Device: &automationv1.Device{Id: "pump"}})
	require.NoError(t, err)

	// Behind this lock a read takes as long as one that sums up a large history.
	holder := postgrestest.Connect(t, server.DatabaseURL)
	_, err = holder.Exec(ctx, "BEGIN; LOCK workflows")
	require.NoError(t, err)

	var readers errgroup.Group

	for range 40 {
		readers.Go(func() error {
			_, err := server.Workflow.ListWorkflows(ctx, &workflowv1.ListWorkflowsRequest{})

			return err
		})
	}

	awaitLockWaiters(ctx, t, server.DatabaseURL)

	_, err = server.Automation.CreateHold(ctx, &automationv1.CreateHoldRequest{
		Hold: &automationv1.Hold{Reason: "flood", DeviceIds: []string{"pump"}, CommandType: "PUMP_STOP"},
	})
	require.NoError(t, err)
	server.Dispatch()

	stream, err := server.Gateway.ReceiveCommands(ctx, &automationv1.ReceiveCommandsRequest{})
	require.NoError(t, err)

	for _, commands := range []int{0, 1} {
		message, err := stream.Receive()
		require.NoError(t, err)
		require.Len(t, message.GetCommands(), commands)
	}

	require.NoError(t, holder.Close(ctx))
	require.NoError(t, readers.Wait())
}

func TestReadersThatStallKeepNoSlot(t *testing.T) {
	t.Parallel()

	server := dakiktest.Start(t)
	handler := server.Replica.Handler(t.Context())

	var readers sync.WaitGroup
	defer readers.Wait()

	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()

	stalled := make(chan struct{})
	stall := func() {
		select {
		case stalled <- struct{}{}:
			<-ctx.Done()
		case <-ctx.Done():
		}
	}

	// Half stall as they ask, and half as they are answered.
	for i := range 40 {
		body := []io.Reader{stalledClient{stall: stall}, strings.NewReader("{}")}[i%2]

		request := httptest.NewRequestWithContext(ctx, http.MethodPost, workflowv1connect.WorkflowServiceListWorkflowsProcedure, body)
		request.Header.Set("Content-Type", "application/json")
		request.Header.Set("Authorization", "Bearer "+server.AdminKey)

		readers.Go(func() { handler.ServeHTTP(stalledClient{httptest.NewRecorder(), stall}, request) })

		select {
		case <-stalled:
		case <-ctx.Done():
			require.Fail(t, "a reader got no slot")
		}
	}
}

type stalledClient struct {
	http.ResponseWriter

	stall func()
}

func (s stalledClient) Read([]byte) (int, error) {
	s.stall()

	return 0, io.ErrUnexpectedEOF
}

func (s stalledClient) Write([]byte) (int, error) {
	s.stall()

	return 0, io.ErrClosedPipe
}
