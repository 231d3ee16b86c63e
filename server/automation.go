package server

import (
	"context"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/gen/dakik/automation/v1/automationv1connect"
	"github.com/dakik-dev/dakik/internal/automation"
)

// automationHandler serves AutomationService.
type automationHandler struct {
	*automation.Service
}

func (h automationHandler) ImportJobs(
	ctx context.Context,
	request *automationv1.ImportJobsRequest,
	stream automationv1connect.AutomationServiceImportJobsServerStream,
) error {
	return h.Service.ImportJobs(ctx, request, stream.Send)
}

func (h automationHandler) ExportJobs(
	ctx context.Context,
	request *automationv1.ExportJobsRequest,
	stream automationv1connect.AutomationServiceExportJobsServerStream,
) error {
	return h.Service.ExportJobs(ctx, request, stream.Send)
}

func (h automationHandler) ExportRuns(
	ctx context.Context,
	request *automationv1.ExportRunsRequest,
	stream automationv1connect.AutomationServiceExportRunsServerStream,
) error {
	return h.Service.ExportRuns(ctx, request, stream.Send)
}

func (h automationHandler) WatchEvents(
	ctx context.Context,
	request *automationv1.WatchEventsRequest,
	stream automationv1connect.AutomationServiceWatchEventsServerStream,
) error {
	return h.Service.WatchEvents(ctx, request, stream.Send)
}
