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
	Signal      executionSignalCommand      `cmd:"" help:"Answer a wait. A signal that comes before its wait is kept."`
	Cancel      executionCancelCommand      `cmd:"" help:"Stop an execution and undo its steps, or all that match a filter."`
	Redrive     executionRedriveCommand     `cmd:"" help:"Resume an execution that is held or has failed, or an undo that is stuck; or all that match a filter."`
	Watch       executionWatchCommand       `cmd:"" help:"Print executions as they end or come to need an operator, until Ctrl-C."`
	Bulk        bulkCommand                 `cmd:"" help:"Follow and stop the redrives and cancels of many executions."`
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

	return server.Show(response, executionDetails(response.GetExecution(), awaitedHandler(ctx, server, response.GetExecution())))
}

// executionChoice chooses the executions that are listed, redriven or cancelled.
type executionChoice struct {
	Workflow  string                               `placeholder:"NAME" help:"Only this workflow's."`
	Status    arg.Enum[workflowv1.ExecutionStatus] `placeholder:"STATUS" help:"Only running, succeeded, held, compensating, compensation-failed, failed or cancelled."`
	Step      string                               `placeholder:"NAME" help:"Only those at this step."`
	Key       string                               `placeholder:"TEXT" help:"Only those whose key is this, or begins with it."`
	ErrorCode string                               `placeholder:"CODE" help:"Only those whose undo error, or else error, has this code."`
	Parent    arg.ID                               `placeholder:"ID" help:"Only the children of this execution."`

	executionFilter
}

type executionListCommand struct {
	executionChoice
	remote.LimitFlag
}

func (c *executionListCommand) Run(ctx context.Context, server *remote.Server) error {
	from, until, err := c.period()
	if err != nil {
		return err
	}

	response, err := remote.ListPages(ctx, server, server.Workflow.ListExecutions, &workflowv1.ListExecutionsRequest{
		Workflow: c.Workflow, Version: c.Version, Status: c.Status.Value, Step: c.Step, StartedFrom: from, StartedBefore: until,
		Key: c.Key, ErrorCode: c.ErrorCode, ParentId: int64(c.Parent),
	}, c.Limit)
	if err != nil {
		return err
	}

	return server.ShowList(response, "executions", "ID,WORKFLOW,VERSION,KEY,STARTED,STATUS,STEP,DETAIL",
		list.Map(response.GetExecutions(), func(execution *workflowv1.Execution) []string {
			return []string{
				format.ID(execution.GetId()), execution.GetWorkflow(), format.Int(execution.GetVersion()), format.OrDash(execution.GetKey()),
				format.Time(execution.GetStartedAt()), format.Enum(execution.GetStatus()), format.OrDash(execution.GetStep()),
				format.Join("; ", cmp.Or(execution.GetUndoError(), execution.GetError()).GetCode(), awaitedText(execution, "")),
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
