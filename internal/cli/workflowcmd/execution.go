package workflowcmd

import (
	"cmp"
	"context"

	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/cli/arg"
	"github.com/dakik-dev/dakik/internal/cli/format"
	"github.com/dakik-dev/dakik/internal/cli/remote"
	"github.com/dakik-dev/dakik/internal/list"
)

// Execution is the command "dakik execution".
type Execution struct {
	remote.Flags

	Start       executionStartCommand       `cmd:"" help:"Start an execution of a workflow's current version."`
	Get         executionGetCommand         `cmd:"" help:"Show an execution and each of its steps."`
	List        executionListCommand        `cmd:"" help:"List executions, newest first."`
	Transitions executionTransitionsCommand `cmd:"" help:"List an execution's attempts of steps and undos, oldest first."`
	Signal      executionSignalCommand      `cmd:"" help:"End a wait. A signal that comes before its wait is kept."`
	Cancel      executionCancelCommand      `cmd:"" help:"Stop an execution, and undo its steps."`
	Redrive     executionRedriveCommand     `cmd:"" help:"Resume an execution that is held or has failed, or an undo that is stuck."`
}

type executionID struct {
	ID arg.ID `arg:"" help:"The execution's number."`
}

type executionGetCommand struct{ executionID }

func (c *executionGetCommand) Run(ctx context.Context, server *remote.Server) error {
	response, err := remote.Call(ctx, server, server.Workflow.GetExecution, &workflowv1.GetExecutionRequest{Id: int64(c.ID)})
	if err != nil {
		return err
	}

	return server.Show(response, executionDetails(response.GetExecution()))
}

type executionListCommand struct {
	Workflow string                               `placeholder:"NAME" help:"Only this workflow's."`
	Status   arg.Enum[workflowv1.ExecutionStatus] `placeholder:"STATUS" help:"Only running, succeeded, held, compensating, compensation-failed, failed or cancelled."`
	Step     string                               `placeholder:"NAME" help:"Only those at this step."`

	executionFilter
	remote.LimitFlag
}

func (c *executionListCommand) Run(ctx context.Context, server *remote.Server) error {
	from, until, err := c.period()
	if err != nil {
		return err
	}

	response, err := remote.ListPages(ctx, server, server.Workflow.ListExecutions, &workflowv1.ListExecutionsRequest{
		Workflow: c.Workflow, Version: c.Version, Status: c.Status.Value, Step: c.Step, StartedFrom: from, StartedBefore: until,
	}, c.Limit)
	if err != nil {
		return err
	}

	return server.ShowList(response, "executions", "ID,WORKFLOW,VERSION,STARTED,STATUS,STEP,DETAIL",
		list.Map(response.GetExecutions(), func(execution *workflowv1.Execution) []string {
			return []string{
				format.ID(execution.GetId()), execution.GetWorkflow(), format.Int(execution.GetVersion()), format.Time(execution.GetStartedAt()),
				format.Enum(execution.GetStatus()), format.OrDash(execution.GetStep()),
				format.Join("; ", cmp.Or(execution.GetUndoError(), execution.GetError()).GetCode(), awaitedText(execution)),
			}
		}))
}

type executionTransitionsCommand struct {
	executionID

	Step string `placeholder:"NAME" help:"Only this step's."`

	remote.LimitFlag
}

func (c *executionTransitionsCommand) Run(ctx context.Context, server *remote.Server) error {
	response, err := remote.ListPages(ctx, server, server.Workflow.ListTransitions,
		&workflowv1.ListTransitionsRequest{ExecutionId: int64(c.ID), Step: c.Step}, c.Limit)
	if err != nil {
		return err
	}

	return server.ShowList(response, "transitions", "NUMBER,STEP,ATTEMPT,STARTED,WAITED,TOOK,OUTCOME,DETAIL",
		list.Map(response.GetTransitions(), transitionRow))
}

type executionSignalCommand struct {
	executionID

	Signal  string      `arg:"" help:"The signal's name."`
	Payload arg.Payload `placeholder:"JSON" help:"The output of the step that waits."`
	Reject  bool        `help:"Fail that step instead."`

	remote.RequestFlags
}

func (c *executionSignalCommand) Run(ctx context.Context, server *remote.Server) error {
	response, err := remote.Call(ctx, server, server.Workflow.SignalExecution, &workflowv1.SignalExecutionRequest{
		Id: int64(c.ID), Signal: c.Signal, Payload: c.Payload.Value, Reject: c.Reject, RequestId: c.RequestIDOrRandom(),
	})
	if err != nil {
		return err
	}

	return server.Show(response, executionDetails(response.GetExecution()))
}

type executionCancelCommand struct{ executionID }

func (c *executionCancelCommand) Run(ctx context.Context, server *remote.Server) error {
	response, err := remote.Call(ctx, server, server.Workflow.CancelExecution, &workflowv1.CancelExecutionRequest{Id: int64(c.ID)})
	if err != nil {
		return err
	}

	return server.Show(response, executionDetails(response.GetExecution()))
}

type executionRedriveCommand struct {
	executionID

	SkipUndo bool `help:"Pass over the undo that is stuck; what that step did stays done."`

	remote.RequestFlags
}

func (c *executionRedriveCommand) Run(ctx context.Context, server *remote.Server) error {
	response, err := remote.Call(ctx, server, server.Workflow.RedriveExecution,
		&workflowv1.RedriveExecutionRequest{Id: int64(c.ID), SkipUndo: c.SkipUndo, RequestId: c.RequestIDOrRandom()})
	if err != nil {
		return err
	}

	return server.Show(response, executionDetails(response.GetExecution()))
}
