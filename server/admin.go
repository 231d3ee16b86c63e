package server

import (
	"context"

	entsql "entgo.io/ent/dialect/sql"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/lease"
	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	"github.com/dakik-dev/dakik/gen/dakik/admin/v1/adminv1connect"
	"github.com/dakik-dev/dakik/internal/alert"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/auth"
	"github.com/dakik-dev/dakik/internal/subscription"
)

// adminHandler serves AdminService.
type adminHandler struct {
	*auth.Keys
	*audit.Trail
	*alert.Service
	*subscriptions

	config Config
}

// subscriptions lets a second Service be embedded.
type subscriptions = subscription.Service

func (h adminHandler) WatchAlerts(
	ctx context.Context, request *adminv1.WatchAlertsRequest, stream adminv1connect.AdminServiceWatchAlertsServerStream,
) error {
	return h.Service.WatchAlerts(ctx, request, stream.Send)
}

func (h adminHandler) GetStatus(ctx context.Context, _ *adminv1.GetStatusRequest) (*adminv1.GetStatusResponse, error) {
	status := &adminv1.GetStatusResponse{Version: h.config.Version, Replica: h.config.Replica}

	current, err := h.config.DB.Lease.Query().Where(unexpired).Only(ctx)
	if err == nil {
		status.Leader = &adminv1.Leader{Replica: current.Holder, Term: current.Term, Since: timestamppb.New(current.AcquiredAt)}
	} else if !ent.IsNotFound(err) {
		return nil, err
	}

	if status.Database, err = h.config.Database.DatabaseStatus(ctx); err != nil {
		return nil, err
	}

	if status.Targets, err = h.config.Automation.Targets(ctx); err != nil {
		return nil, err
	}

	if status.Brokers, err = h.config.Brokers.Status(ctx); err != nil {
		return nil, err
	}

	status.FailingDuties, err = h.config.Notification.FailingDuties(ctx)

	return status, err
}

// unexpired goes by the database's clock, as the lease does.
func unexpired(selector *entsql.Selector) {
	selector.Where(entsql.GT(lease.FieldExpiresAt, entsql.Raw("clock_timestamp()")))
}
