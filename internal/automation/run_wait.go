package automation

import (
	"context"
	"time"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/list"
)

// explainWaits says why each queued run waits, and names the limit that any run waits for or was lost waiting for.
func explainWaits(ctx context.Context, from store.Sender, now time.Time, runs ...*automationv1.Run) error {
	if limited := list.Filter(runs, func(r *automationv1.Run) bool { return r.GetLimitId() != 0 }); len(limited) > 0 {
		names, err := store.LimitNames(ctx, from, list.Map(limited, (*automationv1.Run).GetLimitId))
		if err != nil {
			return err
		}

		for _, r := range limited {
			r.LimitName = names[r.GetLimitId()]
		}
	}

	queued := list.Filter(runs, func(r *automationv1.Run) bool { return r.GetStatus() == automationv1.RunStatus_RUN_STATUS_QUEUED })
	if len(queued) == 0 {
		return nil
	}

	inFlight, err := store.RunsInFlight(ctx, from, list.Map(queued, (*automationv1.Run).GetDeviceId))
	if err != nil {
		return err
	}

	for _, r := range queued {
		run.ExplainWait(r, inFlight[r.GetDeviceId()], now)
	}

	return nil
}
