package store_test

import (
	"encoding/json"
	"log/slog"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/list"
)

// Each test applies a rule to whole queues, and to the few runs that the store reads for it. The outcome must be the same.

func TestBestReadsTheRunThatOrderAndExpiryWouldSend(t *testing.T) {
	forSamples(t, func(s *sample) int {
		var sent []*run.Run

		all := s.allRuns()

		for _, id := range devices {
			device := deviceOf(id, all)
			device.EndOverdue(now)

			if r := device.SendNext(now); r != nil {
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
			deviceOf(r.DeviceID, all).Supersede(r, types, now)
			deviceOf(r.DeviceID, read).Supersede(r, types, now)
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

func TestOpenRunsAndDevicesWithLabelsMatchAsAHoldDoes(t *testing.T) {
	forSamples(t, func(s *sample) int {
		// With no command types, none is safe.
		h := pick(s, &run.Hold{}, &run.Hold{DeviceIDs: []string{"a", "c"}}, &run.Hold{Labels: s.labels()}, &run.Hold{Labels: s.labels()})
		rules, jobs := run.Rules{Holds: []*run.Hold{h}}, jobdef.ByID(s.jobs)

		s.ended = nil
		all := s.allRuns()

		for _, id := range devices {
			if r := deviceOf(id, all).SendNext(now); r != nil {
				require.NoError(s.t, store.SaveRuns(s.t.Context(), s.tx, []*run.Run{r}))
			}
		}

		want := map[int64]int64{}

		for _, r := range all {
			if rules.ApplyHolds(r, jobs[r.JobID].Labels, now) {
				want[r.ID] = r.JobID
			}
		}

		covered, err := store.OpenRuns(s.t.Context(), s.tx, h.DeviceIDs, h.Labels)
		require.NoError(s.t, err)
		require.Equal(s.t, want, covered)

		if len(h.DeviceIDs) == 0 {
			held := list.Filter(s.jobs, func(j *jobdef.Job) bool { return rules.ApplyHolds(&run.Run{Status: run.Queued}, j.Labels, now) })

			found, err := store.DevicesWithLabels(s.t.Context(), s.tx, h.Labels)
			require.NoError(s.t, err)
			require.ElementsMatch(s.t, list.Distinct(list.Map(held, func(j *jobdef.Job) string { return j.DeviceID })), found)
		}

		return len(want)
	})
}

func TestHoldsAreReadForAsLongAsTheyCouldStopARun(t *testing.T) {
	forSamples(t, func(s *sample) int {
		var inForce, stopping []int64

		since := now.Add(-pick(s, 0, time.Microsecond, time.Second))

		for range 6 {
			row, err := s.tx.Hold.Create().SetReason("rain").SetCommandType("").SetCreatedAt(now).
				SetNillableUntil(s.instant()).SetNillableReleasedAt(s.instant()).Save(s.t.Context())
			require.NoError(s.t, err)

			h := &run.Hold{Until: row.Until, ReleasedAt: row.ReleasedAt}
			if h.InForce(now) {
				inForce = append(inForce, row.ID)
			}

			oldest := &run.Run{Status: run.Queued, Origin: run.Scheduled, ScheduledAt: since}
			if (run.Rules{Holds: []*run.Hold{h}}).ApplyHolds(oldest, nil, now) {
				stopping = append(stopping, row.ID)
			}
		}

		listed, err := s.tx.Hold.Query().Where(store.HoldInForce(now)).IDs(s.t.Context())
		require.NoError(s.t, err)
		require.ElementsMatch(s.t, inForce, listed)

		rules, err := store.LoadRules(s.t.Context(), s.tx, store.NewCatalogCache(slog.New(slog.DiscardHandler)), since)
		require.NoError(s.t, err)
		require.ElementsMatch(s.t, stopping, list.Map(rules.Holds, func(h *run.Hold) int64 { return h.ID }))

		return len(stopping)
	})
}
