// Package app puts one process's parts together, for the commands that serve and for the tests alike.
package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/go-co-op/gocron/v2"
	"github.com/jonboulle/clockwork"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"go.opentelemetry.io/otel/trace"

	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/auth"
	"github.com/dakik-dev/dakik/internal/auth/oidc"
	"github.com/dakik-dev/dakik/internal/automation"
	"github.com/dakik-dev/dakik/internal/broker"
	"github.com/dakik-dev/dakik/internal/eventlog"
	"github.com/dakik-dev/dakik/internal/notification"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/sleep"
	"github.com/dakik-dev/dakik/internal/workflow"
	"github.com/dakik-dev/dakik/scheduler"
	"github.com/dakik-dev/dakik/server"
)

const saveTalliesEvery = time.Second

// Config describes a replica.
type Config struct {
	// DB must have been migrated.
	DB     *postgres.DB
	Clock  clockwork.Clock
	Logger *slog.Logger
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

	Mail notification.Setup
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
	Runs, Events, Executions, Audit time.Duration
}

// Replica is one process of the service.
type Replica struct {
	Keys         *auth.Keys
	Gate         *auth.Gate
	Automation   *automation.Service
	Brokers      *broker.Service
	Notification *notification.Service
	Workflow     *workflow.Service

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
	r.metrics.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))

	if config.SignIn.OIDC != nil {
		r.provider = oidc.New(*config.SignIn.OIDC, config.Clock, config.Logger)
	}

	r.listener = postgres.NewListener(config.DB, config.Logger)
	r.events = eventlog.NewLog(config.DB, r.listener, config.Clock)
	r.trail = audit.NewTrail(config.DB)
	r.Keys = auth.NewKeys(config.DB, r.listener, config.Clock)
	r.Gate = auth.NewGate(r.Keys, r.provider, config.SignIn.Lifetime)
	r.Automation = automation.New(automation.Config{
		DB: config.DB, Events: r.events, Clock: config.Clock, Logger: config.Logger, Metrics: r.metrics,
	})
	r.Brokers = broker.New(broker.Config{
		Brokers: config.Brokers, DB: config.DB, Events: r.events, Automation: r.Automation, Logger: config.Logger, Metrics: r.metrics,
	})
	r.Workflow = workflow.New(workflow.Config{
		DB: config.DB, Listener: r.listener, Devices: r.Automation, Clock: config.Clock, Logger: config.Logger, Metrics: r.metrics,
	})
	r.Notification = notification.New(notification.Config{
		Setup: traceMail(config.Mail, config.Traces), DB: config.DB, Clock: config.Clock, Logger: config.Logger, Metrics: r.metrics,
		PublicURL: config.PublicURL, Gate: r.Gate,
	})

	return r
}

// Handler returns the handler of every route. Its streams end when serving does.
func (r *Replica) Handler(serving context.Context) http.Handler {
	return server.New(serving, server.Config{
		DB:           r.config.DB,
		Keys:         r.Keys,
		Gate:         r.Gate,
		OIDC:         r.provider,
		PublicURL:    r.config.PublicURL,
		Trail:        r.trail,
		Automation:   r.Automation,
		Brokers:      r.Brokers,
		Notification: r.Notification,
		Workflow:     r.Workflow,
		Logger:       r.config.Logger,
		Metrics:      r.metrics,
		Traces:       r.config.Traces,
		Version:      r.config.Version,
		Replica:      r.config.Name,
		CORSOrigins:  r.config.CORSOrigins,
	})
}

// Run does the background work of every replica, leading or not, until ctx ends.
func (r *Replica) Run(ctx context.Context) {
	var listening sync.WaitGroup
	defer listening.Wait()

	listening.Go(func() { r.listener.Run(ctx) })
	listening.Go(func() { r.Notification.MailLinks(ctx) })

	for ctx.Err() == nil {
		sleep.For(ctx, saveTalliesEvery)

		// The last round runs after ctx has ended. Tallies that cannot be saved are kept for the next.
		saving, cancel := context.WithTimeout(context.WithoutCancel(ctx), saveTalliesEvery)
		if err := r.Automation.SaveTallies(saving); err != nil {
			r.config.Logger.Debug("cannot save the tallies", "error", err)
		}

		cancel()
	}
}

// Lead stands for election, and keeps the clock whenever it is elected, until ctx ends.
func (r *Replica) Lead(ctx context.Context) error {
	loops := []scheduler.Loop{
		{Name: "workflow-timers", Topics: []string{workflow.TimerTopic}, Pass: r.Workflow.FireTimers},
		{Name: "workflow-schedules", Topics: []string{workflow.ScheduleTopic}, Pass: r.Workflow.StartScheduled},
		{Name: "workflow-commands", Topics: []string{workflow.CommandTopic, automation.ManualEndTopic}, Pass: r.Workflow.TendCommands},
	}

	for shard := range int16(automation.Shards) {
		loops = append(loops, scheduler.Loop{
			Name:   fmt.Sprintf("dispatch-%d", shard),
			Topics: []string{automation.Topic(shard)},
			Pass:   func(ctx context.Context) (time.Time, error) { return r.Automation.Dispatch(ctx, shard) },
		})
	}

	// These passes last the whole term, unless the database fails.
	for _, each := range r.config.Brokers {
		loops = append(loops, scheduler.Loop{
			Name: each.Name() + "-publish",
			Pass: func(ctx context.Context) (time.Time, error) { return time.Time{}, r.Brokers.Publish(ctx, each) },
		}, scheduler.Loop{
			Name: each.Name() + "-consume",
			Pass: func(ctx context.Context) (time.Time, error) { return time.Time{}, r.Brokers.Consume(ctx, each) },
		})
	}

	nightly := gocron.DailyJob(1, gocron.NewAtTimes(gocron.NewAtTime(0, 17, 0)))
	duties := []scheduler.Duty{
		{Name: "retention", When: nightly, Run: r.Purge},
		{Name: "unserved-brokers", When: nightly, Run: r.Brokers.DisownOthers},
	}

	for _, duty := range r.Notification.Duties() {
		duties = append(duties, scheduler.Duty{
			Name: "mail-" + duty.Name, When: gocron.DurationJob(r.config.MailTick), Topic: duty.Topic, MostlyIdle: true, Run: duty.Run,
		})
	}

	return scheduler.Run(ctx, scheduler.Config{
		DB:       r.config.DB,
		Listener: r.listener,
		Clock:    r.config.Clock,
		Logger:   r.config.Logger,
		Metrics:  r.metrics,
		Traces:   r.config.Traces,
		Replica:  r.config.Name,
		Loops:    loops,
		Duties:   duties,
	})
}

// Purge deletes what is past its retention.
func (r *Replica) Purge(ctx context.Context) error {
	purge := func(kept time.Duration, before func(context.Context, time.Time) error) error {
		if kept == 0 {
			return nil
		}

		return before(ctx, r.config.Clock.Now().Add(-kept))
	}

	return errors.Join(
		purge(r.config.Retention.Runs, r.Automation.Purge),
		purge(r.config.Retention.Executions, r.Workflow.Purge),
		purge(r.config.Retention.Events, r.Brokers.PurgeEvents),
		purge(r.config.Retention.Audit, r.trail.Purge),
		r.Gate.Purge(ctx),
	)
}
