package workflowcmd

import (
	"cmp"
	"context"
	"fmt"

	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/cli/format"
	"github.com/dakik-dev/dakik/internal/cli/remote"
)

type executionWatchCommand struct {
	remote.CursorFlag

	Workflow string `placeholder:"NAME" help:"Only this workflow's."`
}

func (c *executionWatchCommand) Run(ctx context.Context, server *remote.Server) error {
	request := &workflowv1.WatchExecutionsRequest{Cursor: c.Cursor, Workflow: c.Workflow}

	return remote.Watch(ctx, server, server.Workflow.WatchExecutions, request, executionEventLine)
}

// executionEventLine pads to fixed widths, since the lines to come are not known.
func executionEventLine(event *workflowv1.ExecutionEvent) []string {
	return []string{
		fmt.Sprintf("%-6d  %s  %-12s  %-9s", event.GetCursor(), format.Time(event.GetProducedAt()), event.GetWorkflow(), format.Enum(event.GetStatus())),
		format.Join("  ", "execution "+format.ID(event.GetExecutionId()), event.GetKey(), failureText(cmp.Or(event.GetUndoError(), event.GetError()))),
	}
}
