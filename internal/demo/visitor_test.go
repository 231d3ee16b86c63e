package demo_test

import (
	"context"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connecthttp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dakik-dev/dakik/client"
	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	"github.com/dakik-dev/dakik/gen/dakik/admin/v1/adminv1connect"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/dakiktest"
	"github.com/dakik-dev/dakik/internal/demo"
)

// visitor has signed in to a demo whose sign-in timeout passed at once.
type visitor struct {
	*client.Client

	t *testing.T
}

// visit runs the demo beside act, until each text in last has been printed, and returns the output.
func visit(t *testing.T, act func(visitor), last ...string) *transcript {
	t.Helper()

	ctx, stop := context.WithTimeout(t.Context(), 3*time.Minute)
	printed, allPrinted := context.WithCancel(ctx)

	out := &transcript{last: last, stop: allPrinted}
	config := prepare(t, dakiktest.StartLive, out)
	config.SignInTimeout = time.Millisecond

	signIn := adminv1connect.NewSignInServiceClient(connect.NewClient(connecthttp.NewTransport(http.DefaultClient, config.URL)))
	_, err := signIn.SignInWithKey(ctx, &adminv1.SignInWithKeyRequest{ApiKey: config.AdminKey})
	require.NoError(t, err)

	admin, err := client.Dial(client.Config{URL: config.URL, APIKey: config.AdminKey})
	require.NoError(t, err)

	var runCtx sync.WaitGroup

	defer runCtx.Wait()
	defer stop()

	runCtx.Go(func() {
		defer allPrinted()

		assert.NoError(t, demo.Run(ctx, config))
	})

	act(visitor{admin, t})
	<-printed.Done()

	return out
}

func (v visitor) await(what string, found func() bool) {
	v.t.Helper()
	require.Eventually(v.t, found, time.Minute, 100*time.Millisecond, what)
}

// feeding waits for an execution of the sample workflow that is as wanted.
func (v visitor) feeding(what string, wanted func(*workflowv1.Execution) bool) (id int64) {
	v.t.Helper()

	v.await(what, func() bool {
		listed, _ := v.Workflow.ListExecutions(v.t.Context(), &workflowv1.ListExecutionsRequest{Workflow: "feeding"})

		i := slices.IndexFunc(listed.GetExecutions(), wanted)
		if i >= 0 {
			id = listed.GetExecutions()[i].GetId()
		}

		return i >= 0
	})

	return id
}

func (v visitor) awaitSuccess(id int64) {
	v.t.Helper()

	v.feeding("its success", func(execution *workflowv1.Execution) bool {
		return execution.GetId() == id && execution.GetStatus() == workflowv1.ExecutionStatus_EXECUTION_STATUS_SUCCEEDED
	})
}

func TestAVisitorFindsThingsToDo(t *testing.T) {
	t.Parallel()

	out := visit(t, func(v visitor) {
		for _, status := range []workflowv1.ExecutionStatus{
			workflowv1.ExecutionStatus_EXECUTION_STATUS_FAILED, workflowv1.ExecutionStatus_EXECUTION_STATUS_HELD,
		} {
			id := v.feeding(status.String(), func(execution *workflowv1.Execution) bool { return execution.GetStatus() == status })

			_, err := v.Workflow.RedriveExecution(t.Context(), &workflowv1.RedriveExecutionRequest{Id: id})
			require.NoError(t, err)
			v.awaitSuccess(id)
		}

		id := v.feeding("a wait", func(execution *workflowv1.Execution) bool {
			return execution.GetAwaiting() == workflowv1.Awaited_AWAITED_SIGNAL
		})

		_, err := v.Workflow.SignalExecution(t.Context(), &workflowv1.SignalExecutionRequest{Id: id, Signal: "approval"})
		require.NoError(t, err)
		v.awaitSuccess(id)

		for _, reason := range []automationv1.WaitReason{
			automationv1.WaitReason_WAIT_REASON_DEVICE_BUSY, automationv1.WaitReason_WAIT_REASON_RETRY_DELAY,
		} {
			v.await(reason.String(), func() bool {
				queued, _ := v.Automation.ListRuns(t.Context(), &automationv1.ListRunsRequest{Status: automationv1.RunStatus_RUN_STATUS_QUEUED})

				return slices.ContainsFunc(queued.GetRuns(), func(run *automationv1.Run) bool { return run.GetWaitReason() == reason })
			})
		}
	}, "stays", "for the visitor to approve")

	require.Equal(t, []string{"stays"}, out.verbs("demo"))
	require.Contains(t, out.verbs("daily-mail"), "waits")
	require.NotContains(t, out.verbs("daily-mail"), "approved")
}

func TestAVisitorSeesTheWellsPlanAndUsage(t *testing.T) {
	t.Parallel()

	visit(t, func(v visitor) {
		well := map[string]string{"well": "deep"}

		v.await("litres", func() bool {
			usage, _ := v.Automation.GetUsage(t.Context(), &automationv1.GetUsageRequest{Labels: well, From: timestamppb.New(time.Now().Add(-time.Hour))})

			return len(usage.GetTotals()) == 1 && usage.GetTotals()[0].GetOutputs()["litres"] > 0
		})

		v.await("a watering of tomorrow that waits for the well", func() bool {
			forecast, _ := v.Automation.Forecast(t.Context(), &automationv1.ForecastRequest{})

			return !forecast.GetTruncated() && slices.ContainsFunc(forecast.GetRuns(), func(run *automationv1.ForecastRun) bool {
				return run.GetLimitName() == "Wells" && time.Until(run.GetScheduledAt().AsTime()) > 24*time.Hour
			})
		})
	}, "stays")
}

func TestAVisitorCannotBreakTheScript(t *testing.T) {
	t.Parallel()

	out := visit(t, func(v visitor) {
		_, err := v.Automation.CreateHold(t.Context(), &automationv1.CreateHoldRequest{Hold: &automationv1.Hold{All: true, Reason: "emergency"}})
		require.NoError(t, err)

		v.await("the mail, to approve", func() bool {
			today, _ := v.Notification.GetRun(t.Context(), &notificationv1.GetRunRequest{})
			_, err := v.Notification.ApproveRun(t.Context(), &notificationv1.ApproveRunRequest{Date: today.GetRun().GetDate()})

			return err == nil
		})

		keys, err := v.Admin.ListApiKeys(t.Context(), &adminv1.ListApiKeysRequest{})
		require.NoError(t, err)

		workflowScenario := slices.IndexFunc(keys.GetApiKeys(), func(key *adminv1.ApiKey) bool { return key.GetName() == "demo foreman" })
		_, err = v.Admin.RevokeApiKey(t.Context(), &adminv1.RevokeApiKeyRequest{Id: keys.GetApiKeys()[workflowScenario].GetId()})
		require.NoError(t, err)
	}, "released", "finished", "foreman     stops")

	require.Equal(t, []string{"stops"}, out.verbs("foreman"))
	require.Subset(t, out.verbs("north-pump"), []string{"held", "released"})
	require.Subset(t, out.verbs("daily-mail"), []string{"decided", "finished"})
}
