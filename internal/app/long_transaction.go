package app

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/dakik-dev/dakik/internal/alert/cause"
	"github.com/dakik-dev/dakik/internal/postgres"
)

const (
	// pilingUp is when dispatch begins to keep clear of the dead rows.
	pilingUp = 10 * time.Second
	// longTransaction is when an alert opens.
	longTransaction = 3 * time.Minute
	// longBackup is longer, since a backup is meant to take a while, and ends by itself.
	longBackup = time.Hour
)

// transactionWatch finds the long transactions. It times them itself, since PostgreSQL hides when another user's began.
type transactionWatch struct {
	db             *postgres.DB
	clock, machine clockwork.Clock

	// firstSeen has the holders of the last look, by their items' keys. It is by the machine's clock.
	firstSeen map[string]time.Time
}

func newTransactionWatch(config Config) *transactionWatch {
	return &transactionWatch{db: config.DB, clock: config.Clock, machine: cmp.Or(config.MachineClock, clockwork.NewRealClock())}
}

func (w *transactionWatch) find(ctx context.Context, open []cause.Item) (found []cause.Item, err error) {
	holders, err := w.db.HorizonHolders(ctx)
	if err != nil {
		return nil, err
	}

	now, seen := w.machine.Now(), make(map[string]time.Time, len(holders))

	for _, holder := range holders {
		key := fmt.Sprintf("%s-%s-%s", holder.Kind, strings.Trim(holder.ID, "'"), holder.XID)
		seen[key] = cmp.Or(w.firstSeen[key], now)

		// An earlier leader may have opened it.
		if i := slices.IndexFunc(open, func(item cause.Item) bool { return item.Key == key }); i >= 0 {
			found = append(found, open[i])
		} else if held := now.Sub(seen[key]); held >= longBackup || held >= longTransaction && !holder.IsBackup() {
			name, detail := describeHolder(holder, w.clock.Now().Add(-held))
			found = append(found, cause.Item{Key: key, Name: name, Detail: detail})
		}
	}

	w.firstSeen = seen
	w.db.SetHorizonHeld(slices.ContainsFunc(slices.Collect(maps.Values(seen)), func(at time.Time) bool { return now.Sub(at) >= pilingUp }))

	return found, nil
}

func describeHolder(h *postgres.HorizonHolder, firstSeen time.Time) (name, detail string) {
	since := "since " + firstSeen.UTC().Format(time.RFC3339) + " or earlier"
	if h.Since != nil {
		since = "since " + h.Since.UTC().Format(time.RFC3339)
	}

	switch h.Kind {
	case postgres.HeldByPrepared:
		return "prepared transaction " + h.ID,
			fmt.Sprintf("user %q, database %q, open %s. Its owner must finish it there, with COMMIT or ROLLBACK PREPARED %s", h.User, h.Database, since, h.ID)
	case postgres.HeldBySlot:
		return "replication slot " + h.ID,
			fmt.Sprintf("held %s. End the long query on its standby, or if that is gone for good: SELECT pg_drop_replication_slot(%s)", since, h.ID)
	case postgres.HeldByStandby:
		return cause.Titled("standby with pid "+h.ID, h.Application),
			fmt.Sprintf("user %q, held %s. End the long query on the standby, or turn off its hot_standby_feedback", h.User, since)
	default:
		return cause.Titled("pid "+h.ID, h.Application),
			fmt.Sprintf("user %q, database %q, open %s. To end it: SELECT pg_terminate_backend(%s)", h.User, h.Database, since, h.ID)
	}
}
