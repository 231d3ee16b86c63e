package automation

import (
	"context"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/scope"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/list"
)

// ReportHeartbeats moves the devices' last_seen_at. It registers no device, and never waits for dispatch.
func (s *Service) ReportHeartbeats(
	ctx context.Context, request *automationv1.ReportHeartbeatsRequest,
) (*automationv1.ReportHeartbeatsResponse, error) {
	ids := list.Distinct(request.GetDeviceIds())

	known, err := store.DevicesLabelled(ctx, s.db, ids, scope.From(ctx))
	if err != nil {
		return nil, err
	}

	if err := store.MarkSeen(ctx, s.db, list.Filter(ids, func(id string) bool { return known[id] }), s.now()); err != nil {
		return nil, err
	}

	return &automationv1.ReportHeartbeatsResponse{UnknownDeviceIds: list.Filter(ids, func(id string) bool { return !known[id] })}, nil
}
