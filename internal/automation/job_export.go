package automation

import (
	"context"
	"slices"

	"github.com/dakik-dev/dakik/ent/job"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/scope"
	"github.com/dakik-dev/dakik/internal/automation/jobfile"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

// ExportJobs sends the jobs that ListJobs would list, as a file that ImportJobs reads.
func (s *Service) ExportJobs(
	ctx context.Context, request *automationv1.ExportJobsRequest, send func(*automationv1.ExportJobsResponse) error,
) error {
	file := spreadsheet.NewWriter(request.GetSeparator(), jobfile.Form.Names(), func(chunk []byte) error {
		return send(&automationv1.ExportJobsResponse{Chunk: chunk})
	})

	filters := jobFilters(&automationv1.ListJobsRequest{
		DeviceId:     request.GetDeviceId(),
		Labels:       request.GetLabels(),
		CommandType:  request.GetCommandType(),
		ScheduleType: request.GetScheduleType(),
		State:        request.GetState(),
		Name:         request.GetName(),
	})

	for after := int64(0); ; {
		inScope, err := store.JobsInScope(ctx, s.db, scope.From(ctx), request.GetDeviceId() != "")
		if err != nil {
			return err
		}

		rows, err := store.ListJobs(ctx, s.db, spreadsheet.ExportBatch, append(slices.Clip(filters), inScope, job.IDGT(after))...)
		if err != nil {
			return err
		}

		for _, row := range rows {
			if err := file.Write(jobfile.JobRow(row, s.now())...); err != nil {
				return err
			}

			after = row.ID
		}

		if len(rows) < spreadsheet.ExportBatch {
			return file.Flush()
		}
	}
}
