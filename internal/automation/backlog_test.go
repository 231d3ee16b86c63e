package automation_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/automation/store"
)

const keepAll = `"backlog": "BACKLOG_KEEP_ALL"`

func TestAnOutageLeavesOneMissedRowAndTheNewestRun(t *testing.T) {
	for name, test := range map[string]struct {
		schedule string
		outage   time.Duration
		missed   int64
	}{
		"two occurrences":   {everyMinute, time.Minute, 1},
		"an hour":           {everyMinute, time.Hour, 60},
		"a year of seconds": {`"schedule_expr": "* * * * * *", "valid_from": "2027-03-01T06:00:00Z"`, 365 * day, 365 * 86400},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			job := f.create(test.schedule)

			require.Equal(t, six.Add(test.outage), f.one(time.Minute+test.outage).GetScheduledAt().AsTime())
			f.requireStates(job, "MISSED", "sent")

			missed := f.runs(job)[0]
			require.Equal(t, "1:2027-03-01T06:00:00Z", missed.GetIdempotencyKey())
			require.Equal(t, test.missed, missed.GetMissedCount())
			require.Len(t, f.endings(missed.GetId()), 1)
		})
	}
}

func TestBehindABusyDeviceOnlyTheNewestWaits(t *testing.T) {
	f := newFixture(t)
	busy := f.occupy()
	job := f.create(everyMinute)

	for range 3 {
		f.none(time.Minute)
	}

	f.requireStates(job, "MISSED", "MISSED", "queued")

	f.ack(busy)
	require.Equal(t, six.Add(2*time.Minute), f.one(0).GetScheduledAt().AsTime())
}

func TestTheBacklogCountsNeitherRetriesNorManualRuns(t *testing.T) {
	f := newFixture(t)
	job := f.create(everyMinute, `"retry": {"delays": ["600s"]}`)
	f.fail(f.one(time.Minute))

	f.occupy()
	f.trigger(job)
	f.none(time.Minute)

	f.requireStates(job, "queued", "queued", "queued")
}

func TestKeepAllSendsTheBacklogInOrder(t *testing.T) {
	f := newFixture(t)
	f.create(everyMinute, keepAll)
	f.Clock.Advance(4 * time.Minute)

	for minute := range 4 {
		command := f.one(0)
		require.Equal(t, six.Add(time.Duration(minute)*time.Minute), command.GetScheduledAt().AsTime())
		f.ack(command)
	}

	f.none(0)
}

func TestKeepAllKeepsAThousand(t *testing.T) {
	f := newFixture(t)
	f.occupy()
	job := f.create(everyMinute, keepAll, longTimeouts)

	waiting := slices.Repeat([]string{"queued"}, 1000)

	f.none(1200 * time.Minute)
	f.requireStates(job, append([]string{"MISSED"}, waiting...)...)
	require.EqualValues(t, 200, f.runs(job)[0].GetMissedCount())

	f.none(time.Minute)
	f.requireStates(job, append([]string{"MISSED", "MISSED"}, waiting...)...)
}

func TestLongQueuesOnManyDevicesTakeSeveralPasses(t *testing.T) {
	f := newFixture(t)

	// These all fall into one shard, and their queues are more than a pass may read.
	var devices []string

	for i := 0; len(devices) < 12; i++ {
		if id := fmt.Sprintf("d%d", i); store.ShardOf(id) == 0 {
			devices = append(devices, id)
			f.create(fmt.Sprintf(`"device_id": %q`, id), everyMinute, keepAll, longTimeouts)
		}
	}

	commands := f.advance(1000 * time.Minute)
	require.Len(t, commands, len(devices))

	for _, command := range commands {
		f.ack(command)
	}

	commands = f.advance(0)
	require.Len(t, commands, len(devices))

	for _, command := range commands {
		require.Equal(t, six.Add(time.Minute), command.GetScheduledAt().AsTime())

		f.send(stop, fmt.Sprintf(`"device_id": %q`, command.GetDeviceId()))
		f.ack(command)
	}

	// Each stop supersedes its device's whole queue.
	require.Len(t, f.advance(0), len(devices))
	require.Zero(t, f.count("automation_job_runs WHERE status = 'queued'"))
}

func TestAClockThatJumpsBackDoublesNothing(t *testing.T) {
	f := newFixture(t)
	job := f.create(everyMinute)

	for range 3 {
		f.ack(f.one(time.Minute))
	}

	f.none(-3 * time.Minute)
	f.none(time.Minute)

	// This points the job at occurrences that have had their runs.
	f.change(job, `"enabled": false`)
	require.Equal(t, six.Add(time.Minute), f.change(job, `"enabled": true`).GetNextRunAt().AsTime())

	f.none(time.Minute)
	require.Equal(t, six.Add(3*time.Minute), f.one(2*time.Minute).GetScheduledAt().AsTime())
	f.requireStates(job, "acked", "acked", "acked", "sent")

	require.InDelta(t, 2.0/6, f.targets().GetDuplicateRate(), 1e-9)
}
