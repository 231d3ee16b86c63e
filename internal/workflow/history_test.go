package workflow_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/list"
)

func TestTransitionsArePagedNewestFirst(t *testing.T) {
	f := newFixture(t, threeSteps)
	request := &workflowv1.ListTransitionsRequest{ExecutionId: f.start(`{}`), PageSize: 2, NewestFirst: true}

	f.complete("a", "b", "c")

	for _, wanted := range [][]string{{"c", "b"}, {"a"}} {
		listed, err := f.Workflow.ListTransitions(t.Context(), request)
		require.NoError(t, err)
		require.Equal(t, wanted, list.Map(listed.GetTransitions(), (*workflowv1.Transition).GetStep))

		request.PageToken = listed.GetNextPageToken()
	}

	require.Empty(t, request.GetPageToken())
}

func TestAnOutcomeIsUnknownFromATimeoutUntilTheUndo(t *testing.T) {
	f := newFixture(t, `
steps:
  - {name: a, task: {handler: do}}
  - {name: b, task: {handler: do}, retry: {}, compensate: {task: {handler: undo}}}
`)
	id := f.start(`{}`)
	unknown := func() []bool { return list.Map(f.execution(id).GetSteps(), (*workflowv1.StepState).GetOutcomeUnknown) }

	f.complete("a")
	f.lease("b")
	require.Equal(t, []bool{false, false}, unknown())

	f.advance(time.Minute)
	require.Equal(t, []bool{false, true}, unknown())

	f.complete("undo b")
	require.Equal(t, []bool{false, false}, unknown())
}

func TestAWaitThatTimesOutHasAKnownOutcome(t *testing.T) {
	f := newFixture(t, `steps: [{name: a, wait: {signal: go}, timeout: 1m}]`)
	id := f.start(`{}`)

	f.advance(time.Minute)
	require.Equal(t, "a TIMEOUT", f.history(id))
	require.False(t, f.execution(id).GetSteps()[0].GetOutcomeUnknown())
}
