package notification

import (
	"context"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/internal/auth"
	"github.com/dakik-dev/dakik/internal/clock"
	"github.com/dakik-dev/dakik/internal/coalesce"
	"github.com/dakik-dev/dakik/internal/mail"
	"github.com/dakik-dev/dakik/internal/notification/store"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// Setup is what the operator supplies. With its zero value, the daily mail cannot be enabled.
type Setup struct {
	Mailer mail.Mailer
	// DryRun says that Mailer sends nothing.
	DryRun bool
	From   mail.Address
	// SendTimeout is how long a claim lasts.
	SendTimeout time.Duration

	// Staff is nil where the roster is used instead.
	Staff Staff
}

func (s Setup) sendsRealMail() bool {
	return s.Mailer != nil && !s.DryRun
}

// Config is what the service depends on.
type Config struct {
	Setup

	DB      *postgres.DB
	Clock   clock.Clock
	Logger  *slog.Logger
	Metrics prometheus.Registerer
	// Authenticator makes the links with which approvers sign in.
	Authenticator *auth.Authenticator
	// PublicURL is where the links in mails lead.
	PublicURL string
	// OptOutLinks says that the operator gave PublicURL, so the staff can be expected to reach it.
	OptOutLinks bool
	// Tick is how often the duties run.
	Tick time.Duration
}

// Service is the domain. Its methods that take a request expect it to have passed its protovalidate rules.
type Service struct {
	setup         Setup
	db            *postgres.DB
	clock         clock.Clock
	logger        *slog.Logger
	publicURL     string
	optOutLinks   bool
	tick          time.Duration
	mails         *prometheus.CounterVec
	authenticator *auth.Authenticator
	links         linkQueue
	// approvers is for requests for a link, which anybody can make.
	approvers coalesce.Queue[struct{}, []*ent.Approver]
	// decisions has a connection apart from db's, so that the kill switch does not wait behind those callers.
	decisions *postgres.DB
}

// New returns the service, and registers its approvers with config.Authenticator.
func New(config Config) *Service {
	s := &Service{
		setup:         config.Setup,
		db:            config.DB.WithLimit(postgres.MailLists),
		decisions:     config.DB.WithLimit(postgres.MailDecisions),
		clock:         config.Clock,
		logger:        config.Logger,
		publicURL:     config.PublicURL,
		optOutLinks:   config.OptOutLinks,
		tick:          config.Tick,
		authenticator: config.Authenticator,
		links:         linkQueue{order: make(chan int64, maxApprovers)},
		mails: promauto.With(config.Metrics).NewCounterVec(prometheus.CounterOpts{
			Name: "dakik_mail_attempts_total", Help: "Attempts to send a mail, by its kind and what became of it.",
		}, []string{"kind", "outcome"}),
	}
	s.approvers.Serve = s.readApprovers
	s.authenticator.RegisterApprovers(lockApprover)

	return s
}

func (s *Service) now() time.Time {
	return postgres.Now(s.clock)
}

// withSettingsLocked runs work in a transaction, on settings that cannot change until it has ended.
func (s *Service) withSettingsLocked(ctx context.Context, work func(*postgres.Tx, settings) error) error {
	return s.decisions.Tx(ctx, func(tx *postgres.Tx) error {
		current, err := s.lockSettings(ctx, tx)
		if err != nil {
			return err
		}

		return work(tx, current)
	})
}

func (s *Service) lockSettings(ctx context.Context, tx *postgres.Tx) (settings, error) {
	if err := tx.Lock(ctx, store.DecisionLock); err != nil {
		return settings{}, err
	}

	return s.loadSettings(ctx, tx.Client)
}
