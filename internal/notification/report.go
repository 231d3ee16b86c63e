package notification

import (
	"context"
	"errors"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
)

// GetReport is not built yet.
func (s *Service) GetReport(context.Context, *notificationv1.GetReportRequest) (*notificationv1.GetReportResponse, error) {
	return nil, errors.ErrUnsupported
}

// ExportReport is not built yet.
func (s *Service) ExportReport(context.Context, *notificationv1.ExportReportRequest, func(*notificationv1.ExportReportResponse) error) error {
	return errors.ErrUnsupported
}
