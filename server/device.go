package server

import (
	"context"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/gen/dakik/automation/v1/automationv1connect"
	"github.com/dakik-dev/dakik/internal/automation"
)

// deviceHandler serves DeviceService.
type deviceHandler struct {
	*automation.Service
}

func (h deviceHandler) ImportDevices(
	ctx context.Context,
	request *automationv1.ImportDevicesRequest,
	stream automationv1connect.DeviceServiceImportDevicesServerStream,
) error {
	return h.Service.ImportDevices(ctx, request, stream.Send)
}

func (h deviceHandler) ExportDevices(
	ctx context.Context,
	request *automationv1.ExportDevicesRequest,
	stream automationv1connect.DeviceServiceExportDevicesServerStream,
) error {
	return h.Service.ExportDevices(ctx, request, stream.Send)
}
