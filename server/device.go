package server

import (
	"github.com/dakik-dev/dakik/gen/dakik/automation/v1/automationv1connect"
	"github.com/dakik-dev/dakik/internal/automation"
)

// deviceHandler serves DeviceService.
type deviceHandler struct {
	*automation.Service
	unfinishedDevice
}

type unfinishedDevice struct {
	automationv1connect.UnimplementedDeviceServiceHandler
}
