package store_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/schedule"
)

// addDevices registers the sample's devices with random labels, and retires some.
func (s *sample) addDevices() store.Devices {
	_, err := store.RegisterDevices(s.t.Context(), s.tx, devices, now)
	require.NoError(s.t, err)

	for _, id := range devices {
		require.NoError(s.t, s.tx.Device.UpdateOneID(id).SetLabels(s.labels()).SetRetired(s.random.IntN(6) == 0).Exec(s.t.Context()))
	}

	loaded, err := store.LoadDevices(s.t.Context(), s.tx, devices)
	require.NoError(s.t, err)

	return loaded
}

// addHold stores a random hold.
func (s *sample) addHold() *run.Hold {
	h := pick(s, &run.Hold{}, &run.Hold{DeviceIDs: []string{"a", "c"}}, &run.Hold{Labels: s.labels()}, &run.Hold{Labels: s.labels()})
	h.Scope, h.Until, h.ReleasedAt = pick(s, nil, nil, s.labels()), s.instant(), pick(s, nil, s.instant())

	row, err := s.tx.Hold.Create().SetReason("rain").SetCommandType("").SetAckTimeout(time.Minute).SetCreatedAt(now).
		SetDeviceIds(h.DeviceIDs).SetLabels(h.Labels).SetScope(h.Scope).SetNillableUntil(h.Until).SetNillableReleasedAt(h.ReleasedAt).
		Save(s.t.Context())
	require.NoError(s.t, err)

	h.ID = row.ID
	store.IndexHold(s.tx, h)

	return h
}

func TestTouchedDevicesAreThoseThatTheRuleTouches(t *testing.T) {
	forSamples(t, func(s *sample) (touched int) {
		loaded, labels := s.addDevices(), store.LabelsOf(s.jobs...)

		for range 6 {
			h := s.addHold()

			want := list.Filter(devices, func(id string) bool {
				return !loaded[id].Retired && len(run.IndexHolds(h).Touching(loaded[id], labels[id])) > 0
			})

			found, err := store.TouchedDevices(s.t.Context(), s.tx, h, now)
			require.NoError(s.t, err)
			require.ElementsMatch(s.t, want, found)

			_, touching, err := store.HoldsTouching(s.t.Context(), s.tx, devices, time.Time{}, now, now, schedule.Doubt{})
			require.NoError(s.t, err)

			require.ElementsMatch(s.t, want, list.Filter(devices, func(id string) bool {
				return !loaded[id].Retired && slices.ContainsFunc(touching[id], func(each *run.Hold) bool { return each.ID == h.ID })
			}))

			touched += len(want)
		}

		return touched
	})
}

func TestHoldsAreReadForEveryRunThatTheyCouldStop(t *testing.T) {
	forSamples(t, func(s *sample) (stopped int) {
		loaded, since := s.addDevices(), now.Add(-pick(s, 0, time.Microsecond, time.Second))

		var all []*run.Hold
		for range 6 {
			all = append(all, s.addHold())
		}

		listed, err := s.tx.Hold.Query().Where(store.HoldNotEnded(now, schedule.Doubt{})).IDs(s.t.Context())
		require.NoError(s.t, err)
		require.ElementsMatch(s.t, list.Map(list.Filter(all, func(h *run.Hold) bool { return h.InForce(now) }), func(h *run.Hold) int64 { return h.ID }), listed)

		stoppedBy := func(job *jobdef.Job, holds run.Holds) int64 {
			oldest := &run.Run{Status: run.Queued, Origin: run.Scheduled, ScheduledAt: since}
			loaded[job.DeviceID].ApplyHolds(oldest, run.Source{Labels: job.Labels}, holds, now)

			return oldest.HoldID
		}

		for _, job := range s.jobs {
			read, err := store.LoadHolds(s.t.Context(), s.tx, store.Devices{job.DeviceID: loaded[job.DeviceID]}, store.LabelsOf(job), since, schedule.Doubt{})
			require.NoError(s.t, err)

			var want int64

			// One by one, so that the index of many is held to account too.
			if first := slices.IndexFunc(all, func(h *run.Hold) bool { return stoppedBy(job, run.IndexHolds(h)) != 0 }); first >= 0 {
				want = all[first].ID
				stopped++
			}

			require.Equal(s.t, want, stoppedBy(job, read))
		}

		return stopped
	})
}
