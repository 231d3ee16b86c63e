package server

import (
	"context"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/gen/dakik/automation/v1/automationv1connect"
	"github.com/dakik-dev/dakik/internal/automation"
)

// automationHandler serves AutomationService and GatewayService.
type automationHandler struct {
	*automation.Service
}

func (h automationHandler) WatchEvents(
	ctx context.Context,
	request *automationv1.WatchEventsRequest,
	stream automationv1connect.AutomationServiceWatchEventsServerStream,
) error {
	return h.Service.WatchEvents(ctx, request, stream.Send)
}

func (h automationHandler) ReceiveCommands(
	ctx context.Context,
	request *automationv1.ReceiveCommandsRequest,
	stream automationv1connect.GatewayServiceReceiveCommandsServerStream,
) error {
	return h.Service.ReceiveCommands(ctx, request, stream.Send)
}
