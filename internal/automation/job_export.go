package automation

import (
	"context"
	"time"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

// ExportJobs sends the jobs that ListJobs would list, as a file that ImportJobs reads.
func (s *Service) ExportJobs(
	ctx context.Context, request *automationv1.ExportJobsRequest, send func(*automationv1.ExportJobsResponse) error,
) error {
	file := spreadsheet.NewWriter(request.GetSeparator(), jobForm.Names(), func(chunk []byte) error {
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
			cells := list.Map(spellJob(job, zoneOf(job)), spreadsheet.Text)

			if err := file.Write(append(cells, spreadsheet.Bool(hasRunItsCourse(job, s.now())))...); err != nil {
				return err
			}
		}

		if wanted.PageToken = listed.GetNextPageToken(); wanted.GetPageToken() == "" {
			return file.Flush()
		}
	}
}

// hasRunItsCourse reports whether the job would not fire again even if it were enabled.
func hasRunItsCourse(job *automationv1.Job, now time.Time) bool {
	if job.GetNextRunAt() != nil {
		return false
	}

	_, err := Preview(&automationv1.PreviewScheduleRequest{
		ScheduleType: job.GetScheduleType(), ScheduleExpr: job.GetScheduleExpr(), Timezone: job.GetTimezone(),
		ValidFrom: job.GetValidFrom(), ValidTo: job.GetValidTo(), Count: 1,
	}, now)

	return err != nil
}
