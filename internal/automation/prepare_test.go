package automation_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/app"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/automation/prepare"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/dakiktest"
	"github.com/dakik-dev/dakik/internal/list"
)

const (
	preparedRuns = "automation_job_runs WHERE preparation_id IN (SELECT id FROM automation_preparations)"
	// publishedRuns were sent as they had been prepared.
	publishedRuns = "automation_job_runs WHERE preparation_id NOT IN (SELECT id FROM automation_preparations) AND preparation_id IS NOT NULL"
)

// preparingFixture takes even one job for a burst.
func preparingFixture(t *testing.T) *fixture {
	t.Helper()

	f := &fixture{Server: dakiktest.Start(t, func(config *app.Config) { config.MinBurst = 1 }), t: t}
	f.gateway = f.connectAs(f.Client)

	return f
}

// preparedBurst has "pump" and "other", of one shard, prepared for six, which is a second away.
func preparedBurst(t *testing.T) (f *fixture, pump *automationv1.Job) {
	t.Helper()
	t.Parallel()

	f = preparingFixture(t)
	f.labelled("well=1", "pump")
	pump = f.create(`"name": "morning"`)
	f.create(fmt.Sprintf(`"device_id": %q`, neighbour))

	f.none(59 * time.Second)
	f.Prepare()
	require.Equal(t, 2, f.count(preparedRuns))

	return f, pump
}

// neighbour is a device in the shard of "pump".
var neighbour = func() string {
	for i := 0; ; i++ {
		if id := fmt.Sprint("other", i); store.ShardOf(id) == store.ShardOf("pump") {
			return id
		}
	}
}()

func (f *fixture) requireNothingPrepared() {
	f.t.Helper()
	f.Prepare()
	require.Zero(f.t, f.count("automation_preparations"))
	require.Zero(f.t, f.count("events WHERE position <= 0"))
}

// ofPump describes the commands of "pump".
func ofPump(commands []*automationv1.Command) []string {
	return list.Map(list.Filter(commands, func(c *automationv1.Command) bool { return c.GetDeviceId() == "pump" }), func(c *automationv1.Command) string {
		return fmt.Sprint(c.GetAddress(), " ", c.GetCommandType(), " ", c.GetCommandPayload().AsMap()["duration_sec"])
	})
}

func TestABurstIsPreparedShortlyBeforeItsInstantAndPublishedAtIt(t *testing.T) {
	f := newFixture(t)

	// One shard has more than a batch.
	const size = prepare.MinBurst

	devices := make([]string, 0, size)

	for i := 0; len(devices) < size; i++ {
		if id := fmt.Sprint("d", i); store.ShardOf(id) == 0 || i%8 == 0 {
			devices = append(devices, id)
		}
	}

	createMany(t, f.Server, size, func(i int) *automationv1.Job { return jobWith(t, fmt.Sprintf(`"device_id": %q`, devices[i])) })

	f.none(50 * time.Second)
	f.requireNothingPrepared()

	f.none(8 * time.Second)
	f.Prepare()
	require.Equal(t, size, f.count(preparedRuns))

	// One event is cut out of a pack.
	f.send(fmt.Sprintf(`"device_id": %q`, devices[700]), stop)
	f.ack(f.one(0))
	f.none(2*time.Second - time.Microsecond)

	commands := f.advance(time.Microsecond)
	require.ElementsMatch(t, devices, list.Map(commands, (*automationv1.Command).GetDeviceId))
	require.Equal(t, size-1, f.count(publishedRuns))
	require.Equal(t, six, f.run(commands[0].GetRunId()).GetSentAt().AsTime())

	f.none(time.Second)

	for _, job := range list.Filter(f.jobs(), func(job *automationv1.Job) bool { return job.GetCommandType() == "PUMP_START" }) {
		require.Equal(t, six, job.GetLastRunAt().AsTime())
		require.Equal(t, six.Add(day), job.GetNextRunAt().AsTime())
	}

	f.requireNothingPrepared()
	require.Contains(t, f.Metrics(), fmt.Sprint("_drift_seconds_count ", size))
}

func TestAFewJobsAreNotPrepared(t *testing.T) {
	f := newFixture(t)
	f.create()
	f.none(59 * time.Second)
	f.requireNothingPrepared()
}

func TestAPreparedRunCannotBeReachedByItsID(t *testing.T) {
	f, _ := preparedBurst(t)
	require.Equal(t, 1, f.count(preparedRuns+" AND id = 1"))

	_, err := f.Automation.GetRun(t.Context(), &automationv1.GetRunRequest{Id: 1})
	requireAPIError(t, err, connect.CodeNotFound, "")

	_, err = f.Automation.CancelRun(t.Context(), &automationv1.CancelRunRequest{Id: 1})
	requireAPIError(t, err, connect.CodeNotFound, "")

	require.Equal(t, automationv1.ResultEffect_RESULT_EFFECT_UNKNOWN_ATTEMPT, f.ack(&automationv1.Command{RunId: 1, Attempt: 1}))

	// A gateway that connects now is told of nothing in flight, and gets each command once.
	late := f.connect("pump")
	require.Empty(t, f.poll(f.Dial(f.gatewayKey()), 0))
	require.Len(t, f.advance(time.Second), 2)
	require.Len(t, f.receive(late, 1), 1)
	f.requireState(1, "sent")
}

func TestWhateverTouchesAPreparedDeviceDecidesWhatItGets(t *testing.T) {
	const asPlanned = "pump PUMP_START 120"

	for name, test := range map[string]struct {
		touch func(f *fixture, job *automationv1.Job)
		want  []string
		// all says that no device keeps its preparation.
		all bool
	}{
		"a hold": {touch: func(f *fixture, _ *automationv1.Job) { f.hold(`"labels": {"well": "1"}`) }},
		"a hold that starts at the instant": {touch: func(f *fixture, _ *automationv1.Job) {
			f.hold(fmt.Sprintf(`"device_ids": ["pump"], "starts_at": %q`, six.Format(time.RFC3339)))
		}},
		"an emergency stop": {
			touch: func(f *fixture, _ *automationv1.Job) { f.hold(`"device_ids": ["pump"], "command_type": "PUMP_STOP"`) },
			want:  []string{"pump PUMP_STOP <nil>"},
		},
		"a command by hand": {touch: func(f *fixture, _ *automationv1.Job) { f.send(restart) }, want: []string{"pump RESTART <nil>"}},
		"another payload": {
			touch: func(f *fixture, job *automationv1.Job) { f.change(job, `"command_payload": {"duration_sec": 30}`) },
			want:  []string{"pump PUMP_START 30"},
		},
		"disabling": {touch: func(f *fixture, job *automationv1.Job) { f.change(job, `"enabled": false`) }},
		"deleting":  {touch: func(f *fixture, job *automationv1.Job) { f.remove(job) }},
		"an import": {
			touch: func(f *fixture, job *automationv1.Job) {
				f.imports(sheet("id,device_id,name,command_payload", fmt.Sprint(job.GetId(), `,pump,morning,"{""duration_sec"": 45}"`)), 0, 1, 0)
			},
			want: []string{"pump PUMP_START 45"},
		},
		"a row changed by hand": {
			touch: func(f *fixture, _ *automationv1.Job) {
				require.NoError(f.t, f.exec(`UPDATE automation_jobs SET command_payload = '{"duration_sec": 5}' WHERE device_id = 'pump'`))
			},
			want: []string{"pump PUMP_START 5"},
		},
		"a new job that ranks first": {
			touch: func(f *fixture, _ *automationv1.Job) { f.create(restart, `"priority": 1`) },
			want:  []string{"pump RESTART <nil>"},
		},
		"retiring": {touch: func(f *fixture, _ *automationv1.Job) { f.setDevice("pump", `"retired": true`, "retired") }},
		"a new address": {
			touch: func(f *fixture, _ *automationv1.Job) { f.setDevice("pump", `"address": "spare"`, "address") },
			want:  []string{"spare PUMP_START 120"},
		},
		"an adjustment": {
			touch: func(f *fixture, _ *automationv1.Job) { f.addAdjustment(f.adjustmentRequest(`"device_ids": ["pump"]`)) },
			want:  []string{"pump PUMP_START 84"}, all: true,
		},
		"a limit": {touch: func(f *fixture, _ *automationv1.Job) { f.limit(onePerWell) }, want: []string{asPlanned}, all: true},
	} {
		t.Run(name, func(t *testing.T) {
			f, job := preparedBurst(t)
			test.touch(f, job)

			commands := append(f.advance(0), f.advance(time.Second)...)
			require.ElementsMatch(t, test.want, ofPump(commands))
			require.Len(t, commands, len(test.want)+1)

			require.Zero(t, f.count(publishedRuns+" AND device_id = 'pump'"))
			require.Equal(t, test.all, f.count(publishedRuns) == 0)
			f.requireNothingPrepared()
		})
	}
}

func TestABurstIsPreparedAgainAfterAnAdjustment(t *testing.T) {
	f, _ := preparedBurst(t)
	f.addAdjustment(f.adjustmentRequest(`"device_ids": ["pump"]`))
	f.Prepare()

	require.Equal(t, []string{"pump PUMP_START 84"}, ofPump(f.advance(time.Second)))
	require.Equal(t, 2, f.count(publishedRuns))
}

func TestALeaderThatComesLateLetsTheRulesDecideAgain(t *testing.T) {
	t.Run("in time to send", func(t *testing.T) {
		f, _ := preparedBurst(t)

		commands := f.advance(3 * time.Second)
		require.Len(t, commands, 2)
		require.Equal(t, six.Add(2*time.Second), f.run(commands[0].GetRunId()).GetSentAt().AsTime())
		f.requireNothingPrepared()
	})

	t.Run("too late", func(t *testing.T) {
		f, job := preparedBurst(t)

		f.none(12 * time.Hour)
		f.requireStates(job, "EXPIRED")
		f.requireNothingPrepared()
	})
}

func TestTheNextLeaderNeedsNothingOfAPreparation(t *testing.T) {
	t.Run("it prepares again", func(t *testing.T) {
		f, _ := preparedBurst(t)
		first := f.Server

		f.Server = f.StartReplica()
		f.Prepare()
		require.Equal(t, 2, f.count(preparedRuns))

		// The first remembers a preparation that is gone.
		f.Server = first
		require.Len(t, f.advance(time.Second), 2)
		require.Zero(t, f.count(publishedRuns))
		f.requireNothingPrepared()
	})

	t.Run("it finds the commands published, and their jobs still due", func(t *testing.T) {
		f, job := preparedBurst(t)
		f.Clock.Advance(time.Second)

		_, err := f.Replica.Automation.Dispatch(t.Context(), store.ShardOf("pump"))
		require.NoError(t, err)
		require.Equal(t, six, f.job(job.GetId()).GetNextRunAt().AsTime())

		foreseen := f.forecast(parse(t, &automationv1.ForecastRequest{}, `"device_id": "pump", "until": "2027-03-01T12:00:00Z"`)).GetRuns()
		require.Len(t, foreseen, 1)

		f.Server = f.StartReplica()
		commands := f.advance(time.Second)
		require.Len(t, commands, 2)

		f.ack(commands[slices.IndexFunc(commands, func(c *automationv1.Command) bool { return c.GetDeviceId() == "pump" })])
		f.none(time.Second)
		f.requireStates(job, "acked")
		require.Equal(t, six, f.job(job.GetId()).GetLastRunAt().AsTime())
		require.Equal(t, six.Add(day), f.job(job.GetId()).GetNextRunAt().AsTime())
		require.Contains(t, f.Metrics(), "dakik_duplicate_occurrences_total 0\n")
	})
}

func TestNothingPreparedOutlivesAJumpOfTheClock(t *testing.T) {
	f, _ := preparedBurst(t)
	f.Jump(-time.Hour)
	f.none(0)
	require.Empty(t, f.runs(nil))

	f.Jump(time.Hour)
	require.Len(t, f.advance(time.Second), 2)
	require.Zero(t, f.count(publishedRuns))
}

func TestSomeJobsAreLeftToTheOrdinaryPass(t *testing.T) {
	for name, arrange := range map[string]func(*fixture){
		"it expires soon":            func(f *fixture) { f.create(`"max_lateness": "0.2s"`) },
		"it times out soon":          func(f *fixture) { f.create(`"ack_timeout": "1s"`) },
		"its device has another job": func(f *fixture) { f.create(); f.create(restart) },
		"its device is busy":         func(f *fixture) { f.create(); f.occupy() },
		"its device has a limit":     func(f *fixture) { f.labelled("well=1", "pump"); f.create(); f.limit(onePerWell) },
		"its schedule was unreadable": func(f *fixture) {
			f.create()
			require.NoError(f.t, f.exec(`UPDATE automation_jobs SET unreadable_since = next_run_at - interval '1 day'`))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()

			f := preparingFixture(t)
			arrange(f)
			f.create(`"device_id": "plain"`)
			f.none(59 * time.Second)
			f.Prepare()

			require.Equal(t, 1, f.count(preparedRuns))
			require.Equal(t, 1, f.count(preparedRuns+" AND device_id = 'plain'"))
		})
	}
}

func TestTriggeringAStopThatHasJustBeenPublishedSendsItOnceMore(t *testing.T) {
	t.Parallel()

	f := preparingFixture(t)
	job := f.create(stop)
	f.none(59 * time.Second)
	f.Prepare()

	f.Clock.Advance(time.Second + 300*time.Millisecond)
	_, err := f.Replica.Automation.Dispatch(t.Context(), store.ShardOf("pump"))
	require.NoError(t, err)
	require.Equal(t, 1, f.count(publishedRuns))

	f.trigger(job)
	f.ack(f.one(0))
	f.ack(f.one(0))
	f.none(time.Minute)
	f.requireStates(job, "acked", "acked")
}

func TestAnEmergencyStopTakesBackALargeBurstBatchByBatch(t *testing.T) {
	f := newFixture(t)

	const size = store.BatchSize + 100

	createMany(t, f.Server, size, func(i int) *automationv1.Job { return jobWith(t, fmt.Sprintf(`"device_id": "d%d"`, i)) })
	f.none(59 * time.Second)
	f.Prepare()

	// It has taken none back when it returns, and the instant comes before the leader does.
	f.hold(`"all": true, "command_type": "PUMP_STOP"`)
	require.Equal(t, size, f.count(preparedRuns))

	commands := f.advance(time.Second)
	require.Len(t, commands, size)
	require.Equal(t, []string{"PUMP_STOP"}, list.Distinct(list.Map(commands, (*automationv1.Command).GetCommandType)))
	f.requireNothingPrepared()
}

func TestAHoldKeepsAPublishedStartFromAGatewayThatHasYetToReadIt(t *testing.T) {
	f, _ := preparedBurst(t)

	// The stream is stuck at its first message, before it reads the log.
	stuck, resume, received := make(chan struct{}), make(chan struct{}), make(chan []byte, 10)

	go func() {
		first := true

		_ = f.Replica.Automation.ReceiveCommands(audit.WithActor(t.Context(), audit.Actor{ID: "slow"}), &automationv1.ReceiveCommandsRequest{},
			func(message *automationv1.ReceiveCommandsResponse) error {
				if first {
					first = false

					close(stuck)
					<-resume
				}

				encoded, err := proto.Marshal(message)
				if len(encoded) > 0 {
					received <- encoded
				}

				return err
			})
	}()

	<-stuck
	require.Len(t, f.advance(time.Second), 2)

	f.Clock.Advance(200 * time.Millisecond)
	f.hold(`"device_ids": ["pump"]`)
	close(resume)

	var message automationv1.ReceiveCommandsResponse

	require.NoError(t, proto.Unmarshal(<-received, &message))
	require.Equal(t, []string{neighbour}, list.Map(message.GetCommands(), (*automationv1.Command).GetDeviceId))
}

func TestTwoBurstsArePreparedSideBySide(t *testing.T) {
	f, _ := preparedBurst(t)
	f.create(`"device_id": "later", "schedule_expr": "1 0 6 * * *"`)
	f.create(`"schedule_expr": "1 0 6 * * *"`, stop)
	f.Prepare()
	require.Equal(t, 3, f.count(preparedRuns))

	require.Len(t, f.advance(time.Second), 2)
	require.Equal(t, "later", f.one(time.Second).GetDeviceId())
	require.Equal(t, 3, f.count(publishedRuns))
}
