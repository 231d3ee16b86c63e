//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/dakik-dev/dakik/e2e/history"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/sleep"
)

// pumpingPace is the time between two starts that are not a job's. Those never expire, so more would prolong the trial.
const pumpingPace = 2 * time.Second

// Unlike the other devices, the limited pumps go off by themselves, after a second.
var (
	gatewayPumps = []string{"pump-1", "pump-2", "pump-5", "pump-6"}
	mqttPumps    = []string{"pump-3", "pump-4", "pump-7", "pump-8"}
	limitedPumps = slices.Sorted(slices.Values(slices.Concat(gatewayPumps, mqttPumps)))
	oneSecond    = map[string]any{"duration_sec": 1}
)

// The limits cross: each well has two pumps on each feeder.
var pumpLimits = []*automationv1.Limit{
	{Name: "wells", Labels: map[string]string{"kind": "pump"}, GroupBy: "well", MaxActive: 2},
	{Name: "feeders", GroupBy: "feeder", CommandType: "PUMP_START", MaxActive: 3, MinStartGap: durationpb.New(250 * ms)},
}

func labelsOfPump(pump string) map[string]string {
	i := slices.Index(limitedPumps, pump)

	return map[string]string{"kind": "pump", "well": []string{"north", "south"}[i/4], "feeder": []string{"east", "west"}[i%2]}
}

func (w *world) setUpLimits(ctx context.Context) {
	for _, pump := range limitedPumps {
		call(ctx, w.caller, w.Device.CreateDevice, &automationv1.CreateDeviceRequest{Device: &automationv1.Device{Id: pump, Labels: labelsOfPump(pump)}})
	}

	for _, limit := range pumpLimits {
		require.NotNil(w.t, call(ctx, w.caller, w.Automation.CreateLimit, &automationv1.CreateLimitRequest{Limit: limit, RequestId: limit.GetName()}))

		groupOf := func(pump string) string { return limit.GetGroupBy() + " " + labelsOfPump(pump)[limit.GetGroupBy()] }

		for _, name := range list.Distinct(list.Map(limitedPumps, groupOf)) {
			group := history.Group{
				Name: name, Pumps: list.Filter(limitedPumps, func(pump string) bool { return groupOf(pump) == name }),
				MaxActive: int(limit.GetMaxActive()), MinStartGap: limit.GetMinStartGap().AsDuration(),
			}

			require.Greater(w.t, len(store.ShardsOf(group.Pumps)), 1, "%s is in one shard", name)
			w.record(func(h *history.History) { h.Groups = append(h.Groups, group) })
		}
	}
}

// pumpJobs alone ask for more than the wells can give. A stop for one pump of each frees some places early.
func (w *world) pumpJobs() (jobs []*automationv1.Job) {
	for i, pump := range limitedPumps {
		jobs = append(jobs, &automationv1.Job{
			Name: "start " + pump, DeviceId: pump, ScheduleExpr: "2s", CommandType: "PUMP_START", CommandPayload: w.object(oneSecond),
		})

		if i%4 == 0 {
			jobs = append(jobs, &automationv1.Job{Name: "stop " + pump, DeviceId: pump, ScheduleExpr: "3s", CommandType: "PUMP_STOP"})
		}
	}

	return jobs
}

// startPumps starts limited pumps by hand and through a workflow in turn, until the faults end.
func (w *world) startPumps(ctx context.Context) {
	var deeds sync.WaitGroup
	defer deeds.Wait()

	deeds.Go(func() { w.crowdWell(ctx, "south") })

	random := rand.New(rand.NewPCG(w.seed, uint64(len(lanes)+3)))

	for n := 0; time.Now().Before(w.end) && ctx.Err() == nil; n++ {
		request, pump := fmt.Sprint("pumping-", n), limitedPumps[random.IntN(len(limitedPumps))]

		if n%2 == 0 {
			deeds.Go(func() { w.startByHand(ctx, request, pump) })
		} else {
			deeds.Go(func() {
				w.start(ctx, history.Pumping, request, w.object(map[string]any{"request": request, "device": pump}))
			})
		}

		sleep.For(ctx, min(pumpingPace, time.Until(w.end)))
	}
}

// crowdWell starts all of a well's pumps at once. At first that gives the faults a line to strike. After them, it shows that the
// well still has all its places, and no more.
func (w *world) crowdWell(ctx context.Context, well string) {
	var calls sync.WaitGroup
	defer calls.Wait()

	for _, pump := range limitedPumps {
		if labelsOfPump(pump)["well"] == well {
			calls.Go(func() { w.startByHand(ctx, "crowd-"+pump, pump) })
		}
	}
}

func (w *world) startByHand(ctx context.Context, request, pump string) {
	w.sendCommand(ctx, &automationv1.SendCommandRequest{DeviceId: pump, CommandType: "PUMP_START", CommandPayload: w.object(oneSecond), RequestId: request})
}

// readStillQueued comes before the last stop, which would end a start that was left behind.
func (w *world) readStillQueued() {
	ctx, cancel := context.WithTimeout(w.t.Context(), waitTimeout)
	defer cancel()

	queued := readPages(func(token string) ([]*automationv1.Run, string) {
		page := call(ctx, w.caller, w.Automation.ListRuns, &automationv1.ListRunsRequest{Status: automationv1.RunStatus_RUN_STATUS_QUEUED, PageToken: token})
		require.NotNil(w.t, page, "the queue could not be read in time")

		return page.GetRuns(), page.GetNextPageToken()
	})

	w.record(func(h *history.History) { h.StillQueued = queued })
}

// runLimitedPump carries out a limited pump's start or stop.
func runLimitedPump(h *history.History, o order) {
	if o.Type == "PUMP_START" {
		h.PumpRuns = append(h.PumpRuns, history.PumpRun{Attempt: o.Attempt, Device: o.Device, From: o.At, Until: o.At.Add(o.Duration)})

		return
	}

	for i, run := range h.PumpRuns {
		if run.Device == o.Device && run.Until.After(o.At) {
			h.PumpRuns[i].Until = o.At
		}
	}
}
