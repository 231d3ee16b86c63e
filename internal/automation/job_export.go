package automation

import (
	"context"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/automation/jobfile"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

// ExportJobs sends the jobs that ListJobs would list, as a file that ImportJobs reads.
func (s *Service) ExportJobs(
	ctx context.Context, request *automationv1.ExportJobsRequest, send func(*automationv1.ExportJobsResponse) error,
) error {
	file := spreadsheet.NewWriter(request.GetSeparator(), jobfile.Form.Names(), func(chunk []byte) error {
		return send(&automationv1.ExportJobsResponse{Chunk: chunk})
	})

	wanted := &automationv1.ListJobsRequest{
		PageSize:     spreadsheet.ExportBatch,
		DeviceId:     request.GetDeviceId(),
		Labels:       request.GetLabels(),
		CommandType:  request.GetCommandType(),
		ScheduleType: request.GetScheduleType(),
		State:        request.GetState(),
		Name:         request.GetName(),
	}

	for {
		listed, err := s.ListJobs(ctx, wanted)
		if err != nil {
			return err
		}

		for _, job := range listed.GetJobs() {
			if err := file.Write(jobfile.JobRow(job, s.now())...); err != nil {
				return err
			}
		}

		if wanted.PageToken = listed.GetNextPageToken(); wanted.GetPageToken() == "" {
			return file.Flush()
		}
	}
}
