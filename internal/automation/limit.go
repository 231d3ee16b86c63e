package automation

import (
	"cmp"
	"context"
	"time"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/startlimit"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/api/fieldmask"
	"github.com/dakik-dev/dakik/internal/api/idempotency"
	"github.com/dakik-dev/dakik/internal/api/page"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// maxLimits keeps small what every replica caches. One limit serves any number of groups.
const maxLimits = 1000

var changeableLimitFields = []string{"name", "labels", "group_by", "per_device", "command_type", "max_active", "min_start_gap"}

// CreateLimit creates a limit.
func (s *Service) CreateLimit(ctx context.Context, request *automationv1.CreateLimitRequest) (*automationv1.CreateLimitResponse, error) {
	response, err := createOnce(ctx, s.db, request, func(tx *postgres.Tx) (*automationv1.CreateLimitResponse, idempotency.Made, error) {
		if err := lockLimits(ctx, tx, request.GetValidateOnly()); err != nil {
			return nil, idempotency.Made{}, err
		}

		row, err := s.writeLimit(ctx, tx, nil, request.GetLimit(), request.GetValidateOnly())
		if err != nil {
			return nil, idempotency.Made{}, err
		}

		return &automationv1.CreateLimitResponse{Limit: encodeLimit(row)}, idempotency.MadeRows(startlimit.Table, row.ID), nil
	})
	if err != nil {
		return nil, err
	}

	response.Status, err = s.limitStatus(ctx, response.GetLimit())

	return response, err
}

// ListLimits lists limits, oldest first.
func (s *Service) ListLimits(ctx context.Context, request *automationv1.ListLimitsRequest) (*automationv1.ListLimitsResponse, error) {
	wanted, err := page.Parse[int64](request)
	if err != nil {
		return nil, err
	}

	rows, err := s.db.StartLimit.Query().Where(startlimit.IDGT(wanted.AfterOr(0))).Order(ent.Asc(startlimit.FieldID)).Limit(wanted.Limit()).All(ctx)
	if err != nil {
		return nil, err
	}

	response := &automationv1.ListLimitsResponse{}
	response.Limits, response.NextPageToken = page.Fill(wanted, rows, func(row *ent.StartLimit) int64 { return row.ID }, encodeLimit)
	response.Statuses, err = store.LimitStatuses(ctx, s.db, list.Map(rows[:len(response.GetLimits())], store.LimitOf), s.now())

	return response, err
}

// UpdateLimit changes a limit.
func (s *Service) UpdateLimit(ctx context.Context, request *automationv1.UpdateLimitRequest) (*automationv1.UpdateLimitResponse, error) {
	patch, response := request.GetLimit(), &automationv1.UpdateLimitResponse{}

	if patch.GetId() == 0 && patch.GetName() == "" {
		return nil, apierror.Invalid("limit.id", "is required, or else limit.name")
	}

	err := s.retryTxWhileImporting(ctx, func(tx *postgres.Tx) error {
		if err := lockLimits(ctx, tx, request.GetValidateOnly()); err != nil {
			return err
		}

		old, err := findLimit(ctx, tx, patch.GetId(), patch.GetName(), cmp.Or(request.GetEtag(), patch.GetEtag()))
		if err != nil {
			return err
		}

		merged := encodeLimit(old)
		if err := fieldmask.Merge(merged, patch, request.GetUpdateMask(), changeableLimitFields); err != nil {
			return err
		}

		row, err := s.writeLimit(ctx, tx, old, merged, request.GetValidateOnly())
		if err == nil {
			response.Limit = encodeLimit(row)
		}

		return err
	})
	if err != nil {
		return nil, err
	}

	response.Status, err = s.limitStatus(ctx, response.GetLimit())

	return response, err
}

// DeleteLimit deletes a limit.
func (s *Service) DeleteLimit(ctx context.Context, request *automationv1.DeleteLimitRequest) (*automationv1.DeleteLimitResponse, error) {
	if request.GetId() == 0 && request.GetName() == "" {
		return nil, apierror.Invalid("id", "is required, or else name")
	}

	return &automationv1.DeleteLimitResponse{}, s.retryTxWhileImporting(ctx, func(tx *postgres.Tx) error {
		if err := lockLimits(ctx, tx, false); err != nil {
			return err
		}

		old, err := findLimit(ctx, tx, request.GetId(), request.GetName(), request.GetEtag())
		if err != nil {
			return err
		}

		if err := tx.StartLimit.DeleteOne(old).Exec(ctx); err != nil {
			return err
		}

		now := s.now()
		if err := s.dispatcher.ApplyLimitChange(ctx, tx, store.LimitOf(old), nil, now); err != nil {
			return err
		}

		return audit.Record(ctx, tx, now, "DeleteLimit", audit.Change{Resource: audit.Resource("limits", old.ID), Before: encodeLimit(old)})
	})
}

// lockLimits keeps out every pass and every other change of a limit, unless for a dry run.
func lockLimits(ctx context.Context, tx *postgres.Tx, dryRun bool) error {
	if dryRun {
		return nil
	}

	return store.LockShards(ctx, tx, store.AllShards()...)
}

// findLimit goes by the name if there is no id.
func findLimit(ctx context.Context, tx *postgres.Tx, id int64, name, etag string) (*ent.StartLimit, error) {
	which, missing := startlimit.ID(id), apierror.NotFound("limit", id)
	if id == 0 {
		which, missing = startlimit.Name(name), apierror.New(apiv1.ErrorReason_ERROR_REASON_NOT_FOUND, "there is no limit named %q", name)
	}

	row, err := tx.StartLimit.Query().Where(which).Only(ctx)
	if ent.IsNotFound(err) {
		return nil, missing
	} else if err != nil {
		return nil, err
	}

	return row, apierror.IfStale(etag, convert.Etag(row.Version), "limit %d has changed since it was read; read it again", row.ID)
}

// writeLimit stores and audits a new limit or, if old is not nil, that one's next version.
func (s *Service) writeLimit(ctx context.Context, tx *postgres.Tx, old *ent.StartLimit, wanted *automationv1.Limit, dryRun bool) (*ent.StartLimit, error) {
	catalog, err := s.catalogs.ReadIn(ctx, tx)
	if err != nil {
		return nil, err
	}

	now := s.now()

	row, err := decodeLimit(wanted, catalog.Types, now)
	if err != nil {
		return nil, apierror.Under("limit", err)
	}

	if old != nil {
		row.ID, row.Version, row.CreatedAt = old.ID, old.Version, old.CreatedAt
	} else if catalog.Limits.Count() >= maxLimits {
		return nil, apierror.Invalid("limit", "there are %d limits already; with group_by, one serves any number of groups", maxLimits)
	}

	taken, err := tx.StartLimit.Query().Where(startlimit.Name(row.Name), startlimit.IDNEQ(row.ID)).Exist(ctx)
	if taken {
		err = apierror.Field(apiv1.ErrorReason_ERROR_REASON_ALREADY_EXISTS, "limit.name", "there is a limit named %q already", row.Name)
	}

	if err != nil || dryRun {
		return row, err
	}

	if row, err = saveLimit(ctx, tx, row); err != nil {
		return nil, err
	}

	return row, s.applyLimit(ctx, tx, old, row, now)
}

func saveLimit(ctx context.Context, tx *postgres.Tx, row *ent.StartLimit) (*ent.StartLimit, error) {
	set := func(m *ent.StartLimitMutation) {
		m.SetName(row.Name)
		m.SetLabels(row.Labels)
		m.SetGroupBy(row.GroupBy)
		m.SetPerDevice(row.PerDevice)
		m.SetCommandType(row.CommandType)
		m.SetMaxActive(row.MaxActive)
		m.SetMinStartGap(row.MinStartGap)
		m.SetUpdatedAt(row.UpdatedAt)
	}

	if row.ID == 0 {
		create := tx.StartLimit.Create().SetCreatedAt(row.CreatedAt)
		set(create.Mutation())

		return create.Save(ctx)
	}

	update := tx.StartLimit.UpdateOneID(row.ID).AddVersion(1)
	set(update.Mutation())

	return update.Save(ctx)
}

func (s *Service) applyLimit(ctx context.Context, tx *postgres.Tx, old, row *ent.StartLimit, now time.Time) error {
	var before *run.Limit

	action, change := "CreateLimit", audit.Change{Resource: audit.Resource("limits", row.ID), After: encodeLimit(row)}
	if old != nil {
		action, change.Before, before = "UpdateLimit", encodeLimit(old), store.LimitOf(old)
	}

	if err := s.dispatcher.ApplyLimitChange(ctx, tx, before, store.LimitOf(row), now); err != nil {
		return err
	}

	return audit.Record(ctx, tx, now, action, change)
}

// limitStatus counts devices, and so is called with no shard locked.
func (s *Service) limitStatus(ctx context.Context, limit *automationv1.Limit) (*automationv1.LimitStatus, error) {
	selection := &run.Limit{ID: limit.GetId(), Labels: limit.GetLabels(), GroupBy: limit.GetGroupBy(), PerDevice: limit.GetPerDevice()}
	statuses, err := store.LimitStatuses(ctx, s.db, []*run.Limit{selection}, s.now())

	return statuses[limit.GetId()], err
}
