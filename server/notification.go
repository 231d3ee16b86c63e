package server

import (
	"context"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/gen/dakik/notification/v1/notificationv1connect"
	"github.com/dakik-dev/dakik/internal/notification"
)

// notificationHandler serves NotificationService.
type notificationHandler struct {
	*notification.Service
}

func (h notificationHandler) ExportRecipients(
	ctx context.Context,
	request *notificationv1.ExportRecipientsRequest,
	stream notificationv1connect.NotificationServiceExportRecipientsServerStream,
) error {
	return h.Service.ExportRecipients(ctx, request, stream.Send)
}

func (h notificationHandler) ExportReport(
	ctx context.Context,
	request *notificationv1.ExportReportRequest,
	stream notificationv1connect.NotificationServiceExportReportServerStream,
) error {
	return h.Service.ExportReport(ctx, request, stream.Send)
}
