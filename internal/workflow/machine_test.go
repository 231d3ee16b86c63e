package workflow

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/execution"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/column"
)

func randomDefinition(random *rand.Rand) *workflowv1.Workflow {
	source := &workflowv1.Workflow{HoldOnFailure: random.IntN(3) == 0}
	retry := &automationv1.RetryPolicy{Delays: []*durationpb.Duration{durationpb.New(0), durationpb.New(time.Second)}}

	for i := range 1 + random.IntN(6) {
		step := &workflowv1.Step{Name: fmt.Sprint(i), Retry: retry, When: []string{"", "", "", "", "false"}[random.IntN(5)]}

		switch random.IntN(6) {
		case 0:
			step.Action = &workflowv1.Step_Sleep{Sleep: durationpb.New(time.Second)}
		case 1:
			step.Action = &workflowv1.Step_Wait{Wait: &workflowv1.WaitAction{Signal: "go"}}
		default:
			step.Action = &workflowv1.Step_Task{Task: &workflowv1.TaskAction{Handler: "do"}}

			if random.IntN(3) > 0 {
				step.Compensate = &workflowv1.Compensation{Action: &workflowv1.Compensation_Task{Task: step.GetTask()}, Retry: retry}
			}
		}

		source.Steps = append(source.Steps, step)
	}

	return source
}

// world is what the workers of one execution have done, kept apart from what the machine believes.
type world struct {
	t *testing.T
	// standing are the undoable steps that have taken effect, or may have, in order.
	standing []string
	// passedOver are those whose undo was skipped. They stand again if a redrive reuses them.
	passedOver []string
	// finished are the keys whose success was reported.
	finished map[string]bool
}

func (w *world) answer(m *machine, task *workflowv1.Task, random *rand.Rand) {
	require.False(w.t, w.finished[task.GetIdempotencyKey()], "a finished key was handed out again")

	if task.GetUndo() {
		require.Equal(w.t, w.standing[len(w.standing)-1], task.GetStep(), "the undo is out of order")
	}

	outcome := random.IntN(6)
	timesOut, succeeds := outcome == 0, outcome > 2

	if !task.GetUndo() && m.step().undo != nil && (timesOut || succeeds) && !slices.Contains(w.standing, task.GetStep()) {
		w.standing = append(w.standing, task.GetStep())
	}

	switch {
	case timesOut:
		m.now = *m.Until
		m.catchUp()
	case succeeds:
		if w.finished[task.GetIdempotencyKey()] = true; task.GetUndo() {
			w.standing = w.standing[:len(w.standing)-1]
		}

		m.takeResult(result{output: json.RawMessage("{}")})
	default:
		m.takeResult(result{failure: &column.Failure{Code: "BUSY", Permanent: outcome == 1}})
	}
}

func TestWhateverHappensUndoIsCompleteAndInOrder(t *testing.T) {
	t.Parallel()

	endings := map[execution.Status]int{}

	for seed := range uint64(3000) {
		random := rand.New(rand.NewPCG(seed, 0))

		compiled, err := compile(randomDefinition(random))
		require.NoError(t, err)

		m, w := newMachine(ent.Execution{Input: json.RawMessage("{}")}, compiled, false, time.Unix(0, 0)), &world{t: t, finished: map[string]bool{}}

		for events := 0; m.Awaiting != "" || m.row.Status == execution.StatusFailed && random.IntN(2) == 0; events++ {
			require.Less(t, events, 2000, "seed %d does not end", seed)
			happen(m, w, random)
		}

		if m.row.Status != execution.StatusSucceeded {
			require.Empty(t, w.standing, "seed %d", seed)
		}

		for i, transition := range m.ended {
			require.EqualValues(t, i+1, transition.Number)
		}

		require.Len(t, m.ended, int(m.Transitions))
		require.LessOrEqual(t, m.Transitions, (m.Redrives+1)*compiled.worstCase().GetTransitions())

		endings[m.row.Status]++
	}

	require.Len(t, endings, 3)
}

// happen does one thing that the execution waits for, with a pause or a cancel thrown in.
func happen(m *machine, w *world, random *rand.Rand) {
	mayCancel := func() {
		if random.IntN(25) == 0 {
			_ = m.tryCancel()
		}
	}

	m.paused = random.IntN(8) == 0
	m.catchUp()
	mayCancel()

	switch m.Awaiting {
	case column.Worker:
		if !m.heldByPause() {
			task := m.handOut()

			mayCancel()
			w.answer(m, task, random)
		}
	case column.Signaled:
		require.NoError(w.t, m.trySignal(column.Signal{Name: "go", Payload: json.RawMessage("{}"), Reject: random.IntN(4) == 0}))
	case column.Operator, "":
		skip := m.undoing() && random.IntN(2) == 0
		if skip {
			w.standing, w.passedOver = w.standing[:len(w.standing)-1], append(w.passedOver, w.standing[len(w.standing)-1])
		}

		if m.row.Status == execution.StatusFailed {
			reused := slices.DeleteFunc(w.passedOver, func(step string) bool { return step >= fmt.Sprint(m.redriveFrom()) })
			w.standing, w.passedOver = slices.Sorted(slices.Values(reused)), nil
		}

		_ = m.tryRedrive(skip)
	default:
		m.now = m.now.Add(time.Second)
	}
}
