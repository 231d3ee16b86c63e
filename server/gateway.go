package server

import (
	"context"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/gen/dakik/automation/v1/automationv1connect"
	"github.com/dakik-dev/dakik/internal/automation"
)

// gatewayHandler serves GatewayService.
type gatewayHandler struct {
	*automation.Service

	polls longPolls
}

func (h gatewayHandler) ReceiveCommands(
	ctx context.Context,
	request *automationv1.ReceiveCommandsRequest,
	stream automationv1connect.GatewayServiceReceiveCommandsServerStream,
) error {
	return h.Service.ReceiveCommands(ctx, request, stream.Send)
}

func (h gatewayHandler) PollCommands(
	ctx context.Context, request *automationv1.PollCommandsRequest,
) (*automationv1.PollCommandsResponse, error) {
	return longPoll(ctx, h.polls, request, h.Service.PollCommands)
}
