package automation_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

var seeds = flag.Int("seeds", 4, "how many random plans the tests of limits and forecasts try")

const (
	wellPlaces, feederPlaces = 2, 3
	feederGap                = 4 * time.Second
)

// simulatedPumps are behind a link that delays and loses commands and results. They drop a command that has expired, and act once for a key.
type simulatedPumps struct {
	*fixture

	random  *rand.Rand
	groups  map[string][2]int
	onUntil map[string]time.Time
	acted   map[string]bool
	// startedAt is the latest start on each feeder.
	startedAt map[int]time.Time
	starts    int

	commands, results []*automationv1.Command
}

func (p *simulatedPumps) step(by time.Duration) {
	p.commands = append(p.commands, p.advance(by)...)

	// A device's commands stay in order.
	delayed := map[string]bool{}

	p.commands = slices.DeleteFunc(p.commands, func(command *automationv1.Command) bool {
		switch id, luck := command.GetDeviceId(), p.random.IntN(10); {
		case delayed[id] || luck < 3:
			delayed[id] = true

			return false
		case luck == 3 || !p.Clock.Now().Before(command.GetExpiresAt().AsTime()):
		case luck == 4 && !p.acted[command.GetIdempotencyKey()]:
			p.fail(command)
		default:
			p.act(command)
			p.results = append(p.results, command)
		}

		return true
	})

	p.results = slices.DeleteFunc(p.results, func(command *automationv1.Command) bool {
		luck := p.random.IntN(10)
		if luck > 3 {
			p.ack(command)
		}

		return luck > 2
	})
}

func (p *simulatedPumps) act(command *automationv1.Command) {
	id, now := command.GetDeviceId(), p.Clock.Now()
	if p.acted[command.GetIdempotencyKey()] {
		return
	}

	if p.acted[command.GetIdempotencyKey()] = true; command.GetSafe() {
		p.onUntil[id] = now

		return
	}

	feeder := p.groups[id][1]
	require.GreaterOrEqual(p.t, now.Sub(p.startedAt[feeder]), feederGap, "%s starts too soon", id)

	p.onUntil[id] = now.Add(time.Duration(command.GetCommandPayload().GetFields()["duration_sec"].GetNumberValue()) * time.Second)
	p.startedAt[feeder] = now
	p.starts++

	for kind, places := range []int{wellPlaces, feederPlaces} {
		var on []string

		for other, until := range p.onUntil {
			if until.After(now) && p.groups[other][kind] == p.groups[id][kind] {
				on = append(on, other)
			}
		}

		require.LessOrEqual(p.t, len(on), places, "%v are on together", on)
	}
}

func TestNoGroupsPumpsEverExceedTheirLimitAndNoStartIsForgotten(t *testing.T) {
	t.Parallel()

	for seed := range uint64(*seeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			p := &simulatedPumps{
				fixture: newFixture(t), random: rand.New(rand.NewPCG(seed, 18)),
				groups: map[string][2]int{}, onUntil: map[string]time.Time{}, acted: map[string]bool{}, startedAt: map[int]time.Time{},
			}
			p.limit(fmt.Sprintf(`%s, "max_active": %d`, perWell, wellPlaces))
			p.limit(fmt.Sprintf(`"name": "feeder", "group_by": "feeder", "max_active": %d, "min_start_gap": "%.0fs"`, feederPlaces, feederGap.Seconds()))

			const delivery = `"ack_timeout": "8s", "retry": {"delays": ["3s", "20s"]}`

			anyPump := func() string { return fmt.Sprint("p", p.random.IntN(10)) }
			duration := func() time.Duration { return time.Duration(10+p.random.IntN(40)) * time.Second }

			var jobs []*automationv1.Job

			for i := range 10 {
				id := fmt.Sprint("p", i)
				p.groups[id] = [2]int{p.random.IntN(3), p.random.IntN(2)}
				p.labelled(fmt.Sprintf("well=%d feeder=%d", p.groups[id][0], p.groups[id][1]), id)
				jobs = append(jobs, p.create(pumping(id, duration()), delivery, `"schedule_expr": "*/2 * * * *"`))
			}

			for range 120 {
				switch p.random.IntN(15) {
				case 0, 1:
					p.send(pumping(anyPump(), duration()), delivery)
				case 2:
					p.send(fmt.Sprintf(`"device_id": %q`, anyPump()), stop, delivery)
				case 3:
					_, err := p.Automation.CreateHold(t.Context(), parse(t, &automationv1.CreateHoldRequest{},
						fmt.Sprintf(`"hold": {"device_ids": [%q], "stop": true, "reason": "leak", "ack_timeout": "8s"}, "duration": "20s"`, anyPump())))
					require.NoError(t, err)
				}

				p.step(time.Duration(p.random.IntN(6000)) * time.Millisecond)
			}

			require.Greater(t, p.starts, 8)

			for _, job := range jobs {
				p.change(job, `"schedule_expr": "0 0 1 1 *"`)
			}

			p.playUntil(p.Clock.Now().Add(50 * time.Minute))

			for _, r := range p.runs(nil) {
				require.NotContains(t, []string{"queued", "sent", "EXPIRED"}, state(r), "run %d", r.GetId())
			}
		})
	}
}
