package store_test

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/list"
)

// Each test applies a rule to whole queues, and to the few runs that the store reads for it. The outcome must be the same.

func TestBestReadsTheRunThatOrderAndExpiryWouldSend(t *testing.T) {
	forSamples(t, func(s *sample) int {
		var sent []*run.Run

		all := s.allRuns()

		for _, id := range devices {
			device := deviceOf(id, all)
			device.EndOverdue(run.Rules{Types: types}, now)

			if r := sendNext(device); r != nil {
				sent = append(sent, r)
			}
		}

		best, err := s.queues().Best(s.t.Context(), devices, now)
		require.NoError(s.t, err)
		require.ElementsMatch(s.t, idsOf(sent), idsOf(best))

		return len(sent)
	})
}

func TestSupersedableReadsEveryRunThatACommandWouldSupersede(t *testing.T) {
	forSamples(t, func(s *sample) int {
		sent := list.Map(devices, func(id string) *run.Run {
			return &run.Run{
				DeviceID: id, ScheduledAt: now.Add(-pick(s, 0, time.Minute, 3*time.Minute)),
				CommandType: pick(s, "PUMP_START", "PUMP_STOP", "VALVE_CLOSE", "RESTART"), CommandPayload: json.RawMessage(`{"valve": 1}`),
			}
		})

		read, err := s.queues().Supersedable(s.t.Context(), sent, types)
		require.NoError(s.t, err)

		all := s.allRuns()

		for _, r := range sent {
			deviceOf(r.DeviceID, all).Supersede(r, run.Rules{Types: types}, now)
			deviceOf(r.DeviceID, read).Supersede(r, run.Rules{Types: types}, now)
		}

		superseded := endedAs(run.CodeSuperseded, all)
		require.ElementsMatch(s.t, superseded, endedAs(run.CodeSuperseded, read))

		for _, spared := range list.Filter(read, (*run.Run).Waiting) {
			require.Equal(s.t, "VALVE_OPEN", spared.CommandType, "only a payload that does not match may make a read needless")
		}

		return len(superseded)
	})
}

func TestDisplacedReadsEachBacklogLessItsNewestRuns(t *testing.T) {
	forSamples(t, func(s *sample) int {
		// The rule itself says which runs count towards a backlog: those that it would end.
		all := s.allRuns()
		for _, r := range all {
			r.Displace(now)
		}

		slices.SortFunc(all, func(a, b *run.Run) int { return b.ScheduledAt.Compare(a.ScheduledAt) })

		var (
			rooms []run.Room
			want  []int64
		)

		for _, job := range s.jobs[:len(s.jobs)/2] {
			room := run.Room{DeviceID: job.DeviceID, JobID: job.ID, Size: s.random.IntN(3)}
			backlog := endedAs(run.CodeMissed, list.Filter(all, func(r *run.Run) bool { return r.JobID == job.ID }))

			rooms, want = append(rooms, room), append(want, backlog[min(room.Size, len(backlog)):]...)
		}

		displaced, err := s.queues().Displaced(s.t.Context(), rooms)
		require.NoError(s.t, err)
		require.ElementsMatch(s.t, want, idsOf(displaced))

		return len(want)
	})
}
