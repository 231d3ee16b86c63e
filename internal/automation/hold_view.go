package automation

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/hold"
	"github.com/dakik-dev/dakik/ent/predicate"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/scope"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// holdView is what a caller sees of holds. One who is limited to some devices sees the holds that were made within that
// limit, and of the others those that touch one of their devices, as far as they do.
type holdView struct {
	scope scope.Scope
	// touched has the caller's devices that each hold touches.
	touched map[int64][]string
}

// holdView leaves out the holds that had ended by since.
func (s *Service) holdView(ctx context.Context, since time.Time) (holdView, error) {
	view := holdView{scope: scope.From(ctx), touched: map[int64][]string{}}
	if !view.scope.Limited() {
		return view, nil
	}

	now := s.now()
	doubt := s.doubt(now)

	// A large scope takes a while to walk.
	if found, err := store.AnyHoldBeyond(ctx, s.db, view.scope, doubt.Earliest(since)); err != nil || !found {
		return view, err
	}

	mine, err := store.TouchedDevices(ctx, s.db, &run.Hold{Scope: view.scope}, doubt.Earliest(now))
	if err != nil {
		return view, err
	}

	for some := range slices.Chunk(mine, store.BatchSize) {
		_, touching, err := store.HoldsTouching(ctx, s.db, some, since, store.Forever, now, doubt)
		if err != nil {
			return view, err
		}

		for _, id := range some {
			for _, h := range touching[id] {
				view.touched[h.ID] = append(view.touched[h.ID], id)
			}
		}
	}

	return view, nil
}

// visibleHold returns a hold, unless the caller may not see it.
func (s *Service) visibleHold(ctx context.Context, id int64) (*ent.Hold, holdView, error) {
	row, err := s.db.Hold.Get(ctx, id)
	if err != nil {
		return nil, holdView{}, postgres.IfNotFound(err, "hold", id)
	}

	view := holdView{scope: scope.From(ctx)}
	if view.within(row) {
		return row, view, nil
	}

	if view, err = s.holdView(ctx, time.Time{}); err == nil && len(view.touched[id]) == 0 {
		err = apierror.NotFound("hold", id)
	}

	return row, view, err
}

// within reports whether the hold can cover none but the caller's devices.
func (v holdView) within(row *ent.Hold) bool {
	return v.scope.Includes(row.Scope)
}

func (v holdView) filter() []predicate.Hold {
	if !v.scope.Limited() {
		return nil
	}

	return []predicate.Hold{hold.Or(postgres.Contains(hold.FieldScope, map[string]string(v.scope)), hold.IDIn(slices.Collect(maps.Keys(v.touched))...))}
}

// devicesToCount is nil for all of the hold's.
func (v holdView) devicesToCount(row *ent.Hold) []string {
	if v.within(row) {
		return nil
	}

	return v.touched[row.ID]
}

// narrow leaves out the devices that the caller may not see.
func (v holdView) narrow(row *ent.Hold, encoded *automationv1.Hold) *automationv1.Hold {
	if !v.within(row) && len(row.DeviceIds) > 0 {
		encoded.DeviceIds = v.touched[row.ID]
	}

	return encoded
}
