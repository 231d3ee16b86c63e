package automation_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/list"
)

// TestPreparationChangesNothingThatDevicesOrCallersSee plays one seeded history on two servers, of which only one prepares, and
// compares them after each step.
func TestPreparationChangesNothingThatDevicesOrCallersSee(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()

			plain, preparing := newTwin(t, seed, false), newTwin(t, seed, true)

			for round := range 8 {
				for _, step := range []func(*twin){(*twin).approach, (*twin).touch, (*twin).touch, (*twin).touch, (*twin).reach, (*twin).answer} {
					step(plain)
					step(preparing)
					require.Equal(t, plain.view(), preparing.view(), "round %d", round)
				}
			}

			require.Zero(t, plain.count(publishedRuns))
			require.Greater(t, preparing.count(publishedRuns), 10)
			require.Greater(t, preparing.prepared, preparing.count(publishedRuns), "nothing was taken back")
		})
	}
}

var twinDevices = []string{"a", "b", "c", "d", "e", "f", "g", "h", "i", "j"}

type twin struct {
	simulation

	prepares bool
	prepared int
	holds    []*automationv1.CreateHoldResponse
	// answered is how many of the received commands have had their chance of a result.
	answered int
}

func newTwin(t *testing.T, seed uint64, prepares bool) *twin {
	t.Helper()

	w := &twin{simulation: simulation{fixture: preparingFixture(t), random: rand.New(rand.NewPCG(seed, 0))}, prepares: prepares}

	for i, id := range twinDevices {
		w.labelled(fmt.Sprint("well=", i%4), id)
		w.jobs = append(w.jobs, w.create(w.deviceField(id), everyMinute, oneOf(w, start, start, stop), `"retry": {"delays": ["20s"]}`,
			oneOf(w, `"ack_timeout": "10s"`, `"ack_timeout": "59s"`)))
	}

	return w
}

func oneOf[Item any](w *twin, items ...Item) Item {
	return pick(&w.simulation, items...)
}

func (*twin) deviceField(id string) string {
	return fmt.Sprintf(`"device_id": %q`, id)
}

func (w *twin) instant() time.Time {
	return w.Clock.Now().Truncate(time.Minute).Add(time.Minute)
}

func (w *twin) wait(by time.Duration) {
	commands := w.advance(by)
	slices.SortStableFunc(commands, func(a, b *automationv1.Command) int { return strings.Compare(a.GetDeviceId(), b.GetDeviceId()) })
	w.received = append(w.received, commands...)
}

func (w *twin) approach() {
	w.wait(w.Clock.Until(w.instant()) - 1500*time.Millisecond)

	if w.prepares {
		w.Prepare()
		w.prepared += w.count(preparedRuns)
	}
}

// touch does something that a caller or a device may do between the preparation and the instant.
func (w *twin) touch() {
	id, job := oneOf(w, twinDevices...), oneOf(w, w.jobs...)
	until := fmt.Sprintf(`"until": %q`, w.instant().Add(30*time.Second).Format(time.RFC3339))
	once := fmt.Sprintf(`"schedule_type": "SCHEDULE_TYPE_ONCE", "schedule_expr": %q`, w.instant().Format(time.RFC3339))

	oneOf(w,
		func() { w.send(w.deviceField(id), oneOf(w, start, stop, restart)) },
		func() { w.trigger(job) },
		func() { w.change(job, oneOf(w, `"enabled": false`, `"enabled": true`, `"priority": 5`, start, stop)) },
		func() { w.create(w.deviceField(id), once, oneOf(w, stop, restart), oneOf(w, ``, `"priority": 1`)) },
		func() { w.label(id, fmt.Sprintf(`{"well": "%d"}`, w.random.IntN(4))) },
		func() { w.setDevice(id, fmt.Sprintf(`"address": "%s%d"`, id, w.random.IntN(2)), "address") },
		func() { w.setDevice(id, oneOf(w, `"retired": true`, `"retired": false`), "retired") },
		func() { w.addHold(id, until) },
		func() { w.addHold(id, until) },
		w.releaseHold,
		func() { w.addAdjustment(w.adjustmentRequest(until)) },
		func() {
			w.limit(fmt.Sprintf(`"name": "%d", "labels": {"well": "0"}, "command_type": "PUMP_START", "max_active": 1`, w.random.Int()))
		},
		w.answerLate,
	)()

	if w.wait(oneOf(w, 0, 400*time.Millisecond)); oneOf(w, false, true) && w.prepares {
		before := w.count(preparedRuns)
		w.Prepare()
		w.prepared += max(0, w.count(preparedRuns)-before)
	}
}

func (w *twin) addHold(id, until string) {
	w.holds = append(w.holds, w.hold(strings.Join([]string{
		oneOf(w, fmt.Sprintf(`"device_ids": [%q]`, id), `"labels": {"well": "1"}`), until, `"allow_empty": true, "ack_timeout": "5s"`,
		oneOf(w, `"stop": false`, `"stop": true`, `"command_type": "PUMP_STOP"`, fmt.Sprintf(`"starts_at": %q`, w.instant().Format(time.RFC3339))),
	}, ", ")))
}

func (w *twin) releaseHold() {
	if len(w.holds) > 0 {
		// It may have ended.
		_ = w.release(w.holds[len(w.holds)-1])
	}
}

func (w *twin) answerLate() {
	if len(w.received) > 0 {
		w.ack(oneOf(w, w.received[max(0, len(w.received)-len(twinDevices)):]...))
	}
}

// reach comes to the instant: on time, late, or with only the first pass of each shard done before somebody touches a device.
func (w *twin) reach() {
	w.Clock.Advance(w.Clock.Until(w.instant()))

	oneOf(w, func() {}, func() { w.Clock.Advance(2 * time.Second) }, func() {
		for _, shard := range store.AllShards() {
			w.passUntilSent(shard)
		}

		job := oneOf(w, w.jobs...)

		oneOf(w,
			func() { w.change(job, `"priority": 7`) },
			func() { w.trigger(job) },
			func() {
				w.hold(fmt.Sprintf(`"device_ids": [%q], "allow_empty": true, "stop": true, "until": %q`, job.GetDeviceId(), w.instant().Format(time.RFC3339)))
			},
		)()
	})()

	w.wait(0)
}

// passUntilSent stops as soon as nothing that is due lacks its run, which is before a preparing leader has moved its jobs on.
func (w *twin) passUntilSent(shard int16) {
	unsent := fmt.Sprintf(`automation_jobs j WHERE shard = %d AND next_run_at <= '%s' AND NOT EXISTS (
		SELECT FROM automation_job_runs WHERE job_id = j.id AND scheduled_at = j.next_run_at
			AND coalesce(preparation_id, 0) NOT IN (SELECT id FROM automation_preparations))`, shard, w.Clock.Now().Format(time.RFC3339))

	for w.count(unsent) > 0 {
		_, err := w.Replica.Automation.Dispatch(w.t.Context(), shard)
		require.NoError(w.t, err)
	}
}

func (w *twin) answer() {
	for range 3 {
		for _, command := range w.received[w.answered:] {
			if w.random.IntN(8) > 0 {
				w.ack(command)
			}
		}

		w.answered = len(w.received)
		w.wait(5 * time.Second)
	}
}

// arbitrary matches what may differ: the ids of runs, since one that is taken back uses up its own, traces and positions.
var arbitrary = regexp.MustCompile(`"(\w*[rR]unId|traceId|cursor)":\s*"\w+",?|"id":\s*"\d+",\s*"jobId"|run \d+|\s`)

// view is what the devices have received, in each one's order, and what callers are shown.
func (w *twin) view() map[string][]string {
	devices, err := w.Device.ListDevices(w.t.Context(), &automationv1.ListDevicesRequest{})
	require.NoError(w.t, err)

	running, err := w.Device.ListDevices(w.t.Context(), parse(w.t, &automationv1.ListDevicesRequest{}, `"running": true`))
	require.NoError(w.t, err)

	exported, err := w.exportRuns(``)
	require.NoError(w.t, err)

	return map[string][]string{
		"received": texts(w.received),
		"runs":     slices.Sorted(slices.Values(texts(w.runs(nil)))),
		"events":   slices.Sorted(slices.Values(texts(w.events()))),
		"jobs":     texts(w.fixture.jobs()),
		"devices":  texts(devices.GetDevices()),
		"running":  texts(running.GetDevices()),
		"exported": {fmt.Sprint(len(records(w.t, exported)))},
		"usage":    texts([]proto.Message{w.usageOf(&automationv1.GetUsageRequest{})}),
	}
}

func texts[Message proto.Message](messages []Message) []string {
	return list.Map(messages, func(m Message) string { return arbitrary.ReplaceAllString(protojson.MarshalOptions{}.Format(m), "") })
}
