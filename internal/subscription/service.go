// Package subscription tells people and programs of the changes of alerts, by webhook or by mail.
//
//   - Each receiver, which is a webhook or one address, has its own position in the event log, and is sent to on its own. So one
//     that hangs or fails delays no other.
//   - Where a message ends is stored before its first try, and the position moves only once it has been accepted. So delivery is
//     in order and at least once, and a repeat has the same id, whichever replica sends it.
//   - A webhook's URL and secret are stored in the subscription's row, and nowhere else.
//
// Package pace says when a message goes, package message what it says, and package webhook posts it.
package subscription

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	entsubscription "github.com/dakik-dev/dakik/ent/subscription"
	"github.com/dakik-dev/dakik/internal/alert"
	"github.com/dakik-dev/dakik/internal/api/idempotency"
	"github.com/dakik-dev/dakik/internal/clock"
	"github.com/dakik-dev/dakik/internal/mail"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/subscription/store"
	"github.com/dakik-dev/dakik/internal/subscription/webhook"
)

// Topic is notified when a failing receiver is worth another try.
const Topic = "subscriptions"

// Config is what the service depends on.
type Config struct {
	DB      *postgres.DB
	Alerts  *alert.Service
	Clock   clock.Clock
	Logger  *slog.Logger
	Metrics prometheus.Registerer
	// PublicURL is where the links in messages lead.
	PublicURL string
	// Mailer is nil if there is no mail server.
	Mailer mail.Mailer
	From   mail.Address
}

// Service keeps the subscriptions, and delivers to them. Its methods that take a request expect it to have passed its protovalidate rules.
type Service struct {
	config   Config
	db       *postgres.DB
	webhooks *webhook.Client
	attempts *prometheus.CounterVec
	leader   leaderState
}

// New returns the service.
func New(config Config) *Service {
	return &Service{
		config: config, db: config.DB, webhooks: webhook.NewClient(), leader: leaderState{receivers: map[int64]*progress{}},
		attempts: promauto.With(config.Metrics).NewCounterVec(prometheus.CounterOpts{
			Name: "dakik_subscription_attempts_total", Help: "Attempts to deliver a message to a subscription's receiver, by channel and outcome.",
		}, []string{"channel", "outcome"}),
	}
}

// Purge must come before that of the event log. It moves idle receivers on, so that they do not seem to have missed what is
// purged. It also forgets the requests that made subscriptions which are gone.
func (s *Service) Purge(ctx context.Context) error {
	batch := &pgx.Batch{}
	store.MoveIdle(batch)

	return errors.Join(s.commit(ctx, batch), idempotency.Purge(ctx, s.db, entsubscription.Table))
}

// SkipLostIDs queues the statement that keeps a restored database from reusing an id that a caller may have.
func SkipLostIDs(batch *pgx.Batch) {
	postgres.SkipIDs(batch, postgres.SmallGap, entsubscription.Table)
}

func (s *Service) now() time.Time {
	return postgres.Now(s.config.Clock)
}
