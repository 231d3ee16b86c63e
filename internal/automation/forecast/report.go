package forecast

import (
	"cmp"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/list"
)

const maxMisfits = 20

// View is the part of a forecast that a caller gets.
type View struct {
	From, Until time.Time
	// FromNow says that the runs which are waiting already count too.
	FromNow bool
	// Devices are those to show, by id.
	Devices map[string]*run.Device
	// Drafts has the id to show for each job that is being tried out.
	Drafts  map[int64]int64
	GroupBy string
	MaxRuns int
}

// Report counts the entries in view, and describes the first.
func (v View) Report(entries []*Entry) *automationv1.ForecastResponse {
	entries = list.Filter(entries, func(e *Entry) bool {
		return v.Devices[e.DeviceID] != nil && (v.FromNow || !e.ScheduledAt.Before(v.From))
	})

	slices.SortFunc(entries, func(a, b *Entry) int {
		return cmp.Or(a.ScheduledAt.Compare(b.ScheduledAt), cmp.Compare(a.DeviceID, b.DeviceID), cmp.Compare(a.JobID, b.JobID))
	})

	v.GroupBy = cmp.Or(v.GroupBy, v.usualGroupBy())

	return &automationv1.ForecastResponse{
		Runs: list.Map(entries[:min(len(entries), v.MaxRuns)], v.describe), Truncated: len(entries) > v.MaxRuns,
		Summary: v.summarise(entries), GroupBy: v.GroupBy,
	}
}

// usualGroupBy is that of the devices' oldest limit that has one.
func (v View) usualGroupBy() string {
	var oldest *run.Limit

	for _, d := range v.Devices {
		for _, l := range d.Limits {
			if l.GroupBy != "" && (oldest == nil || l.ID < oldest.ID) {
				oldest = l
			}
		}
	}

	return cmp.Or(oldest, &run.Limit{}).GroupBy
}

func (v View) summarise(entries []*Entry) *automationv1.ForecastSummary {
	summary, counts := &automationv1.ForecastSummary{From: timestamppb.New(v.From), Until: timestamppb.New(v.Until)}, map[automationv1.ForecastOutcome]int32{}

	for _, e := range entries {
		if counts[e.Outcome()]++; e.cutByJob() {
			summary.CutShortCount++
		}

		if !e.misfit() {
			continue
		}

		if summary.MisfitCount++; len(summary.GetMisfits()) < maxMisfits {
			summary.Misfits = append(summary.Misfits, v.describe(e))
		}
	}

	summary.OnTimeCount = counts[automationv1.ForecastOutcome_FORECAST_OUTCOME_ON_TIME]
	summary.DelayedCount = counts[automationv1.ForecastOutcome_FORECAST_OUTCOME_DELAYED]
	summary.HeldCount = counts[automationv1.ForecastOutcome_FORECAST_OUTCOME_HELD]
	summary.LostCount = counts[automationv1.ForecastOutcome_FORECAST_OUTCOME_LOST]

	return summary
}

func (v View) describe(e *Entry) *automationv1.ForecastRun {
	described := &automationv1.ForecastRun{
		DeviceId: e.DeviceID, JobId: e.JobID, JobName: e.JobName, Group: v.Devices[e.DeviceID].Labels[v.GroupBy],
		CommandType: e.CommandType, CommandPayload: convert.Struct(e.CommandPayload), ScheduledAt: timestamppb.New(e.ScheduledAt),
		Outcome: e.Outcome(), StartsAt: convert.Timestamp(e.StartsAt), EndsAt: convert.Timestamp(e.EndsAt),
		WaitReason: e.Waited.Reason, LimitName: e.Waited.LimitName, HoldId: cmp.Or(e.CutBy, e.Run).HoldID, CutShort: e.CutBy != nil, Tight: e.tight(),
	}

	if id, draft := v.Drafts[e.JobID]; draft {
		described.JobId, described.Draft = id, true
	}

	if e.Status == run.Failed {
		described.ErrorCode, described.ErrorMessage = e.ErrorCode, e.ErrorMessage
	}

	if e.ClosedValves > 0 {
		described.ClosedValves = durationpb.New(e.ClosedValves)
	}

	if e.Adjustment != nil {
		described.AdjustmentPercent = e.Adjustment.Percent
	}

	return described
}
