package automationcmd

import (
	"context"
	"slices"
	"strings"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/cli/format"
	"github.com/dakik-dev/dakik/internal/cli/remote"
)

type jobImportCommand struct{ importFlags }

func (*jobImportCommand) Help() string {
	return `A row matches a job by device_id and name, and otherwise creates one. A job keeps the fields that have no column,
and an empty cell stands for the default. No job is deleted. dakik job export shows every column. For example:

    dakik job import plan.xlsx --dry-run`
}

func (c *jobImportCommand) Run(ctx context.Context, server *remote.Server) error {
	upload, err := c.Upload(server)
	if err != nil {
		return err
	}

	request := &automationv1.ImportJobsRequest{Upload: upload, ValidateOnly: c.DryRun, Etag: c.Etag}

	return followImport(server, remote.Responses(ctx, server, server.Automation.ImportJobs, request), c.DryRun, importTable{
		heading: []string{"JOB", "DEVICE", "NAME"},
		subject: func(job *automationv1.ImportedJob) []string {
			return []string{format.OrDash(format.ID(job.GetJobId())), job.GetDeviceId(), format.OrDash(job.GetName())}
		},
		created: func(change *automationv1.ColumnChange) string {
			essential := slices.Contains([]string{"schedule_expr", "timezone", "command_type", "command_payload", "valid_from", "valid_to"},
				change.GetColumn())

			return format.If(essential, format.If(strings.HasPrefix(change.GetColumn(), "valid_"), change.GetColumn()+" ")+change.GetAfter())
		},
	})
}
