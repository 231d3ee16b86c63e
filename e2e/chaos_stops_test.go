//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/dakik-dev/dakik/e2e/history"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/sleep"
)

// Some stops are released before their valves' turn has come.
const (
	longestStopGap = 6 * time.Second
	longestStop    = 3 * time.Second
)

// wellOf is a device's label, and cropOf that of its pump's job alone. Each is shared by both kinds of device.
func wellOf(device string) map[string]string {
	return map[string]string{"well": fmt.Sprint("w", slices.Index(unlimitedDevices, device)%4)}
}

func cropOf(device string) map[string]string {
	return map[string]string{"crop": []string{"peach", "fig", "olive"}[slices.Index(unlimitedDevices, device)%3]}
}

// makeStops makes emergency stops of each kind in turn until the faults end. They come in pairs, which may overlap. A pair
// waits for the release of the one before, or slow calls would keep all other work on hold for good.
func (w *world) makeStops(ctx context.Context) {
	faults, cancel := context.WithDeadline(ctx, w.end)
	defer cancel()

	random := rand.New(rand.NewPCG(w.seed, uint64(len(lanes)+1)))
	upTo := func(longest time.Duration) time.Duration { return time.Duration(random.Int64N(int64(longest))) }

	// A stop on all would spoil most bursts, so their trial aims its own.
	kinds := 4
	if w.bursts {
		kinds = 3
	}

	for first := 0; sleep.For(faults, longestStopGap/4+upTo(longestStopGap*3/4)); first += 2 {
		var pair sync.WaitGroup

		for n := first; n < first+2; n++ {
			hold, devices := aimStop(n%kinds, random)
			hold.Stop = true
			delay, length := upTo(longestStop/2), upTo(longestStop)

			// Without it, a pump stops only if the service knows that it is on.
			if random.IntN(2) == 0 {
				hold.CommandType = "PUMP_STOP"
			}

			pair.Go(func() {
				sleep.For(ctx, delay)
				w.hold(ctx, fmt.Sprint("stop-", n), hold, devices, func(stop *history.Stop) {
					sleep.For(ctx, length)
					w.release(ctx, stop)
				})
			})
		}

		pair.Wait()
	}
}

// aimStop returns a hold of that kind, and the devices that it must cover.
func aimStop(kind int, random *rand.Rand) (*automationv1.Hold, []string) {
	one, other := gatewayDevices[random.IntN(len(gatewayDevices))], mqttDevices[random.IntN(len(mqttDevices))]

	byLabel := func(labelOf func(string) map[string]string) (*automationv1.Hold, []string) {
		return &automationv1.Hold{Labels: labelOf(one)},
			list.Filter(unlimitedDevices, func(device string) bool { return maps.Equal(labelOf(device), labelOf(one)) })
	}

	switch kind {
	case 0:
		return &automationv1.Hold{DeviceIds: []string{one, other}}, []string{one, other}
	case 1:
		return byLabel(cropOf)
	case 2:
		return byLabel(wellOf)
	default:
		return &automationv1.Hold{All: true}, allDevices
	}
}

// hold makes one, and records it once follow has done with it.
func (w *world) hold(ctx context.Context, request string, hold *automationv1.Hold, devices []string, follow func(*history.Stop)) {
	hold.Reason, hold.AckTimeout = request, durationpb.New(answerTimeout)

	created, last := timedCall(ctx, w.caller, w.Automation.CreateHold, &automationv1.CreateHoldRequest{Hold: hold, RequestId: request})
	if created != nil {
		stop := history.Stop{Hold: created.GetHold(), Devices: devices, Answered: time.Now()}

		follow(&stop)
		w.record(func(h *history.History) {
			h.Acknowledged.Stops, h.Acknowledged.Calls[stop.Hold] = append(h.Acknowledged.Stops, stop), last
		})
	}
}

func (w *world) release(ctx context.Context, stop *history.Stop) {
	stop.ReleaseAsked = time.Now()

	if call(ctx, w.caller, w.Automation.ReleaseHold, &automationv1.ReleaseHoldRequest{Id: stop.GetId()}) != nil {
		stop.Released = time.Now()
	}
}

// startWatering gives the last stop something to stop, whatever the faults have left. It leaves the other devices as
// they are, since a new start would remind the service of a pump that it had forgotten.
func (w *world) startWatering(ctx context.Context) {
	var jobs []*automationv1.Job

	w.record(func(h *history.History) { jobs = h.Acknowledged.Jobs })

	for _, job := range jobs {
		if slices.Contains([]string{gatewayDevices[0], mqttDevices[0]}, job.GetDeviceId()) &&
			slices.Contains([]string{"PUMP_START", "VALVE_OPEN"}, job.GetCommandType()) {
			w.trigger(ctx, "the last "+job.GetName(), job)
		}
	}
}

// stopEverything is the last stop, which is not released. It has no command of its own, so whatever the faults have made
// the service forget stays on.
func (w *world) stopEverything() {
	ctx, cancel := context.WithTimeout(w.t.Context(), waitTimeout)
	defer cancel()

	w.hold(ctx, "the last stop", &automationv1.Hold{All: true, Stop: true}, w.devices(), func(stop *history.Stop) {
		retryUntil(ctx, func() bool {
			progress := call(ctx, w.caller, w.Automation.GetHold, &automationv1.GetHoldRequest{Id: stop.GetId()}).GetProgress()
			if int(progress.GetConfirmed()) == len(stop.Devices) {
				stop.Confirmed = time.Now()
				w.t.Logf("all devices had confirmed the last stop after %s", time.Since(stop.Answered).Round(100*ms))
			}

			return progress.GetPending() == 0
		})
	})

	w.awaitRest(ctx, selectAllRunsEnded)
}
