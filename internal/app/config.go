package app

import (
	"log/slog"
	"time"

	"github.com/jonboulle/clockwork"
	"go.opentelemetry.io/otel/trace"

	"github.com/dakik-dev/dakik/internal/auth/oidc"
	"github.com/dakik-dev/dakik/internal/broker"
	"github.com/dakik-dev/dakik/internal/clock"
	"github.com/dakik-dev/dakik/internal/continuity"
	"github.com/dakik-dev/dakik/internal/notification"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// Config describes a replica.
type Config struct {
	// DB must have been migrated.
	DB     *postgres.DB
	Clock  clock.Clock
	Logger *slog.Logger
	// MachineClock times the transactions of others. Nil is the real one.
	MachineClock clockwork.Clock
	// AlertLogger gets the openings and resolutions of alerts. Nil is Logger.
	AlertLogger *slog.Logger
	// Watcher is nil if nothing watches whether the database goes back in time.
	Watcher *continuity.Watcher
	// Traces is nil if there are to be none.
	Traces trace.TracerProvider

	Name        string
	Version     string
	CORSOrigins []string
	Retention   Retention
	// PublicURL is where users reach the service.
	PublicURL string
	SignIn    SignIn

	Brokers []broker.Broker
	// MinBurst lets a test prepare fewer jobs than make a burst. Zero is the default.
	MinBurst int

	Mail notification.Setup
	// OptOutLinks says that greetings link to PublicURL, which a Process does only if it was given one.
	OptOutLinks bool
	// MailTick is how often the daily mail's duties run.
	MailTick time.Duration
}

// SignIn says how people sign in.
type SignIn struct {
	// Lifetime is how long a browser stays signed in. Zero is the default.
	Lifetime time.Duration
	// OIDC is nil if there is no provider.
	OIDC *oidc.Config
}

// Retention says how long each kind of record is kept. Zero is for ever.
type Retention struct {
	Runs, Usage, Events, Executions, Audit time.Duration
}

// ofUsage is no shorter than that of the runs, since a run's result may yet add to its usage.
func (r Retention) ofUsage() time.Duration {
	if r.Runs == 0 || r.Usage == 0 {
		return 0
	}

	return max(r.Runs, r.Usage)
}
