package automation

import (
	"cmp"
	"context"
	"math"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/automation/jobfile"
	"github.com/dakik-dev/dakik/internal/schedule"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

// ExportRuns sends the runs that ListRuns would list, as a file.
func (s *Service) ExportRuns(
	ctx context.Context, request *automationv1.ExportRunsRequest, send func(*automationv1.ExportRunsResponse) error,
) error {
	zone, err := schedule.LoadZone(request.GetTimezone())
	if err != nil {
		return apierror.Invalid("timezone", "%v", err).Because(apiv1.ErrorCause_ERROR_CAUSE_NOT_A_ZONE, "text", request.GetTimezone())
	}

	file := spreadsheet.NewWriter(request.GetSeparator(), jobfile.RunHeader, func(chunk []byte) error {
		return send(&automationv1.ExportRunsResponse{Chunk: chunk})
	})

	wanted := &automationv1.ListRunsRequest{
		JobId:              request.GetJobId(),
		DeviceId:           request.GetDeviceId(),
		Status:             request.GetStatus(),
		FaultsOnly:         request.GetFaultsOnly(),
		OutcomeUnknownOnly: request.GetOutcomeUnknownOnly(),
		From:               request.GetFrom(),
		Until:              request.GetUntil(),
		Labels:             request.GetLabels(),
		CommandType:        request.GetCommandType(),
		HoldId:             request.GetHoldId(),
	}

	for room := cmp.Or(int(request.GetLimit()), math.MaxInt); ; {
		wanted.PageSize = int32(min(room, spreadsheet.ExportBatch))

		listed, err := s.ListRuns(ctx, wanted)
		if err != nil {
			return err
		}

		for _, r := range listed.GetRuns() {
			if err := file.Write(jobfile.RunRow(r, listed.GetJobNames()[r.GetJobId()], zone)...); err != nil {
				return err
			}
		}

		room -= len(listed.GetRuns())

		if wanted.PageToken = listed.GetNextPageToken(); wanted.GetPageToken() == "" || room == 0 {
			return file.Flush()
		}
	}
}
