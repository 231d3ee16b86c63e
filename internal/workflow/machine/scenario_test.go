package machine

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"buf.build/go/protoyaml"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/workflow/definition"
)

// threeSteps can all be undone. Only c is retried, once, after 2 s. A task times out after a minute.
const threeSteps = `
steps:
  - {name: a, task: {handler: do}, retry: {}, compensate: {task: {handler: undo}, retry: {}}}
  - {name: b, task: {handler: do}, retry: {}, compensate: {task: {handler: undo}, retry: {}}}
  - {name: c, task: {handler: do}, retry: {delays: [2s]}, compensate: {task: {handler: undo}, retry: {}}}
`

// pumpSteps start a pump within 90 s, and then run a task.
const pumpSteps = `
steps:
  - name: pump
    command: {device_id: "well-${input.n}", command_type: PUMP_START}
    timeout: 90s
    compensate: {command: {device_id: "well-${input.n}", command_type: PUMP_STOP}, timeout: 90s}
  - {name: a, task: {handler: do}, retry: {}}
`

// scenario is a row of a table of rules.
type scenario struct {
	name string
	// workflow is threeSteps if it is empty.
	workflow string
	// events are what play takes.
	events string
	// history spells out the transitions, as in "a, b TIMEOUT, undo a".
	history string
	// state is the status and what is awaited, as in "running worker".
	state string
}

func runScenarios(t *testing.T, scenarios []scenario) {
	t.Helper()

	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			e := play(t, cmp.Or(s.workflow, threeSteps), s.events)

			require.Equal(t, s.history, strings.Join(list.Map(e.Ended, formatTransition), ", "))
			require.Equal(t, s.state, strings.TrimSpace(string(e.Status)+" "+string(e.Awaiting)))
		})
	}
}

func formatTransition(transition *Transition) string {
	text := transition.Step
	if transition.Undo {
		text = "undo " + text
	}

	if transition.Error != nil {
		text += " " + transition.Error.Code
	}

	return text
}

// play starts execution 7 with the input {"n": 1}, and applies events that are separated by spaces. An event is a
// duration that passes, or one of the handlers below.
func play(t *testing.T, workflow, events string) *Execution {
	t.Helper()

	source := &workflowv1.Workflow{Name: "flow"}
	require.NoError(t, protoyaml.Unmarshal([]byte(workflow), source))

	compiled, err := definition.Compile(source)
	require.NoError(t, err)

	e, err := New(State{ID: 7, Input: json.RawMessage(`{"n":1}`)}, compiled, false, time.Unix(0, 0))
	require.NoError(t, err)
	e.Admit(Holder{})

	for event := range strings.FieldsSeq(events) {
		if length, err := time.ParseDuration(event); err == nil {
			e.Now = e.Now.Add(length)
			e.FireTimer()

			continue
		}

		name, argument, _ := strings.Cut(event, ":")
		require.Contains(t, eventHandlers, name)
		require.NoError(t, eventHandlers[name](e, argument), event)
	}

	return e
}

// eventHandlers take what follows a colon, as in "fail:BUSY". A result leases its task first, if it must.
var eventHandlers = map[string]func(e *Execution, argument string) error{
	"poll": neverFails(func(e *Execution) { e.LeaseTask(false) }),
	"ok": func(e *Execution, output string) error {
		return report(e, Result{Output: json.RawMessage(cmp.Or(output, "{}"))})
	},
	"fail": func(e *Execution, code string) error {
		return report(e, Result{Failure: &column.Failure{Code: code, Permanent: code == "FATAL"}})
	},
	"heartbeat": neverFails(func(e *Execution) { e.Heartbeat(e.Transitions) }),

	"send": neverFails(func(e *Execution) {
		if request := e.RenderCommand(map[string]bool{"PUMP_STOP": true}); request != nil {
			e.CommandSent(request, 88)
		}
	}),
	"invalid": neverFails(func(e *Execution) { e.CommandRejected(errors.New("no such type")) }),
	"ack": func(e *Execution, _ string) error {
		return endRun(e, &automationv1.Run{Status: automationv1.RunStatus_RUN_STATUS_ACKED})
	},
	"nack": func(e *Execution, code string) error {
		return endRun(e, &automationv1.Run{ErrorCode: code, OutcomeUnknown: code == "NO_ANSWER"})
	},

	"signal": func(e *Execution, name string) error { return answer(e, name, false) },
	"reject": func(e *Execution, name string) error { return answer(e, name, true) },

	"pause":     neverFails(func(e *Execution) { e.Paused = true }),
	"resume":    neverFails(func(e *Execution) { e.Paused = false; e.FireTimer() }),
	"cancel":    func(e *Execution, _ string) error { return e.Cancel() },
	"redrive":   func(e *Execution, _ string) error { return e.Redrive(false) },
	"skip-undo": func(e *Execution, _ string) error { return e.Redrive(true) },
	"write-off": neverFails(func(e *Execution) { e.WriteOff() }),
}

// answer takes a signal's name and, after an @, the step if there is one.
func answer(e *Execution, argument string, reject bool) error {
	name, step, _ := strings.Cut(argument, "@")

	return e.Signal(column.Signal{Name: name, Step: step, WaitAnswer: column.WaitAnswer{Reject: reject, By: "ayşe"}})
}

func neverFails(act func(*Execution)) func(*Execution, string) error {
	return func(e *Execution, _ string) error {
		act(e)

		return nil
	}
}

func report(e *Execution, result Result) error {
	e.LeaseTask(false)
	result.Number = e.Transitions

	if effect := e.TakeResult(result); effect != workflowv1.TaskResultEffect_TASK_RESULT_EFFECT_APPLIED {
		return errors.New(effect.String())
	}

	return nil
}

func endRun(e *Execution, run *automationv1.Run) error {
	if e.Awaiting != column.Device {
		return errors.New("no run is awaited")
	}

	run.Id, run.UpdatedAt = e.RunID, timestamppb.New(e.Now)
	e.RunEnded(run)

	return nil
}
