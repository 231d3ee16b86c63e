package events_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/dakik-dev/dakik/internal/events"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

func TestMain(m *testing.M) { postgrestest.Main(m) }

var noon = time.Date(2027, time.March, 1, 12, 0, 0, 0, time.UTC)

func newLog(t *testing.T) (*postgres.DB, *events.Log) {
	t.Helper()
	t.Parallel()

	db := postgrestest.Open(t, postgrestest.URL(t))
	listener := postgres.NewListener(db, slog.New(slog.DiscardHandler))

	var running sync.WaitGroup

	running.Go(func() { listener.Run(t.Context()) })
	t.Cleanup(running.Wait)

	return db, events.NewLog(db, listener, clockwork.NewFakeClock())
}

func write(ctx context.Context, db *postgres.DB, at time.Time, written ...events.Event) error {
	return db.Tx(ctx, func(tx *postgres.Tx) error {
		events.Append(tx, at, written)

		return nil
	})
}

func event(key string) events.Event {
	return events.Event{Type: "t", Key: key, Body: []byte(key)}
}

var errEnough = errors.New("enough")

// read follows the log until it has count events.
func read(t *testing.T, log *events.Log, cursor int64, filter events.Filter, count int) (got []events.Event) {
	t.Helper()

	require.ErrorIs(t, log.Follow(t.Context(), cursor, filter, func(some []events.Event, _ int64) error {
		if got = append(got, some...); len(got) >= count {
			return errEnough
		}

		return nil
	}), errEnough)

	return got
}

func TestPositionsFollowCommitOrderAndAnOpenTransactionStallsNobody(t *testing.T) {
	db, log := newLog(t)

	require.NoError(t, db.Tx(t.Context(), func(slow *postgres.Tx) error {
		events.Append(slow, noon, []events.Event{event("slow")})

		require.NoError(t, write(t.Context(), db, noon, event("quick")))
		require.Equal(t, "quick", read(t, log, 0, events.Filter{}, 1)[0].Key)

		return nil
	}))

	require.Equal(t, []events.Event{{Position: 2, Type: "t", Key: "slow", Body: []byte("slow")}}, read(t, log, 1, events.Filter{}, 1))
}

func TestAFollowerMissesNothingOfManyWriters(t *testing.T) {
	db, log := newLog(t)

	const writers, each = 8, 50

	var writing errgroup.Group

	for writer := range writers {
		writing.Go(func() (err error) {
			for i := 0; i < each && err == nil; i++ {
				err = write(t.Context(), db, noon, events.Event{Key: fmt.Sprint(writer), Body: []byte{byte(i)}})
			}

			return err
		})
	}

	next := map[string]byte{}

	for i, got := range read(t, log, 0, events.Filter{}, writers*each) {
		require.EqualValues(t, i+1, got.Position)
		require.Equal(t, next[got.Key], got.Body[0])

		next[got.Key]++
	}

	require.NoError(t, writing.Wait())
}

func TestAFilterSkipsLongStretches(t *testing.T) {
	db, log := newLog(t)

	others := slices.Repeat([]events.Event{event("other"), {Type: "other", Key: "wanted", Body: []byte{0}}}, 3000)
	require.NoError(t, write(t.Context(), db, noon, append(others, event("wanted"))...))

	require.EqualValues(t, 6001, read(t, log, 0, events.Filter{Type: "t", Keys: []string{"wanted"}}, 1)[0].Position)
}

func TestLargeEventsComeAFewAtATimeAndNoneIsLost(t *testing.T) {
	db, log := newLog(t)
	require.NoError(t, write(t.Context(), db, noon, slices.Repeat([]events.Event{{Body: make([]byte, 300<<10)}}, 10)...))

	require.Len(t, read(t, log, 0, events.Filter{}, 1), 4)

	for i, got := range read(t, log, 0, events.Filter{}, 10) {
		require.EqualValues(t, i+1, got.Position)
	}
}

func TestThePurgeLeavesNoHoleAndAFollowerThatItPassesIsTold(t *testing.T) {
	db, log := newLog(t)
	old := noon.Add(-time.Hour)

	require.NoError(t, write(t.Context(), db, old, slices.Repeat([]events.Event{event("old")}, 7000)...))
	require.NoError(t, write(t.Context(), db, noon, event("new")))
	require.NoError(t, write(t.Context(), db, old, event("from a replica whose clock is behind")))

	err := log.Follow(t.Context(), 0, events.Filter{}, func([]events.Event, int64) error { return log.Purge(t.Context(), noon) })
	require.ErrorContains(t, err, "have been purged")

	span, err := log.Span(t.Context())
	require.NoError(t, err)
	require.Equal(t, events.Span{Purged: 7000, Head: 7002}, span)
	require.Equal(t, 2, db.Event.Query().CountX(t.Context()))
}
