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

// executionFollower prints one execution from its recorded transitions.
type executionFollower struct {
	operator  *client.Client
	printer   *printer
	execution *workflowv1.Execution
	// printed is how many transitions have been printed.
	printed int
}

func (f workflowScenario) start(ctx context.Context, workflow string, fields map[string]any) (*executionFollower, error) {
	input, err := structpb.NewStruct(fields)
	if err != nil {
		return nil, err
	}

	started, err := f.operator.Workflow.StartExecution(ctx, &workflowv1.StartExecutionRequest{Workflow: workflow, Input: input})
	if err != nil {
		return nil, fmt.Errorf("start %s: %w", workflow, err)
	}

	a := &executionFollower{operator: f.operator, printer: f.printer, execution: started.GetExecution()}
	a.print("started", "with"+fieldsText(a.execution.GetInput()))

	return a, nil
}

// follow prints until the execution has ended, needs an operator, or waits for one of those things.
func (a *executionFollower) follow(ctx context.Context, until ...workflowv1.Awaited) error {
	for sleep(ctx, pollInterval) == nil {
		found, err := a.operator.Workflow.GetExecution(ctx, &workflowv1.GetExecutionRequest{Id: a.execution.GetId()})
		if err != nil {
			return fmt.Errorf("get execution %d: %w", a.execution.GetId(), err)
		}

		a.execution = found.GetExecution()

		// The transitions are read second, so that they include all that led to this status.
		if err := a.printTransitions(ctx); err != nil {
			return err
		}

		switch awaited := a.execution.GetAwaiting(); {
		case slices.Contains(until, awaited):
			return nil
		case a.execution.GetEndedAt() != nil || awaited == workflowv1.Awaited_AWAITED_OPERATOR:
			a.print(statusText(a.execution), fmt.Sprintf("after %d transitions", a.execution.GetTransitions()))

			return nil
		}
	}

	return ctx.Err()
}

func (a *executionFollower) printTransitions(ctx context.Context) error {
	listed, err := a.operator.Workflow.ListTransitions(ctx, &workflowv1.ListTransitionsRequest{ExecutionId: a.execution.GetId()})
	if err != nil {
		return fmt.Errorf("list the transitions of execution %d: %w", a.execution.GetId(), err)
	}

	for _, transition := range listed.GetTransitions()[a.printed:] {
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

		a.print(verb, transition.GetStep()+detail)
		a.printed++
	}

	return nil
}

// printRequest prints a redrive or a cancel, given its error.
func (a *executionFollower) printRequest(err error, verb, detail string) error {
	switch {
	case err == nil:
		a.print(verb, detail)
	case connect.CodeOf(err) == connect.CodeFailedPrecondition:
		// A visitor may have been quicker.
		a.print("refused", err.Error())
	default:
		return fmt.Errorf("execution %d: %w", a.execution.GetId(), err)
	}

	return nil
}

func (a *executionFollower) print(verb, detail string) {
	a.printer.print(line{a.execution.GetWorkflow(), verb, fmt.Sprintf("execution %d: %s", a.execution.GetId(), detail)})
}

func statusText(execution *workflowv1.Execution) string {
	return enumText(execution.GetStatus(), "EXECUTION_STATUS_")
}
