package postgres_test

import (
	"log/slog"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

func TestANotificationWakesItsSubscribersEvenAfterAReconnection(t *testing.T) {
	t.Parallel()

	address := postgrestest.URL(t)
	db := postgrestest.Open(t, address)
	listener := postgres.NewListener(db, slog.New(slog.DiscardHandler))

	wanted, _ := listener.Subscribe("wanted")
	other, _ := listener.Subscribe("other")

	var running sync.WaitGroup

	running.Go(func() { listener.Run(t.Context()) })
	t.Cleanup(running.Wait)

	// The poll wakes both subscribers together, so only a notification can wake one alone.
	wakesOneAlone := func() bool {
		for len(wanted)+len(other) > 0 {
			select {
			case <-wanted:
			case <-other:
			}
		}

		for range 3 {
			if db.Tx(t.Context(), func(tx *postgres.Tx) error { tx.Notify("wanted"); return nil }) != nil {
				return false
			}

			<-wanted
		}

		return len(other) == 0
	}

	require.Eventually(t, wakesOneAlone, time.Minute, time.Millisecond)

	postgrestest.CutOff(t, address)()
	require.Eventually(t, wakesOneAlone, time.Minute, time.Millisecond)

	<-other
}
