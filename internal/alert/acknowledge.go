package alert

import (
	"cmp"
	"context"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/alert/cause"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/auth"
	"github.com/dakik-dev/dakik/internal/postgres"
)

const selectSeenItems = `SELECT id FROM alert_items i WHERE alert_id = $1 AND resolved_at IS NULL AND opened_revision <= $3 AND ` + inScope

// AcknowledgeAlert resolves the losses that the caller has seen.
func (s *Service) AcknowledgeAlert(ctx context.Context, request *adminv1.AcknowledgeAlertRequest) (*adminv1.AcknowledgeAlertResponse, error) {
	audience := audienceOf(ctx, request.GetLanguage())

	before, err := s.visibleAlert(ctx, audience, request.GetId())
	if err != nil {
		return nil, err
	}

	c := cause.Enum.Decode(before.GetCause())

	if !auth.CallerFrom(ctx).HasAny(c.Acknowledgers()) {
		return nil, apierror.New(apiv1.ErrorReason_ERROR_REASON_ROLE_MISSING, "your roles let you read alert %d, but not acknowledge it", before.GetId())
	}

	if !c.IsLoss() {
		return nil, apierror.New(apiv1.ErrorReason_ERROR_REASON_NOT_ACKNOWLEDGEABLE,
			"alert %d records no loss, and resolves by itself when its cause ends", before.GetId())
	}

	err = s.change(ctx, c, func(u *update) error {
		var ids []int64

		batch := postgres.IndexedBatch()
		postgres.CollectColumn(batch.Queue(selectSeenItems, before.GetId(), audience.Scope, cmp.Or(request.GetRevision(), before.GetRevision())), &ids)

		if err := u.tx.Send(ctx, batch); err != nil || len(ids) == 0 {
			return err
		}

		if err := u.resolve(ctx, ids, audit.ActorName(ctx)); err != nil {
			return err
		}

		acknowledged := &adminv1.Alert{
			Id: before.GetId(), Kind: before.GetKind(), Cause: before.GetCause(), Arguments: before.GetArguments(),
			Count: int32(len(ids)), AcknowledgedBy: audit.ActorName(ctx),
		}

		return audit.Record(ctx, u.tx, u.now, "AcknowledgeAlert", audit.Change{Resource: audit.Resource("alerts", before.GetId()), After: acknowledged})
	})
	if err != nil {
		return nil, err
	}

	after, err := s.visibleAlert(ctx, audience, request.GetId())

	return &adminv1.AcknowledgeAlertResponse{Alert: after}, err
}
