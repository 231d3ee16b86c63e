package eventlog_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/eventlog"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

func TestMain(m *testing.M) { postgrestest.Main(m) }

var noon = time.Date(2027, time.March, 1, 12, 0, 0, 0, time.UTC)

// cluster is one log as two replicas see it. Only the first writes, so the second must read the database.
type cluster struct {
	db            *postgres.DB
	writer, other *eventlog.Log
}

func newCluster(t *testing.T) cluster {
	t.Helper()
	t.Parallel()

	db := postgrestest.Open(t, postgrestest.URL(t))
	listener := postgres.NewListener(db, slog.New(slog.DiscardHandler))

	var running sync.WaitGroup

	running.Go(func() { listener.Run(t.Context()) })
	t.Cleanup(running.Wait)

	clock := clockwork.NewFakeClock()

	c := cluster{db: db, writer: eventlog.NewLog(db, listener, clock), other: eventlog.NewLog(db, listener, clock)}

	for _, log := range c.replicas() {
		log.Register("automation", &automationv1.Event{})
	}

	return c
}

func (c cluster) replicas() []*eventlog.Log { return []*eventlog.Log{c.writer, c.other} }

func (c cluster) write(ctx context.Context, at time.Time, written ...*automationv1.Event) error {
	return c.db.Tx(ctx, func(tx *postgres.Tx) error { return eventlog.Append(c.writer, tx, at, written) })
}

func event(device string) *automationv1.Event {
	return &automationv1.Event{Type: "automation.test", DeviceId: device}
}

func many(count int, device string) (made []*automationv1.Event) {
	for range count {
		made = append(made, event(device))
	}

	return made
}

func all(*eventlog.Entry) bool { return true }

var errEnough = errors.New("enough")

// read follows the log until it has count events.
func read(t *testing.T, log *eventlog.Log, cursor int64, wanted func(*eventlog.Entry) bool, count int) (got []*automationv1.Event) {
	t.Helper()

	require.ErrorIs(t, log.Follow(t.Context(), cursor, wanted, func(entries []*eventlog.Entry, _ int64) error {
		some, err := eventlog.Decode[*automationv1.Event](log, entries)
		require.NoError(t, err)

		if got = append(got, some...); len(got) >= count {
			return errEnough
		}

		return nil
	}), errEnough)

	return got
}

func requireConsecutive(t *testing.T, after int64, got []*automationv1.Event) {
	t.Helper()

	for i, event := range got {
		require.Equal(t, after+int64(i)+1, event.GetCursor())
	}
}

func TestPositionsFollowCommitOrderAndAnOpenTransactionStallsNobody(t *testing.T) {
	c := newCluster(t)

	require.NoError(t, c.db.Tx(t.Context(), func(slow *postgres.Tx) error {
		require.NoError(t, eventlog.Append(c.writer, slow, noon, many(1, "slow")))

		require.NoError(t, c.write(t.Context(), noon, event("quick")))
		require.Equal(t, "quick", read(t, c.other, 0, all, 1)[0].GetDeviceId())

		return nil
	}))

	for _, log := range c.replicas() {
		got := read(t, log, 1, all, 1)
		require.Equal(t, "slow", got[0].GetDeviceId())
		requireConsecutive(t, 1, got)
	}
}

func TestATransactionThatFailsToCommitIsSeenByNobody(t *testing.T) {
	c := newCluster(t)

	require.Error(t, c.db.Tx(t.Context(), func(tx *postgres.Tx) error {
		require.NoError(t, eventlog.Append(c.writer, tx, noon, many(1, "undone")))
		tx.AtCommit("SELECT 1 / 0")

		return nil
	}))
	require.NoError(t, c.write(t.Context(), noon, event("done")))

	for _, log := range c.replicas() {
		require.Equal(t, "done", read(t, log, 0, all, 1)[0].GetDeviceId())
	}
}

func TestAFollowerMissesNothingOfManyWritersOnManyReplicas(t *testing.T) {
	c := newCluster(t)

	const writers, each = 8, 50

	var writing errgroup.Group

	for writer := range writers {
		writing.Go(func() (err error) {
			for i := 0; i < each && err == nil; i++ {
				err = c.db.Tx(t.Context(), func(tx *postgres.Tx) error {
					return eventlog.Append(c.replicas()[writer%2], tx, noon,
						[]*automationv1.Event{{Type: "automation.test", DeviceId: fmt.Sprint(writer), TraceId: fmt.Sprint(i)}})
				})
			}

			return err
		})
	}

	got, next := read(t, c.writer, 0, all, writers*each), map[string]int{}
	requireConsecutive(t, 0, got)

	for _, event := range got {
		require.Equal(t, fmt.Sprint(next[event.GetDeviceId()]), event.GetTraceId())

		next[event.GetDeviceId()]++
	}

	require.NoError(t, writing.Wait())
}

func TestAFollowerGoesOnFromAnyPositionOfATransaction(t *testing.T) {
	c := newCluster(t)

	const count = 5001

	require.NoError(t, c.write(t.Context(), noon, many(count, "d")...))

	for _, cursor := range []int64{count - 1, 2000, 501, 500, 499, 1, 0} {
		for _, log := range c.replicas() {
			got := read(t, log, cursor, all, int(count-cursor))
			require.Len(t, got, int(count-cursor))
			requireConsecutive(t, cursor, got)
		}
	}
}

func TestAFilterSkipsLongStretches(t *testing.T) {
	c := newCluster(t)

	require.NoError(t, c.write(t.Context(), noon,
		append(many(6000, "other"), event("wanted"))...))

	wanted := func(entry *eventlog.Entry) bool { return bytes.Contains(entry.Stored, []byte("wanted")) }

	for _, log := range c.replicas() {
		require.EqualValues(t, 6001, read(t, log, 0, wanted, 1)[0].GetCursor())
	}
}

func TestLargeEventsComeAFewAtATimeAndNoneIsLost(t *testing.T) {
	c := newCluster(t)

	// More than a replica keeps in memory.
	const count = 30

	require.NoError(t, c.write(t.Context(), noon, many(count, strings.Repeat("x", 300<<10))...))

	for _, log := range c.replicas() {
		require.Len(t, read(t, log, 0, all, 1), 4)
		require.Len(t, read(t, log, count-6, all, 1), 4)
		requireConsecutive(t, 0, read(t, log, 0, all, count))
	}
}

func TestThePurgeLeavesNoHoleAndAFollowerThatItPassesIsTold(t *testing.T) {
	c := newCluster(t)
	old := noon.Add(-time.Hour)

	require.NoError(t, c.write(t.Context(), old, many(7000, "old")...))
	require.NoError(t, c.write(t.Context(), noon, event("new")))
	require.NoError(t, c.write(t.Context(), old, event("from a replica whose clock is behind")))

	err := c.other.Follow(t.Context(), 0, all, func([]*eventlog.Entry, int64) error { return c.other.Purge(t.Context(), noon, 7002) })
	require.ErrorContains(t, err, "have been purged")

	span, err := c.other.Span(t.Context())
	require.NoError(t, err)
	require.Equal(t, eventlog.Span{Purged: 7000, Head: 7002}, span)
	require.Equal(t, 2, c.db.Event.Query().CountX(t.Context()))
}

func TestEventsDeletedByHandAreNotSkippedInSilence(t *testing.T) {
	c := newCluster(t)

	for range 3 {
		require.NoError(t, c.write(t.Context(), noon, event("d")))
	}

	c.db.Event.DeleteOneID(2).ExecX(t.Context())

	err := c.other.Follow(t.Context(), 0, all, func(got []*eventlog.Entry, _ int64) error {
		require.Len(t, got, 1)

		return nil
	})
	require.ErrorContains(t, err, "the events after 1 are missing")
}
