package workflow_test

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dakik-dev/dakik/client"
	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

func TestAStartIsSafeToRepeatAndCanBeFound(t *testing.T) {
	f := newFixture(t, threeSteps)
	request := &workflowv1.StartExecutionRequest{Workflow: "flow", Input: object(t, `{"secret": 1}`), RequestId: "once", ValidateOnly: true}

	for _, wanted := range []int64{0, 1, 1} {
		started, err := f.Workflow.StartExecution(t.Context(), request)
		require.NoError(t, err)
		require.Equal(t, wanted, started.GetExecution().GetId())

		request.ValidateOnly = false
	}

	request.Input = nil
	_, err := f.Workflow.StartExecution(t.Context(), request)
	requireAPIError(t, err, connect.CodeAlreadyExists, "REQUEST_ID_REUSED", "once")

	_, err = f.Workflow.StartExecution(t.Context(), &workflowv1.StartExecutionRequest{Workflow: "other"})
	requireAPIError(t, err, connect.CodeNotFound, "NOT_FOUND", "other")

	audited, err := f.Admin.ListAuditEntries(t.Context(), &adminv1.ListAuditEntriesRequest{Resource: "executions/1"})
	require.NoError(t, err)
	require.Len(t, audited.GetEntries(), 1)
	require.NotContains(t, audited.String(), "secret")

	f.complete("a")
	f.advance(time.Hour)
	f.start(`{}`)

	now := timestamppb.New(f.Clock.Now())

	for wanted, filters := range map[int64][]*workflowv1.ListExecutionsRequest{
		1: {{Step: "b"}, {StartedBefore: now}},
		2: {{Step: "a", Workflow: "flow"}, {StartedFrom: now}, {PageSize: 1}},
	} {
		for _, filter := range filters {
			require.Len(t, f.list(filter), 1, filter)
			require.Equal(t, wanted, f.list(filter)[0].GetId(), filter)
		}
	}
}

func TestStartsThatComeTogetherKeepTheirOwnInputsCallersAndErrors(t *testing.T) {
	f := newFixture(t, threeSteps)
	callers := []*client.Client{f.Client, f.Dial(f.NewKey("night", apiv1.Role_ROLE_OPERATOR).GetSecret())}

	var together sync.WaitGroup

	for n := range 90 {
		request := &workflowv1.StartExecutionRequest{Workflow: []string{"flow", "flow", "other"}[n%3], Input: object(t, fmt.Sprintf(`{"n": %d}`, n))}

		together.Go(func() {
			started, err := callers[n%2].Workflow.StartExecution(t.Context(), request)
			if request.GetWorkflow() == "other" {
				assert.Equal(t, connect.CodeNotFound, connect.CodeOf(err))

				return
			}

			stored, err := f.Workflow.GetExecution(t.Context(), &workflowv1.GetExecutionRequest{Id: started.GetExecution().GetId()})
			assert.Equal(t, request.GetInput().AsMap(), stored.GetExecution().GetInput().AsMap(), err)
		})
	}

	together.Wait()

	audited, err := f.Admin.ListAuditEntries(t.Context(), &adminv1.ListAuditEntriesRequest{Actor: "night"})
	require.NoError(t, err)
	require.Len(t, audited.GetEntries(), 30)
	require.EqualValues(t, 60, f.stats(nil).GetExecutions())
}

func TestRepeatsThatComeTogetherOnTwoReplicasStartOneExecution(t *testing.T) {
	f := newFixture(t, threeSteps)
	replicas := []*client.Client{f.Client, f.StartReplica().Client}

	const requestIDs = 15

	var together sync.WaitGroup

	answers := make([]int64, 8*requestIDs)

	for n := range answers {
		request := &workflowv1.StartExecutionRequest{Workflow: "flow", RequestId: fmt.Sprint(n % requestIDs), Input: object(t, fmt.Sprintf(`{"n": %d}`, n%requestIDs))}

		together.Go(func() {
			started, err := replicas[n%2].Workflow.StartExecution(t.Context(), request)
			assert.Equal(t, request.GetInput().AsMap(), started.GetExecution().GetInput().AsMap(), err)

			answers[n] = started.GetExecution().GetId()
		})

		together.Go(func() {
			dry, err := replicas[n%2].Workflow.StartExecution(t.Context(), &workflowv1.StartExecutionRequest{Workflow: "flow", ValidateOnly: true})
			assert.Equal(t, []any{int64(0), "a"}, []any{dry.GetExecution().GetId(), dry.GetExecution().GetStep()}, err)
		})
	}

	together.Wait()

	for n, id := range answers {
		require.Equal(t, answers[n%requestIDs], id)
	}

	audited, err := f.Admin.ListAuditEntries(t.Context(), &adminv1.ListAuditEntriesRequest{Action: "StartExecution"})
	require.NoError(t, err)
	require.Len(t, audited.GetEntries(), requestIDs)
	require.EqualValues(t, requestIDs, f.stats(nil).GetExecutions())
}

func TestAStartWhoseRequestIDIsLockedWaitsAlone(t *testing.T) {
	f := newFixture(t, threeSteps)
	started := make(chan error, 1)

	require.NoError(t, postgrestest.Open(t, f.DatabaseURL).Tx(t.Context(), func(otherReplica *postgres.Tx) error {
		require.NoError(t, otherReplica.Lock(t.Context(), "dakik.workflow.v1.StartExecutionRequest/flow/locked"))

		go func() {
			_, err := f.Workflow.StartExecution(t.Context(), &workflowv1.StartExecutionRequest{Workflow: "flow", RequestId: "locked"})
			started <- err
		}()

		// If the locked start waited inside its batch, these would wait behind it.
		for n := range 20 {
			_, err := f.Workflow.StartExecution(t.Context(), &workflowv1.StartExecutionRequest{Workflow: "flow", RequestId: fmt.Sprint(n)})
			require.NoError(t, err)
		}

		require.Empty(t, started)

		return nil
	}))

	require.NoError(t, <-started)
	require.EqualValues(t, 21, f.stats(nil).GetExecutions())
}
