// Package app puts one process's parts together, for the commands that serve and for the tests alike.
//
// It is the only package that knows every domain and adapter, and it has no rule of theirs. A Replica is the parts,
// a Process is a replica's life from listening to draining, and Maintenance orders the steps of a backup, a restore
// and a write-off.
package app

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"

	"github.com/dakik-dev/dakik/internal/alert"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/auth"
	"github.com/dakik-dev/dakik/internal/auth/oidc"
	"github.com/dakik-dev/dakik/internal/automation"
	"github.com/dakik-dev/dakik/internal/broker"
	"github.com/dakik-dev/dakik/internal/eventlog"
	"github.com/dakik-dev/dakik/internal/notification"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/sleep"
	"github.com/dakik-dev/dakik/internal/subscription"
	"github.com/dakik-dev/dakik/internal/workflow"
	"github.com/dakik-dev/dakik/server"
)

const flushRollupsEvery = time.Second

// Replica is one process of the service.
type Replica struct {
	Keys          *auth.Keys
	Authenticator *auth.Authenticator
	Alerts        *alert.Service
	Automation    *automation.Service
	Brokers       *broker.Service
	Notification  *notification.Service
	Subscriptions *subscription.Service
	Workflow      *workflow.Service

	config   Config
	listener *postgres.Listener
	events   *eventlog.Log
	trail    *audit.Trail
	provider *oidc.Provider
	metrics  *prometheus.Registry
}

// New returns a replica that does nothing yet.
func New(config Config) *Replica {
	r := &Replica{config: config, metrics: prometheus.NewRegistry()}
	r.metrics.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), databaseMetrics{r})

	if config.SignIn.OIDC != nil {
		r.provider = oidc.New(*config.SignIn.OIDC, config.Clock, config.Logger)
	}

	r.listener = postgres.NewListener(config.DB, config.Logger)
	r.events = eventlog.NewLog(config.DB, r.listener, config.Clock)
	r.trail = audit.NewTrail(config.DB)
	r.Keys = auth.NewKeys(config.DB, r.listener, config.Clock)
	r.Authenticator = auth.NewAuthenticator(r.Keys, r.provider, config.SignIn.Lifetime)
	r.Automation = automation.New(automation.Config{
		DB: config.DB, Events: r.events, Listener: r.listener,
		Clock: config.Clock, Logger: config.Logger, Metrics: r.metrics, MinBurst: config.MinBurst,
	})
	r.Brokers = broker.New(broker.Config{
		Brokers: config.Brokers, DB: config.DB, Events: r.events, Automation: r.Automation,
		Clock: config.Clock, Logger: config.Logger, Metrics: r.metrics,
	})
	r.Workflow = workflow.New(workflow.Config{
		DB: config.DB, Listener: r.listener, Events: r.events, Devices: r.Automation,
		Clock: config.Clock, Logger: config.Logger, Metrics: r.metrics,
	})

	mail := traceMail(config.Mail, config.Traces)
	r.Notification = notification.New(notification.Config{
		Setup: mail, DB: config.DB, Clock: config.Clock, Logger: config.Logger, Metrics: r.metrics,
		PublicURL: config.PublicURL, OptOutLinks: config.OptOutLinks, Tick: config.MailTick, Authenticator: r.Authenticator,
	})
	r.Alerts = alert.New(alert.Config{
		DB: config.DB, Events: r.events, Clock: config.Clock, Logger: cmp.Or(config.AlertLogger, config.Logger), Metrics: r.metrics,
	})
	r.Subscriptions = subscription.New(subscription.Config{
		DB: config.DB, Alerts: r.Alerts, Clock: config.Clock, Logger: config.Logger, Metrics: r.metrics,
		PublicURL: config.PublicURL, Mailer: mail.Mailer, From: mail.From,
	})
	r.Alerts.AddChecks(slices.Concat(
		r.Automation.AlertChecks(), r.Workflow.AlertChecks(), r.Notification.AlertChecks(), r.Brokers.AlertChecks(),
		r.Subscriptions.AlertChecks(), r.databaseChecks())...)

	return r
}

// Handler returns the handler of every route. Its streams end when serving does.
func (r *Replica) Handler(serving context.Context) http.Handler {
	return server.New(serving, server.Config{
		DB:            r.config.DB,
		Database:      r,
		Keys:          r.Keys,
		Authenticator: r.Authenticator,
		OIDC:          r.provider,
		PublicURL:     r.config.PublicURL,
		Trail:         r.trail,
		Alerts:        r.Alerts,
		Automation:    r.Automation,
		Brokers:       r.Brokers,
		Notification:  r.Notification,
		Subscriptions: r.Subscriptions,
		Workflow:      r.Workflow,
		Logger:        r.config.Logger,
		Metrics:       r.metrics,
		Traces:        r.config.Traces,
		Version:       r.config.Version,
		Replica:       r.config.Name,
		CORSOrigins:   r.config.CORSOrigins,
	})
}

// Run does the background work of every replica, leading or not, until ctx ends.
func (r *Replica) Run(ctx context.Context) {
	var listening sync.WaitGroup
	defer listening.Wait()

	listening.Go(func() { r.listener.Run(ctx) })
	listening.Go(func() { r.Automation.RenewStreams(ctx) })
	listening.Go(func() { r.Notification.MailLinks(ctx) })

	for ctx.Err() == nil {
		sleep.For(ctx, flushRollupsEvery)

		// The last round runs after ctx has ended. Rollups that cannot be saved are kept for the next.
		saving, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushRollupsEvery)
		if err := r.Automation.FlushRollups(saving); err != nil {
			r.config.Logger.Debug("cannot save the rollups", "error", err)
		}

		cancel()
	}
}
