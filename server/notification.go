package server

import (
	"context"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/gen/dakik/notification/v1/notificationv1connect"
	"github.com/dakik-dev/dakik/internal/notification"
)

// notificationHandler serves NotificationService.
type notificationHandler struct {
	*notification.Service
}

func (h notificationHandler) GetRun(ctx context.Context, request *notificationv1.GetRunRequest) (*notificationv1.GetRunResponse, error) {
	response, err := h.Service.GetRun(ctx, request)
	if err == nil {
		hideNamesFromViewers(ctx, response.GetRun())
	}

	return response, err
}

func (h notificationHandler) ListRuns(ctx context.Context, request *notificationv1.ListRunsRequest) (*notificationv1.ListRunsResponse, error) {
	response, err := h.Service.ListRuns(ctx, request)
	hideNamesFromViewers(ctx, response.GetRuns()...)

	return response, err
}

func (h notificationHandler) ExportRecipients(
	ctx context.Context,
	request *notificationv1.ExportRecipientsRequest,
	stream notificationv1connect.NotificationServiceExportRecipientsServerStream,
) error {
	return h.Service.ExportRecipients(ctx, request, stream.Send)
}

// hideNamesFromViewers leaves them the counts, and no person's data.
func hideNamesFromViewers(ctx context.Context, runs ...*notificationv1.Run) {
	if callerOf(ctx).HasAny([]apiv1.Role{apiv1.Role_ROLE_ADMIN, apiv1.Role_ROLE_MAIL_ADMIN, apiv1.Role_ROLE_APPROVER}) {
		return
	}

	for _, run := range runs {
		run.ApprovedBy, run.CancelledBy = "", ""
	}
}
