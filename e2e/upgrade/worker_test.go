//go:build upgrade

package upgrade

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
)

// nextTask waits for the next task of a workflow, which must be that step's: "charge", or "undo charge".
func (d *deployment) nextTask(t *testing.T, workflow, step string) *workflowv1.Task {
	t.Helper()

	task := waitFor(t, workflow+" has the task "+step,
		func() []*workflowv1.Task { return d.pollTasks(t, time.Second, workflow) },
		func(tasks []*workflowv1.Task) bool { return len(tasks) > 0 })[0]

	received := task.GetStep()
	if task.GetUndo() {
		received = "undo " + received
	}

	require.Equal(t, step, received)

	return task
}

func (d *deployment) pollTasks(t *testing.T, wait time.Duration, handlers ...string) []*workflowv1.Task {
	t.Helper()

	return call(t, d.Worker.PollTasks, &workflowv1.PollTasksRequest{Handlers: handlers, Wait: durationpb.New(wait)}).GetTasks()
}

// completeTasks takes those steps' tasks in order, and reports the success of each.
func (d *deployment) completeTasks(t *testing.T, workflow string, steps ...string) {
	t.Helper()

	for _, step := range steps {
		d.completeTask(t, d.nextTask(t, workflow, step))
	}
}

// completeTask gives the output {"did": STEP}.
func (d *deployment) completeTask(t *testing.T, task *workflowv1.Task) {
	t.Helper()
	d.reportTask(t, &workflowv1.TaskResult{Token: task.GetToken(), Output: jsonObject(t, `{"did": "`+task.GetStep()+`"}`)})
}

func (d *deployment) failTask(t *testing.T, task *workflowv1.Task) {
	t.Helper()
	d.reportTask(t, &workflowv1.TaskResult{Token: task.GetToken(), Error: &workflowv1.TaskError{Code: "DECLINED", Message: "the bank said no"}})
}

func (d *deployment) reportTask(t *testing.T, result *workflowv1.TaskResult) {
	t.Helper()

	reported := call(t, d.Worker.ReportTasks, &workflowv1.ReportTasksRequest{Results: []*workflowv1.TaskResult{result}})
	require.Equal(t, []workflowv1.TaskResultEffect{workflowv1.TaskResultEffect_TASK_RESULT_EFFECT_APPLIED}, reported.GetEffects())
}

func (d *deployment) requireNoMoreTasks(t *testing.T) {
	t.Helper()
	require.Empty(t, d.pollTasks(t, 0, d.taskHandlers...), "tasks that no scenario expected")
}
