package workflow_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/list"
)

const (
	// bill is a child that can be undone, and notify one that cannot.
	bill   = `{name: child, key: "${input.item}", steps: [{name: bill, task: {handler: do}, retry: {}, compensate: {task: {handler: undo}, retry: {}}}]}`
	notify = `{name: child, steps: [{name: bill, task: {handler: do}, retry: {}}]}`

	fiveMeters = `{"meters": [1, 2, 3, 4, 5]}`
)

// newFanOut has a parent whose first step, "each", has the options, and whose second is a task.
func newFanOut(t *testing.T, child, options string) *fixture {
	t.Helper()

	f := newFixture(t, child)
	f.apply(`steps: [{name: each, for_each: {workflow: child, ` + options + `}}, {name: last, task: {handler: do}}]`)

	return f
}

// work answers every task, and has those of the failing items fail. It returns the tasks of each round, as in "1 2, undo 1".
func (f *fixture) work(failing ...string) string {
	f.t.Helper()

	var rounds []string

	for f.advance(0); ; f.advance(0) {
		names := list.Map(f.poll(), func(task *workflowv1.Task) string {
			name := task.GetStep()
			if item := task.GetInput().GetFields()["item"]; item != nil {
				name = undoPrefix(task.GetUndo()) + fmt.Sprint(item.AsInterface())
			}

			if slices.Contains(failing, name) {
				f.fail(task, "FATAL")
			} else {
				f.succeed(task, `{}`)
			}

			return name
		})
		if len(names) == 0 {
			return strings.Join(rounds, ", ")
		}

		rounds = append(rounds, strings.Join(slices.Sorted(slices.Values(names)), " "))
	}
}

func (f *fixture) startChild(input string) int64 {
	f.t.Helper()

	started, err := f.Workflow.StartExecution(f.t.Context(), &workflowv1.StartExecutionRequest{Workflow: "child", Input: object(f.t, input)})
	require.NoError(f.t, err)

	return started.GetExecution().GetId()
}

func (f *fixture) requireCounts(id int64, total, succeeded, failed, cancelled, existing float64) {
	f.t.Helper()
	require.Equal(f.t, map[string]any{"total": total, "succeeded": succeeded, "failed": failed, "cancelled": cancelled, "existing": existing},
		f.execution(id).GetOutputs().AsMap()["each"])
}

func TestAFanOutRunsSoManyChildrenAtOnceAndEndsWithTheirCounts(t *testing.T) {
	f := newFanOut(t, bill, `items: input.meters, max_concurrency: 2, tolerated_failures: 1`)
	id := f.start(fiveMeters)

	f.advance(0)

	parent := f.execution(id)
	require.Equal(t, workflowv1.Awaited_AWAITED_CHILDREN, parent.GetAwaiting())
	require.Empty(t, parent.GetOutputs().GetFields())

	children := parent.GetSteps()[0].GetChildren()
	require.Equal(t, []int64{5, 3, 2}, []int64{children.GetTotal(), children.GetPending(), children.GetRunning()})

	require.Equal(t, "1 2, 3 4, 5, last", f.work("3"))
	require.Equal(t, "each, last", f.history(id))
	f.requireCounts(id, 5, 4, 1, 0, 0)

	require.Equal(t, id, f.execution(2).GetParentId())
	require.Equal(t, "each", f.execution(2).GetParentStep())

	// The parent's page follows a child that is redriven later.
	require.NoError(t, f.tryRedrive(4, false))
	require.Equal(t, "3", f.work())
	require.EqualValues(t, 5, f.execution(id).GetSteps()[0].GetChildren().GetSucceeded())
}

func TestAChildsInputIsItsItemOverTheSharedInput(t *testing.T) {
	f := newFanOut(t, notify, `items: input.meters, input: {period: "${input.period}", tariff: home}`)

	_, err := f.Workflow.StartExecution(t.Context(), &workflowv1.StartExecutionRequest{
		Workflow: "flow", Priority: new(int32(5)), Input: object(t, `{"period": "01", "meters": [{"meter": 1, "tariff": "farm"}, "M-2", null]}`),
	})
	require.NoError(t, err)
	f.advance(0)

	tasks := f.poll()
	require.Equal(t, []map[string]any{
		{"meter": 1.0, "period": "01", "tariff": "farm"}, {"item": "M-2", "period": "01", "tariff": "home"}, {"item": nil, "period": "01", "tariff": "home"},
	}, list.Map(tasks, func(task *workflowv1.Task) map[string]any { return task.GetInput().AsMap() }))
	require.Len(t, list.Distinct(list.Map(tasks, (*workflowv1.Task).GetIdempotencyKey)), 3)
	require.EqualValues(t, 5, f.execution(2).GetPriority())
}

func TestAFanOutOfNothingSucceedsAndOneOfNoListFails(t *testing.T) {
	f := newFanOut(t, bill, `items: input.meters`)
	empty, wrong := f.start(`{"meters": []}`), f.start(`{"meters": "all"}`)

	require.Equal(t, "last", f.work())
	f.requireCounts(empty, 0, 0, 0, 0, 0)
	require.Equal(t, "each EXPRESSION_FAILED", f.history(wrong))
}

func TestACancelReachesTheChildren(t *testing.T) {
	f := newFanOut(t, bill, `items: input.meters, max_concurrency: 3, tolerated_failures: 1`)
	id := f.start(fiveMeters)

	f.advance(0)

	tasks := f.poll()
	f.succeed(tasks[0], `{}`)
	f.fail(tasks[1], "FATAL")
	f.advance(0)

	require.NoError(t, f.tryCancel(id))
	require.Equal(t, "undo 1", f.work())
	f.requireStatus(id, "COMPENSATING")

	f.succeed(tasks[2], `{}`)
	require.Equal(t, "undo 3", f.work())
	require.Equal(t, "each CANCELLED, undo each", f.history(id))
	require.Equal(t, 6, f.rows("workflow_executions WHERE status = 'cancelled' AND key_claim IS NULL"))
}

func TestALaterFailureUndoesTheChildrenAndARedriveStartsNewOnes(t *testing.T) {
	f := newFanOut(t, bill, `items: input.meters`)
	id := f.start(`{"meters": [1, 2]}`)

	require.Equal(t, "1 2, last, undo 1 undo 2", f.work("last", "undo 2"))
	f.requireStatus(id, "COMPENSATION_FAILED")
	require.Equal(t, "CHILD_UNDO_FAILED", f.execution(id).GetUndoError().GetCode())

	require.NoError(t, f.tryRedrive(id, false))
	require.Equal(t, "undo 2", f.work())
	f.requireStatus(id, "FAILED")
	require.Error(t, f.tryRedrive(2, false))

	require.NoError(t, f.tryRedrive(id, false))
	require.Equal(t, "1 2, last", f.work())
	f.requireCounts(id, 2, 2, 0, 0, 0)
	require.Equal(t, 4, f.rows("(SELECT DISTINCT progress ->> 'key_prefix' FROM workflow_executions WHERE parent_id = 1) prefixes"))
}

func TestItemsComeInPages(t *testing.T) {
	f := newFanOut(t, bill, `pages: {handler: list}, max_concurrency: 3`)
	id := f.start(`{}`)

	var keys []string

	page := func(token string) *workflowv1.Task {
		t.Helper()
		f.advance(0)

		polled, err := f.Worker.PollTasks(t.Context(), &workflowv1.PollTasksRequest{Handlers: []string{"list"}, Wait: durationpb.New(0)})
		require.NoError(t, err)
		require.Len(t, polled.GetTasks(), 1)
		require.Equal(t, token, polled.GetTasks()[0].GetPageToken())
		require.Empty(t, polled.GetTasks()[0].GetOutputs().GetFields())

		keys = append(keys, polled.GetTasks()[0].GetIdempotencyKey())

		return polled.GetTasks()[0]
	}

	f.succeed(page(""), `{"items": [1, 2], "next_page_token": "a"}`)
	f.succeed(page("a"), `{"items": [], "next_page_token": "b"}`)
	f.fail(page("b"), "BUSY")
	f.advance(10 * time.Second)

	// The step fails only once its children have ended.
	f.succeed(page("b"), `{"items": [3], "nextPageToken": "c"}`)
	f.advance(0)
	f.requireStatus(id, "RUNNING")
	require.Equal(t, "1 2", f.work())
	f.requireStatus(id, "HELD")
	require.Contains(t, f.execution(id).GetError().GetMessage(), "nextPageToken")

	require.NoError(t, f.tryRedrive(id, false))
	f.succeed(page("b"), `{"items": [3, 4, 5, 6]}`)
	require.Equal(t, "3 4 5, 6, last", f.work())
	f.requireCounts(id, 6, 6, 0, 0, 0)
	require.Len(t, list.Distinct(keys), 3)
}

func TestItemsAreTheDevicesWithSomeLabels(t *testing.T) {
	f := newFanOut(t, `{name: child, steps: [{name: a, sleep: 0s, when: 'input.labels.farm != "north"'}]}`, `devices: {labels: {farm: "${input.farm}"}}`)

	for id, farm := range map[string]string{"north": "north", "south": "south"} {
		_, err := f.Device.CreateDevice(t.Context(),
			&automationv1.CreateDeviceRequest{Device: &automationv1.Device{Id: id, Labels: map[string]string{"farm": farm}}})
		require.NoError(t, err)
	}

	require.NoError(t, f.execSQL(`
		INSERT INTO automation_devices SELECT (jsonb_populate_record(d, jsonb_build_object('id', 'pump-' || n, 'address', n, 'retired', n = 1))).*
		FROM automation_devices d, generate_series(1, 450) n WHERE id = 'north'`))

	id := f.start(`{"farm": "north"}`)
	require.Equal(t, "last", f.work())
	f.requireCounts(id, 450, 450, 0, 0, 0)
	require.Equal(t, 450, f.rows("(SELECT DISTINCT input ->> 'device_id' FROM workflow_executions WHERE parent_id = 1) devices"))
}

func TestAPauseOfTheParentStartsNoMoreChildren(t *testing.T) {
	f := newFanOut(t, bill, `items: input.meters, max_concurrency: 3`)
	f.start(fiveMeters)
	f.advance(0)

	f.pause()
	require.Equal(t, "1 2 3", f.work())

	f.resume()
	require.Equal(t, "4 5, last", f.work())
}

func TestAFanOutNeedsAWorkflowThatItCanWaitFor(t *testing.T) {
	f := newFanOut(t, notify, `items: input.meters`)

	_, err := f.tryApply(`steps: [{name: each, for_each: {workflow: chlid, items: input.meters}}]`, false)
	requireAPIError(t, err, connect.CodeInvalidArgument, "INVALID_WORKFLOW", "steps[0].for_each.workflow: there is no workflow")

	f.apply(`{name: child, repeat_while: "true", steps: [{name: a, sleep: 1s}]}`)

	id := f.start(fiveMeters)
	f.advance(0)
	require.Equal(t, "each INVALID_CHILD", f.history(id))

	f.apply(`steps: [{name: each, for_each: {workflow: flow, items: "[input]"}}]`)
	f.start(`{}`)
	f.advance(0)
	require.Equal(t, 6, f.rows("workflow_executions WHERE id > 1"))
	require.Zero(t, f.rows("workflow_executions WHERE status = 'running'"))
}

func TestChildrenStayAsLongAsTheirParent(t *testing.T) {
	f := newFanOut(t, bill, `items: input.meters`)
	id := f.start(`{"meters": [1, 2]}`)
	f.work("2")

	purge := func() {
		for range 2 {
			require.NoError(t, f.Replica.Workflow.Purge(t.Context(), f.Clock.Now().Add(time.Second)))
		}
	}

	purge()
	require.NoError(t, f.tryRedrive(id, false))
	require.Equal(t, "2, last", f.work())

	purge()
	require.Zero(t, f.rows("workflow_executions"))
}

func TestChildrenThatARestoreHasLostGetTheirKeysAgain(t *testing.T) {
	f := newFanOut(t, bill, `items: input.meters`)
	id := f.start(fiveMeters)

	require.NoError(t, f.execSQL(`CREATE TABLE saved AS TABLE workflow_executions`))
	f.advance(0)

	before := list.Map(f.poll(), (*workflowv1.Task).GetIdempotencyKey)

	require.NoError(t, f.execSQL(`DELETE FROM workflow_executions; INSERT INTO workflow_executions TABLE saved`))

	_, err := f.Replica.Workflow.WriteOffExecutions(t.Context())
	require.NoError(t, err)
	f.requireStatus(id, "HELD")

	require.NoError(t, f.tryRedrive(id, false))
	f.advance(0)
	require.Len(t, before, 5)
	require.Equal(t, before, list.Map(f.poll(), (*workflowv1.Task).GetIdempotencyKey))
}

func TestAFailedFanOutUndoesNoEarlierTaskByItself(t *testing.T) {
	f := newFixture(t, notify)
	f.apply(`steps: [{name: open, task: {handler: do}, compensate: {task: {handler: undo}}}, {name: each, for_each: {workflow: child, items: input.meters}}]`)
	id := f.start(fiveMeters)

	require.Equal(t, "open, 1 2 3 4 5", f.work("3"))
	require.NoError(t, f.tryRedrive(id, false))
	require.Equal(t, "3", f.work())
}

func TestAChildThatCannotBeReadFailsItsParentsUndo(t *testing.T) {
	f := newFanOut(t, bill, `items: input.meters`)
	id := f.start(`{"meters": [1]}`)
	f.advance(0)
	f.complete("bill")
	f.advance(0)

	require.NoError(t, f.execSQL(`UPDATE workflow_executions SET progress = progress::jsonb || '{"step": 9}' WHERE id = 2`))
	require.NoError(t, f.tryCancel(id))
	f.advance(0)
	f.requireStatus(id, "COMPENSATION_FAILED")

	require.NoError(t, f.execSQL(`UPDATE workflow_executions SET progress = progress::jsonb || '{"step": 1}' WHERE id = 2`))
	require.NoError(t, f.tryRedrive(id, false))
	require.Equal(t, "undo 1", f.work())
	f.requireStatus(id, "CANCELLED")
}

func TestAParentThatCannotBeSeenToStallsNoOther(t *testing.T) {
	f := newFanOut(t, notify, `items: input.meters`)
	f.start(`{"meters": ["poison"]}`)
	require.NoError(t, f.execSQL(`ALTER TABLE workflow_executions ADD CHECK (parent_id <> 1);
		INSERT INTO workflow_wakeups (execution_id) SELECT 1 FROM generate_series(1, 1000)`))
	f.start(`{"meters": [1]}`)

	f.advance(0)
	f.lease("bill")
}

func TestLabelsThatNoDeviceHasFailAFanOut(t *testing.T) {
	f := newFanOut(t, notify, `devices: {labels: {farm: soth}}`)
	id := f.start(`{}`)

	f.advance(0)
	require.Equal(t, "each NO_DEVICES", f.history(id))
}

func TestAFanOutThatGetsNoItemsVoidsNoInvoiceOfAnEarlierOne(t *testing.T) {
	for _, source := range []string{`devices: {labels: {overdue: "yes"}}`, `items: input.misspelt`, `pages: {handler: do}`} {
		t.Run(source, func(t *testing.T) {
			f := newFixture(t, bill)
			f.apply(`steps: [{name: each, for_each: {workflow: child, items: input.meters}}, {name: cut, for_each: {workflow: child, ` + source + `}}]`)
			id := f.start(fiveMeters)

			require.NotContains(t, f.work("cut"), "undo")
			f.requireStatus(id, "HELD")
		})
	}
}
