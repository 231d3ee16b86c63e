package demo

import (
	"context"
	"fmt"
	"slices"

	"connectrpc.com/connect/v2"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/dakik-dev/dakik/client"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
)

// account narrates one execution from its recorded transitions.
type account struct {
	operator  *client.Client
	narrator  *narrator
	execution *workflowv1.Execution
	// told is how many transitions have been narrated.
	told int
}

func (f foreman) start(ctx context.Context, workflow string, fields map[string]any) (*account, error) {
	input, err := structpb.NewStruct(fields)
	if err != nil {
		return nil, err
	}

	started, err := f.operator.Workflow.StartExecution(ctx, &workflowv1.StartExecutionRequest{Workflow: workflow, Input: input})
	if err != nil {
		return nil, fmt.Errorf("start %s: %w", workflow, err)
	}

	a := &account{operator: f.operator, narrator: f.narrator, execution: started.GetExecution()}
	a.say("started", "with"+fieldsText(a.execution.GetInput()))

	return a, nil
}

// follow narrates until the execution has ended, needs an operator, or waits for one of those things.
func (a *account) follow(ctx context.Context, until ...workflowv1.Awaited) error {
	for pause(ctx, pollInterval) == nil {
		found, err := a.operator.Workflow.GetExecution(ctx, &workflowv1.GetExecutionRequest{Id: a.execution.GetId()})
		if err != nil {
			return fmt.Errorf("get execution %d: %w", a.execution.GetId(), err)
		}

		a.execution = found.GetExecution()

		// The transitions are read second, so that they hold all that led to this status.
		if err := a.tellTransitions(ctx); err != nil {
			return err
		}

		switch awaited := a.execution.GetAwaiting(); {
		case slices.Contains(until, awaited):
			return nil
		case a.execution.GetEndedAt() != nil || awaited == workflowv1.Awaited_AWAITED_OPERATOR:
			a.say(statusInWords(a.execution), fmt.Sprintf("after %d transitions", a.execution.GetTransitions()))

			return nil
		}
	}

	return ctx.Err()
}

func (a *account) tellTransitions(ctx context.Context) error {
	listed, err := a.operator.Workflow.ListTransitions(ctx, &workflowv1.ListTransitionsRequest{ExecutionId: a.execution.GetId()})
	if err != nil {
		return fmt.Errorf("list the transitions of execution %d: %w", a.execution.GetId(), err)
	}

	for _, transition := range listed.GetTransitions()[a.told:] {
		verb, detail := "done", fieldsText(transition.GetOutput())

		if id := transition.GetRunId(); id != 0 {
			found, err := a.operator.Automation.GetRun(ctx, &automationv1.GetRunRequest{Id: id})
			if err != nil {
				return fmt.Errorf("get run %d: %w", id, err)
			}

			run := found.GetRun()
			detail = fmt.Sprintf(", run %d: %s%s", id, run.GetCommandType(), fieldsText(run.GetCommandPayload()))
		}

		switch failure := transition.GetError(); {
		case failure != nil:
			verb, detail = "error", fmt.Sprintf(": %s, %s", failure.GetCode(), failure.GetMessage())
		case transition.GetUndo():
			verb = "undone"
		}

		a.say(verb, transition.GetStep()+detail)
		a.told++
	}

	return nil
}

// tellRequest narrates a redrive or a cancel, given its error.
func (a *account) tellRequest(err error, verb, detail string) error {
	switch {
	case err == nil:
		a.say(verb, detail)
	case connect.CodeOf(err) == connect.CodeFailedPrecondition:
		// A visitor may have been quicker.
		a.say("refused", err.Error())
	default:
		return fmt.Errorf("execution %d: %w", a.execution.GetId(), err)
	}

	return nil
}

func (a *account) say(verb, detail string) {
	a.narrator.say(line{a.execution.GetWorkflow(), verb, fmt.Sprintf("execution %d: %s", a.execution.GetId(), detail)})
}

func statusInWords(execution *workflowv1.Execution) string {
	return inWords(execution.GetStatus(), "EXECUTION_STATUS_")
}
