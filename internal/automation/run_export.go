package automation

import (
	"cmp"
	"context"
	"math"
	"time"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/schedule"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

// runHeader is in the order of runCells.
var runHeader = []string{
	"id", "job_id", "job_name", "device_id", "command_type", "command_payload", "scheduled_at", "origin", "status",
	"outcome_unknown", "error_code", "error_message", "attempts", "sent_at", "next_attempt_at", "missed_count", "priority",
	"idempotency_key", "trace_id", "updated_at",
}

// ExportRuns sends the runs that ListRuns would list, as a file.
func (s *Service) ExportRuns(
	ctx context.Context, request *automationv1.ExportRunsRequest, send func(*automationv1.ExportRunsResponse) error,
) error {
	zone, err := schedule.LoadZone(request.GetTimezone())
	if err != nil {
		return apierror.Invalid("timezone", "%v", err)
	}

	file := spreadsheet.NewWriter(request.GetSeparator(), runHeader, func(chunk []byte) error {
		return send(&automationv1.ExportRunsResponse{Chunk: chunk})
	})

	wanted := &automationv1.ListRunsRequest{
		JobId:              request.GetJobId(),
		DeviceId:           request.GetDeviceId(),
		Status:             request.GetStatus(),
		FaultsOnly:         request.GetFaultsOnly(),
		OutcomeUnknownOnly: request.GetOutcomeUnknownOnly(),
	}

	for room := cmp.Or(int(request.GetLimit()), math.MaxInt); ; {
		wanted.PageSize = int32(min(room, spreadsheet.ExportBatch))

		listed, err := s.ListRuns(ctx, wanted)
		if err != nil {
			return err
		}

		for _, r := range listed.GetRuns() {
			if err := file.Write(runCells(r, listed.GetJobNames()[r.GetJobId()], zone)...); err != nil {
				return err
			}
		}

		room -= len(listed.GetRuns())

		if wanted.PageToken = listed.GetNextPageToken(); wanted.GetPageToken() == "" || room == 0 {
			return file.Flush()
		}
	}
}

func runCells(r *automationv1.Run, jobName string, zone *time.Location) []spreadsheet.Value {
	return []spreadsheet.Value{
		spreadsheet.Int(r.GetId()),
		spreadsheet.Int(r.GetJobId()),
		spreadsheet.Text(jobName),
		spreadsheet.Text(r.GetDeviceId()),
		spreadsheet.Text(r.GetCommandType()),
		spreadsheet.Text(spellPayload(r.GetCommandPayload())),
		spreadsheet.Time(convert.Time(r.GetScheduledAt(), time.Microsecond), zone),
		spreadsheet.Text(string(triggerTypes.Decode(r.GetOrigin()))),
		spreadsheet.Text(string(runStatuses.Decode(r.GetStatus()))),
		spreadsheet.Bool(r.GetOutcomeUnknown()),
		spreadsheet.Text(r.GetErrorCode()),
		spreadsheet.Text(r.GetErrorMessage()),
		spreadsheet.Int(r.GetAttempt()),
		spreadsheet.Time(convert.Time(r.GetSentAt(), time.Microsecond), zone),
		spreadsheet.Time(convert.Time(r.GetNextAttemptAt(), time.Microsecond), zone),
		spreadsheet.Int(r.GetMissedCount()),
		spreadsheet.Int(r.GetPriority()),
		spreadsheet.Text(r.GetIdempotencyKey()),
		spreadsheet.Text(r.GetTraceId()),
		spreadsheet.Time(convert.Time(r.GetUpdatedAt(), time.Microsecond), zone),
	}
}
