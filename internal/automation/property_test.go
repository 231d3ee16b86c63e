package automation_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/automation"
	"github.com/dakik-dev/dakik/internal/dakiktest"
)

// TestInvariantsSurviveRandomHistories plays seeded sequences of everything that callers, devices and the clock can do,
// lets the devices recover, and then checks the whole history.
func TestInvariantsSurviveRandomHistories(t *testing.T) {
	for seed := range uint64(8) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			p := &simulation{fixture: newFixture(t), random: rand.New(rand.NewPCG(seed, 0))}

			for range 6 {
				p.jobs = append(p.jobs, p.create(p.command(),
					pick(p, `"schedule_expr": "* * * * *"`, `"schedule_expr": "*/2 * * * *"`, `"schedule_expr": "*/20 * * * * *"`),
					pick(p, ``, keepAll), pick(p, ``, `"priority": 1`)))
			}

			for range 120 {
				p.step()
			}

			p.drain()
			p.checkHistory()
		})
	}
}

type simulation struct {
	*fixture

	random   *rand.Rand
	jobs     []*automationv1.Job
	received []*automationv1.Command
}

func pick[Item any](p *simulation, items ...Item) Item {
	return items[p.random.IntN(len(items))]
}

func (p *simulation) command() string {
	return strings.Join([]string{
		pick(p, `"device_id": "a"`, `"device_id": "b"`),
		pick(p, start, stop, restart),
		pick(p, `"retry": {"delays": ["0s", "30s"]}`, `"retry": {"delays": ["10s"]}`),
		pick(p, `"ack_timeout": "20s"`, `"ack_timeout": "5s", "max_lateness": "45s"`),
	}, ", ")
}

func (p *simulation) step() {
	recent := p.received[max(0, len(p.received)-4):]

	switch roll := p.random.IntN(20); {
	case roll < 7 || len(recent) == 0:
		p.received = append(p.received, p.advance(pick(p, 0, 0, time.Second, 7*time.Second, 25*time.Second))...)
	case roll < 10:
		p.ack(pick(p, recent...))
	case roll < 13:
		p.fail(pick(p, recent...))
	case roll == 13:
		p.send(p.command())
	case roll == 14:
		p.trigger(pick(p, p.jobs...))
	case roll == 15:
		p.change(pick(p, p.jobs...), pick(p, `"enabled": false`, `"enabled": true`, `"enabled": true`))
	case roll == 16:
		_, err := p.Automation.CancelRun(p.t.Context(), &automationv1.CancelRunRequest{Id: pick(p, recent...).GetRunId() + 1})
		require.NotEqual(p.t, connect.CodeInternal, connect.CodeOf(err))
	case roll == 17:
		until := p.Clock.Now().Add(10 * time.Second).Format(time.RFC3339)
		p.hold(fmt.Sprintf(`"device_ids": ["a"], "allow_empty": true, "ack_timeout": "4s", "until": %q, "command_type": %q, "stop": %t`,
			until, pick(p, "", "PUMP_STOP"), pick(p, false, true)))
	default:
		p.Clock.Advance(pick(p, time.Second, 3*time.Minute))
	}
}

// drain stops the schedules and answers whatever is still sent.
func (p *simulation) drain() {
	for _, job := range p.jobs {
		p.change(job, `"enabled": false`)
	}

	for range 4 {
		for commands := p.advance(15 * time.Minute); len(commands) > 0; commands = p.advance(0) {
			for _, command := range commands {
				p.received = append(p.received, command)
				p.ack(command)
			}
		}
	}
}

func (p *simulation) checkHistory() {
	t := p.t
	attempts := map[string][]*automationv1.Attempt{}
	sends, endings := 0, map[int64]int{}

	for _, event := range p.events() {
		endings[cmp.Or(event.GetJobCompleted(), event.GetJobFailed()).GetId()]++
	}

	for _, run := range p.runs(nil) {
		require.Contains(t, []automationv1.RunStatus{acked, failed}, run.GetStatus(), "a run was forgotten: %v", run)
		require.Equal(t, 1, endings[run.GetId()], run)

		attempts[run.GetDeviceId()] = append(attempts[run.GetDeviceId()], run.GetAttempts()...)
		sends += int(run.GetAttempt())
	}

	require.Len(t, p.received, sends)

	for _, ofDevice := range attempts {
		slices.SortFunc(ofDevice, func(a, b *automationv1.Attempt) int {
			return cmp.Or(a.GetSentAt().AsTime().Compare(b.GetSentAt().AsTime()), a.GetEndedAt().AsTime().Compare(b.GetEndedAt().AsTime()))
		})

		for i := 1; i < len(ofDevice); i++ {
			require.False(t, ofDevice[i].GetSentAt().AsTime().Before(ofDevice[i-1].GetEndedAt().AsTime()), "two commands in flight")
		}
	}

	opposite := map[string]string{"PUMP_START": "PUMP_STOP", "PUMP_STOP": "PUMP_START"}

	for i, later := range p.received {
		for _, earlier := range p.received[:i] {
			if earlier.GetDeviceId() == later.GetDeviceId() && opposite[earlier.GetCommandType()] == later.GetCommandType() {
				require.False(t, later.GetScheduledAt().AsTime().Before(earlier.GetScheduledAt().AsTime()), "%v undid %v", later, earlier)
			}
		}
	}
}

// The lease should keep a second leader from dispatching. This shows that nothing rests on the lease alone.
func TestTwoLeadersAtOnceDoubleNothing(t *testing.T) {
	f := newFixture(t)
	rival := f.StartReplica()

	const devices = 200

	createMany(t, f.Server, 2*devices, func(i int) *automationv1.Job { return jobWith(t, fmt.Sprintf(`"device_id": "d%d"`, i/2)) })
	f.Clock.Advance(time.Minute)

	var together errgroup.Group

	for _, leader := range []*dakiktest.Server{f.Server, rival} {
		for shard := range int16(automation.Shards) {
			together.Go(func() error {
				_, err := leader.Replica.Automation.Dispatch(t.Context(), shard)

				return err
			})
		}
	}

	require.NoError(t, together.Wait())
	require.Len(t, f.advance(0), devices)
	require.Len(t, f.runs(nil), 2*devices)
}
