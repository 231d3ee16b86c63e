package demo

import (
	"context"
	"fmt"
	"io"

	"github.com/dakik-dev/dakik/client"
	"github.com/dakik-dev/dakik/examples"
	"github.com/dakik-dev/dakik/examples/billing/ledger"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
)

// frozenMeter has an account that takes no invoices, until the foreman sees to it.
const frozenMeter = "M-13"

// foreman runs the example workflows one execution at a time, so that each can be read as a whole.
type foreman struct {
	admin, operator *client.Client
	narrator        *narrator
	books           *ledger.Ledger
}

// playWorkflows is the story of the two examples. The gateway of the devices' story answers their commands.
func (s stage) playWorkflows(ctx context.Context) error {
	worker, err := s.dialAs(ctx, "demo worker", apiv1.Role_ROLE_WORKER)
	if err != nil {
		return err
	}

	operator, err := s.dialAs(ctx, "demo foreman", apiv1.Role_ROLE_OPERATOR)
	if err != nil {
		return err
	}

	foreman := foreman{admin: s.admin, operator: operator, narrator: s.narrator, books: ledger.New(io.Discard)}
	foreman.books.SetFrozen(frozenMeter, true)

	serve := func(ctx context.Context) error {
		return worker.RunWorker(ctx, client.WorkerConfig{Handlers: foreman.books.Handlers()})
	}

	if err := together(ctx, s.yielding("billing", serve), s.yielding("foreman", foreman.work)); err != nil {
		return fmt.Errorf("workflows: %w", err)
	}

	return nil
}

func (f foreman) work(ctx context.Context) error {
	// The daily mail has been prepared by the end of the opening.
	opening := func(ctx context.Context) error { return pause(ctx, 6*beat) }
	rest := func(ctx context.Context) error { return pause(ctx, beat) }

	return inTurn(
		opening, f.apply("billing"), f.bill, rest, f.billFrozenAccount,
		rest, f.apply("irrigation"), f.irrigate, rest, f.cancelIrrigation,
	)(ctx)
}

func (f foreman) apply(name string) part {
	return func(ctx context.Context) error {
		workflow, err := examples.Workflow(name)
		if err != nil {
			return err
		}

		applied, err := f.admin.Workflow.ApplyWorkflow(ctx, &workflowv1.ApplyWorkflowRequest{Workflow: workflow})
		if err != nil {
			return fmt.Errorf("apply %s: %w", name, err)
		}

		f.narrator.say(line{name, "applied", fmt.Sprintf("version %d: %d steps, and at worst %d attempts",
			applied.GetVersion(), len(applied.GetWorkflow().GetSteps()), applied.GetPlan().GetAfter().GetAttempts())})

		return nil
	}
}

func (f foreman) bill(ctx context.Context) error {
	billing, err := f.start(ctx, "billing", map[string]any{"meter": "M-1", "previous_kwh": 1200, "current_kwh": 1450})
	if err != nil {
		return err
	}

	return billing.follow(ctx)
}

// billFrozenAccount shows an undo, and a redrive that starts at the step which was undone.
func (f foreman) billFrozenAccount(ctx context.Context) error {
	billing, err := f.start(ctx, "billing", map[string]any{"meter": frozenMeter, "previous_kwh": 800, "current_kwh": 920})
	if err != nil {
		return err
	}

	if err := billing.follow(ctx); err != nil {
		return err
	}

	if err := pause(ctx, beat); err != nil {
		return err
	}

	f.books.SetFrozen(frozenMeter, false)

	redriven, err := f.operator.Workflow.RedriveExecution(ctx, &workflowv1.RedriveExecutionRequest{Id: billing.execution.GetId()})
	if err := billing.tellRequest(err, "redriven", "the account is open again; back to "+redriven.GetExecution().GetStep()); err != nil {
		return err
	}

	return billing.follow(ctx)
}

func (f foreman) irrigate(ctx context.Context) error {
	irrigation, err := f.start(ctx, "irrigation", map[string]any{"device": vineyard, "valve": 1})
	if err != nil {
		return err
	}

	return irrigation.follow(ctx)
}

// cancelIrrigation shows that a cancel stops the pump before it closes the valve.
func (f foreman) cancelIrrigation(ctx context.Context) error {
	irrigation, err := f.start(ctx, "irrigation", map[string]any{"device": vineyard, "valve": 2})
	if err != nil {
		return err
	}

	if err := irrigation.follow(ctx, workflowv1.Awaited_AWAITED_SLEEP); err != nil {
		return err
	}

	cancelled, err := f.operator.Workflow.CancelExecution(ctx, &workflowv1.CancelExecutionRequest{Id: irrigation.execution.GetId()})
	if err := irrigation.tellRequest(err, "cancel", "a pipe has burst; now "+statusInWords(cancelled.GetExecution())); err != nil {
		return err
	}

	return irrigation.follow(ctx)
}
