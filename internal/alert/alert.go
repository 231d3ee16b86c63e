// Package alert tells which conditions need a person. The domains say what is in trouble, and this package alone opens
// and resolves the alerts.
//
//   - An alert gathers the items that have one cause and the same arguments, so a storm is one alert.
//   - What happens at an instant, such as a lost run, is given to Report in the transaction that causes it, and so cannot be
//     missed. What lasts, such as a silent device, is found by a Check, which the leader repeats.
//   - Each change raises the alert's revision and logs an event. An item remembers the revisions that added and resolved
//     it, so any change can be told again as somebody sees it who is limited to some devices (scoped.go).
//
// Package cause has what each cause means, and its words.
package alert

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/prometheus/client_golang/prometheus"

	entalert "github.com/dakik-dev/dakik/ent/alert"
	"github.com/dakik-dev/dakik/ent/alertitem"
	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	"github.com/dakik-dev/dakik/internal/alert/cause"
	"github.com/dakik-dev/dakik/internal/clock"
	"github.com/dakik-dev/dakik/internal/eventlog"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// Memory is the longest that a Check may go on finding a loss, which only the daily mail's do. Its acknowledgement is kept for
// that long, whatever the retention.
const Memory = 10 * 24 * time.Hour

// Config is what the service depends on.
type Config struct {
	DB      *postgres.DB
	Events  *eventlog.Log
	Clock   clock.Clock
	Logger  *slog.Logger
	Metrics prometheus.Registerer
}

// Service keeps the alerts. Its methods that take a request expect it to have passed its protovalidate rules.
type Service struct {
	db     *postgres.DB
	events *eventlog.Log
	clock  clock.Clock
	logger *slog.Logger

	// The rest belongs to the passes, which run one at a time.
	checks []*pacedCheck
	// runningSince is since when they have followed each other without an outage, and passedAt, by the machine's clock, when the
	// last one began.
	runningSince, passedAt time.Time
}

// New returns the service, which has no checks yet.
func New(config Config) *Service {
	config.Events.Register(eventDomain, &adminv1.AlertEvent{})

	s := &Service{db: config.DB, events: config.Events, clock: config.Clock, logger: config.Logger, runningSince: config.Clock.Now()}
	config.Metrics.MustRegister(openAlerts{db: s.db})

	return s
}

// Purge deletes the alerts and the items that resolved before cutoff.
func (s *Service) Purge(ctx context.Context, cutoff time.Time) error {
	const expired = "resolved_at < $1 AND (resolved_at < $2 OR %s <> ALL ($3::text[]))"

	args := []any{cutoff, clock.Earliest(s.clock).Add(-Memory), []cause.Cause{cause.MailDayLost, cause.MailUndelivered}}

	return errors.Join(
		s.db.Purge(ctx, alertitem.Table, fmt.Sprintf(expired, "(SELECT cause FROM alerts WHERE id = old.alert_id)"), args...),
		s.db.Purge(ctx, entalert.Table, fmt.Sprintf(expired, "cause"), args...),
	)
}

// SkipLostIDs queues the statement that keeps a restored database from reusing an id that a link in a mail may have.
func SkipLostIDs(batch *pgx.Batch) {
	postgres.SkipIDs(batch, postgres.SmallGap, entalert.Table)
}

func (s *Service) now() time.Time {
	return postgres.Now(s.clock)
}
