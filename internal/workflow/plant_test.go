package workflow_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"buf.build/go/protoyaml"
	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/dakik-dev/dakik/client"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/dakiktest"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

func TestMain(m *testing.M) { postgrestest.Main(m) }

const day = 24 * time.Hour

// plant is a server with one workflow, "flow", whose workers and leader the test plays.
type plant struct {
	*dakiktest.Server

	t *testing.T
}

func newPlant(t *testing.T, definition string) *plant {
	t.Helper()
	t.Parallel()

	p := &plant{Server: dakiktest.Start(t), t: t}
	p.apply(definition)

	return p
}

// threeSteps can all be undone, and the last gets two attempts.
const threeSteps = `
steps:
  - {name: a, task: {handler: do}, compensate: {task: {handler: undo}, retry: {delays: [5s]}}}
  - {name: b, task: {handler: do}, compensate: {task: {handler: undo}, retry: {delays: [5s]}}}
  - {name: c, task: {handler: do}, compensate: {task: {handler: undo}}, retry: {delays: [2s]}}
`

func parse(t *testing.T, definition string) *workflowv1.Workflow {
	t.Helper()

	parsed := &workflowv1.Workflow{Name: "flow"}
	require.NoError(t, protoyaml.Unmarshal([]byte(definition), parsed))

	return parsed
}

func object(t *testing.T, text string) *structpb.Struct {
	t.Helper()

	parsed := &structpb.Struct{}
	require.NoError(t, parsed.UnmarshalJSON([]byte(text)))

	return parsed
}

func (p *plant) tryApply(definition string, validateOnly bool) (*workflowv1.ApplyWorkflowResponse, error) {
	p.t.Helper()

	return p.Workflow.ApplyWorkflow(p.t.Context(), &workflowv1.ApplyWorkflowRequest{Workflow: parse(p.t, definition), ValidateOnly: validateOnly})
}

func (p *plant) apply(definition string) *workflowv1.ApplyWorkflowResponse {
	p.t.Helper()

	applied, err := p.tryApply(definition, false)
	require.NoError(p.t, err)

	return applied
}

func (p *plant) start(input string) int64 {
	p.t.Helper()

	started, err := p.Workflow.StartExecution(p.t.Context(), &workflowv1.StartExecutionRequest{Workflow: "flow", Input: object(p.t, input)})
	require.NoError(p.t, err)

	return started.GetExecution().GetId()
}

// advance moves the clock, and does the leader's work for workflows until nothing more is due.
func (p *plant) advance(by time.Duration) {
	p.t.Helper()
	p.Clock.Advance(by)

	engine := p.Replica.Workflow

	for busy, passes := true, 0; busy; passes++ {
		require.Less(p.t, passes, 2000, "the leader makes no progress")

		busy = false

		for _, pass := range []func(context.Context) (time.Time, error){engine.TendCommands, engine.FireTimers, engine.StartScheduled, engine.TendCommands} {
			next, err := pass(p.t.Context())
			require.NoError(p.t, err)

			busy = busy || !next.IsZero() && !next.After(p.Clock.Now())
		}
	}
}

func (p *plant) poll() []*workflowv1.Task {
	p.t.Helper()

	polled, err := p.Worker.PollTasks(p.t.Context(),
		&workflowv1.PollTasksRequest{Handlers: []string{"do", "undo"}, MaxTasks: 1000, Wait: durationpb.New(0)})
	require.NoError(p.t, err)

	return polled.GetTasks()
}

// take polls for the one task that there must be, as in "b" or "undo a".
func (p *plant) take(wanted string) *workflowv1.Task {
	p.t.Helper()

	tasks := p.poll()
	require.Len(p.t, tasks, 1, wanted)
	require.Equal(p.t, wanted, undoPrefix(tasks[0].GetUndo())+tasks[0].GetStep())

	return tasks[0]
}

func undoPrefix(undo bool) string {
	return map[bool]string{true: "undo "}[undo]
}

func (p *plant) report(result *workflowv1.TaskResult) workflowv1.TaskResultEffect {
	p.t.Helper()

	reported, err := p.Worker.ReportTasks(p.t.Context(), &workflowv1.ReportTasksRequest{Results: []*workflowv1.TaskResult{result}})
	require.NoError(p.t, err)

	return reported.GetEffects()[0]
}

func (p *plant) succeed(task *workflowv1.Task, output string) workflowv1.TaskResultEffect {
	p.t.Helper()

	return p.report(&workflowv1.TaskResult{Token: task.GetToken(), Output: object(p.t, output)})
}

func (p *plant) fail(task *workflowv1.Task, code string) workflowv1.TaskResultEffect {
	p.t.Helper()

	return p.report(&workflowv1.TaskResult{Token: task.GetToken(), Error: &workflowv1.TaskError{Code: code, Permanent: code == "FATAL"}})
}

// do takes each task in turn and has it succeed, and returns their keys.
func (p *plant) do(tasks ...string) (keys []string) {
	p.t.Helper()

	for _, wanted := range tasks {
		task := p.take(wanted)
		keys = append(keys, task.GetIdempotencyKey())

		p.succeed(task, fmt.Sprintf(`{"from": %q}`, wanted))
	}

	return keys
}

func (p *plant) execution(id int64) *workflowv1.Execution {
	p.t.Helper()

	found, err := p.Workflow.GetExecution(p.t.Context(), &workflowv1.GetExecutionRequest{Id: id})
	require.NoError(p.t, err)

	return found.GetExecution()
}

func (p *plant) list(request *workflowv1.ListExecutionsRequest) []*workflowv1.Execution {
	p.t.Helper()

	listed, err := p.Workflow.ListExecutions(p.t.Context(), request)
	require.NoError(p.t, err)

	return listed.GetExecutions()
}

func (p *plant) requireStatus(id int64, wanted string) {
	p.t.Helper()
	require.Equal(p.t, "EXECUTION_STATUS_"+wanted, p.execution(id).GetStatus().String(), p.history(id))
}

func (p *plant) transitions(id int64) []*workflowv1.Transition {
	p.t.Helper()

	listed, err := p.Workflow.ListTransitions(p.t.Context(), &workflowv1.ListTransitionsRequest{ExecutionId: id, PageSize: 1000})
	require.NoError(p.t, err)

	return listed.GetTransitions()
}

// history spells out the transitions, as in "a, b TIMEOUT, undo a".
func (p *plant) history(id int64) string {
	p.t.Helper()

	var words []string
	for _, transition := range p.transitions(id) {
		words = append(words, strings.TrimSpace(undoPrefix(transition.GetUndo())+transition.GetStep()+" "+transition.GetError().GetCode()))
	}

	return strings.Join(words, ", ")
}

func (p *plant) trySignal(request *workflowv1.SignalExecutionRequest) error {
	_, err := p.Workflow.SignalExecution(p.t.Context(), request)

	return err
}

func (p *plant) tryCancel(id int64) error {
	_, err := p.Workflow.CancelExecution(p.t.Context(), &workflowv1.CancelExecutionRequest{Id: id})

	return err
}

func (p *plant) tryRedrive(id int64, skipUndo bool) error {
	_, err := p.Workflow.RedriveExecution(p.t.Context(), &workflowv1.RedriveExecutionRequest{Id: id, SkipUndo: skipUndo})

	return err
}

func (p *plant) pause() {
	p.t.Helper()

	_, err := p.Workflow.PauseWorkflow(p.t.Context(), &workflowv1.PauseWorkflowRequest{Workflow: "flow"})
	require.NoError(p.t, err)
}

func (p *plant) resume() {
	p.t.Helper()

	_, err := p.Workflow.ResumeWorkflow(p.t.Context(), &workflowv1.ResumeWorkflowRequest{Workflow: "flow"})
	require.NoError(p.t, err)
	p.advance(0)
}

func (p *plant) stats(prices *workflowv1.Prices) *workflowv1.GetWorkflowStatsResponse {
	p.t.Helper()

	stats, err := p.Workflow.GetWorkflowStats(p.t.Context(), &workflowv1.GetWorkflowStatsRequest{Workflow: "flow", Prices: prices})
	require.NoError(p.t, err)

	return stats
}

// exec goes behind the server's back.
func (p *plant) exec(statement string) error {
	_, err := postgrestest.Connect(p.t, p.DatabaseURL).Exec(p.t.Context(), statement)

	return err
}

func requireRefusal(t *testing.T, err error, code connect.Code, reason, complaint string) {
	t.Helper()
	require.Equal(t, code, connect.CodeOf(err), err)
	require.Equal(t, apiv1.ErrorReason(apiv1.ErrorReason_value["ERROR_REASON_"+reason]), client.Reason(err), err)
	require.ErrorContains(t, err, complaint)
}
