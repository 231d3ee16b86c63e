package store_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/automation/command"
	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
	"github.com/dakik-dev/dakik/internal/schedule"
)

func TestMain(m *testing.M) { postgrestest.Main(m) }

var (
	now     = time.Date(2027, 3, 1, 6, 0, 0, 0, time.UTC)
	types   = jobdef.CommandTypes(command.BuiltIn())
	devices = []string{"a", "b", "c", "d"}
)

// sample is a transaction with random jobs and runs. Their values come from short lists, so that ties are common.
type sample struct {
	t      *testing.T
	tx     *postgres.Tx
	random *rand.Rand

	jobs   []*jobdef.Job
	runIDs []int64
	// ended are runs that the table shows as queued, but that the transaction is taken to have ended.
	ended []int64
}

// forSamples runs a check on each of some seeded samples. The check counts the runs or holds that its rule touched,
// so that it cannot pass on samples that never exercise the rule.
func forSamples(t *testing.T, check func(*sample) (touched int)) {
	t.Helper()
	t.Parallel()

	const seeds = 40

	db, touched, rollBack := postgrestest.Open(t, postgrestest.URL(t)), 0, errors.New("roll back")

	for seed := range uint64(seeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			require.ErrorIs(t, store.ShardTx(t.Context(), db, store.AllShards(), func(tx *postgres.Tx) error {
				s := &sample{t: t, tx: tx, random: rand.New(rand.NewPCG(seed, 0))}
				s.fill()
				touched += check(s)

				return rollBack
			}), rollBack)
		})
	}

	require.Greater(t, touched, seeds)
}

func pick[Item any](s *sample, items ...Item) Item {
	return items[s.random.IntN(len(items))]
}

// instant is nil, now, or just to either side of it.
func (s *sample) instant() *time.Time {
	return pick(s, nil, new(now.Add(-time.Microsecond)), new(now), new(now.Add(time.Microsecond)))
}

func (s *sample) labels() map[string]string {
	labels := map[string]string{}
	for range s.random.IntN(3) {
		labels[pick(s, "farm", "crop", "Farm")] = pick(s, "north", "", "nor")
	}

	return labels
}

func (s *sample) fill() {
	for range 16 {
		s.jobs = append(s.jobs, &jobdef.Job{
			DeviceID: pick(s, devices...), Labels: s.labels(), Priority: pick[int32](s, -1, 100, 100),
			ScheduleType: schedule.Cron, Backlog: jobdef.KeepAll,
			CommandType:    pick(s, "PUMP_START", "PUMP_STOP", "VALVE_OPEN", "VALVE_CLOSE", "RESTART"),
			CommandPayload: json.RawMessage(pick(s, `{"valve": 1}`, `{"valve": 2}`)),
		})
	}

	require.NoError(s.t, store.InsertJobs(s.t.Context(), s.tx, s.jobs...))

	var runs []*run.Run

	for _, job := range s.jobs {
		for _, minutes := range s.random.Perm(6)[:s.random.IntN(7)] {
			runs = append(runs, s.newRun(job, now.Add(-time.Duration(minutes)*time.Minute)))
		}
	}

	require.NoError(s.t, store.SaveRuns(s.t.Context(), s.tx, runs))

	for _, r := range runs {
		if s.runIDs = append(s.runIDs, r.ID); r.Waiting() && s.random.IntN(8) == 0 {
			s.ended = append(s.ended, r.ID)
		}
	}
}

func (s *sample) newRun(job *jobdef.Job, scheduledAt time.Time) *run.Run {
	r := &run.Run{
		JobID: job.ID, ScheduledAt: scheduledAt, IdempotencyKey: run.Key(job.ID, scheduledAt), TraceID: "trace",
		Origin: pick(s, run.Scheduled, run.Scheduled, run.Scheduled, run.Manual), Trigger: run.Scheduled,
		Status: pick(s, run.Queued, run.Queued, run.Queued, run.Acked), SendBy: s.instant(), UpdatedAt: now,
		Safe: types.Safe(job.CommandType),
	}

	if s.random.IntN(3) == 0 {
		r.Attempt, r.NextAttemptAt = 1, s.instant()
	}

	return r
}

// allRuns reads every run, as a transaction would know them that read whole queues.
func (s *sample) allRuns() []*run.Run {
	runs, err := store.LoadRuns(s.t.Context(), s.tx, s.runIDs)
	require.NoError(s.t, err)

	for _, id := range s.ended {
		runs[id].Cancel("", now)
	}

	return list.Map(s.runIDs, func(id int64) *run.Run { return runs[id] })
}

func (s *sample) queues() store.Queues {
	return store.Queues{Tx: s.tx, Limit: math.MaxInt, Skip: s.ended}
}

func deviceOf(id string, runs []*run.Run) *run.Device {
	return &run.Device{ID: id, Runs: list.Filter(runs, func(r *run.Run) bool { return r.DeviceID == id })}
}

// sendNext returns the run that it has sent, or nil.
func sendNext(device *run.Device) *run.Run {
	r := device.Next(now)
	if r != nil {
		device.Send(r, now)
	}

	return r
}

func idsOf(runs []*run.Run) []int64 {
	return list.Map(runs, func(r *run.Run) int64 { return r.ID })
}

func endedAs(code string, runs []*run.Run) []int64 {
	return idsOf(list.Filter(runs, func(r *run.Run) bool { return r.ErrorCode == code }))
}
