package workflow_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/list"
)

func TestTransitionsArePagedNewestFirst(t *testing.T) {
	p := newPlant(t, threeSteps)
	request := &workflowv1.ListTransitionsRequest{ExecutionId: p.start(`{}`), PageSize: 2, NewestFirst: true}

	p.do("a", "b", "c")

	for _, wanted := range [][]string{{"c", "b"}, {"a"}} {
		listed, err := p.Workflow.ListTransitions(t.Context(), request)
		require.NoError(t, err)
		require.Equal(t, wanted, list.Map(listed.GetTransitions(), (*workflowv1.Transition).GetStep))

		request.PageToken = listed.GetNextPageToken()
	}

	require.Empty(t, request.GetPageToken())
}

func TestAnOutcomeIsUnknownFromATimeoutUntilTheUndo(t *testing.T) {
	p := newPlant(t, `
steps:
  - {name: a, task: {handler: do}}
  - {name: b, task: {handler: do}, retry: {}, compensate: {task: {handler: undo}}}
`)
	id := p.start(`{}`)
	unknown := func() []bool { return list.Map(p.execution(id).GetSteps(), (*workflowv1.StepState).GetOutcomeUnknown) }

	p.do("a")
	p.take("b")
	require.Equal(t, []bool{false, false}, unknown())

	p.advance(time.Minute)
	require.Equal(t, []bool{false, true}, unknown())

	p.do("undo b")
	require.Equal(t, []bool{false, false}, unknown())
}

func TestAWaitThatTimesOutLeavesNoDoubt(t *testing.T) {
	p := newPlant(t, `steps: [{name: a, wait: {signal: go}, timeout: 1m}]`)
	id := p.start(`{}`)

	p.advance(time.Minute)
	require.Equal(t, "a TIMEOUT", p.history(id))
	require.False(t, p.execution(id).GetSteps()[0].GetOutcomeUnknown())
}
