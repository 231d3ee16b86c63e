package automation

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/hold"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/scope"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// checkMayCancel keeps a limited caller from cancelling the command of a hold that they could not release.
func checkMayCancel(ctx context.Context, tx *postgres.Tx, r *run.Run) error {
	if !scope.From(ctx).Limited() || !r.Safe || r.HoldID == 0 {
		return nil
	}

	row, err := tx.Hold.Get(ctx, r.HoldID)
	if err != nil || mayRelease(ctx, row) {
		return ent.MaskNotFound(err)
	}

	return apierror.New(apiv1.ErrorReason_ERROR_REASON_OUT_OF_SCOPE,
		"run %d is the command of somebody else's hold %d, so a caller who is limited to some devices cannot cancel it", r.ID, row.ID)
}

// mayRelease reports whether the caller has no limit, or made the hold within the limit that they have.
func mayRelease(ctx context.Context, row *ent.Hold) bool {
	actor, _ := audit.ActorOf(ctx)
	limit := scope.From(ctx)

	return !limit.Limited() || row.ActorID == actor.ID && limit.Includes(row.Scope)
}

// checkKeepsHolds is labelsGuard for one job.
func (s *Service) checkKeepsHolds(ctx context.Context, tx *postgres.Tx, old, changed *jobdef.Job, now time.Time) error {
	guard, err := s.guardLabels(ctx, tx, []*jobdef.Job{old}, now)
	if err != nil {
		return err
	}

	return guard.check(old, changed)
}

// labelsGuard keeps a limited caller from taking a job out of a hold that they could not release, by changing its
// labels. The zero value allows everything.
type labelsGuard struct {
	devices store.Devices
	holds   run.Holds
	// own are the ids of those that the caller could release.
	own []int64
}

// guardLabels returns the guard of some stored jobs.
func (s *Service) guardLabels(ctx context.Context, tx *postgres.Tx, jobs []*jobdef.Job, now time.Time) (guard labelsGuard, err error) {
	if !scope.From(ctx).Limited() {
		return guard, nil
	}

	if guard.devices, err = store.LoadDevices(ctx, tx, jobdef.DeviceIDs(jobs...)); err != nil {
		return guard, err
	}

	if guard.holds, err = store.LoadHoldsBetween(ctx, tx, guard.devices, store.LabelsOf(jobs...), now, store.Forever, s.doubt(now)); err != nil {
		return guard, err
	}

	actor, _ := audit.ActorOf(ctx)
	made, err := tx.Hold.Query().Where(hold.ActorID(actor.ID), store.HoldNotEnded(now, s.doubt(now))).All(ctx)
	guard.own = list.Map(list.Filter(made, func(row *ent.Hold) bool { return mayRelease(ctx, row) }), func(row *ent.Hold) int64 { return row.ID })

	return guard, err
}

func (g labelsGuard) check(old, changed *jobdef.Job) error {
	device := g.devices[old.DeviceID]
	if device == nil || maps.Equal(old.Labels, changed.Labels) {
		return nil
	}

	after := g.holds.Covering(device, run.Source{Labels: changed.Labels})

	for _, h := range g.holds.Covering(device, run.Source{Labels: old.Labels}) {
		if h.ReleasedAt == nil && !slices.Contains(after, h) && !slices.Contains(g.own, h.ID) {
			return apierror.Field(apiv1.ErrorReason_ERROR_REASON_OUT_OF_SCOPE, "labels",
				"this would take the job out of somebody else's hold %d, which a caller who is limited to some devices cannot do", h.ID)
		}
	}

	return nil
}
