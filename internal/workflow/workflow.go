// Package workflow holds where each execution stands, and hands its steps to workers and devices.
//
// An execution is one row. A transaction locks some rows (change.go), lets a pure state machine (machine.go, undo.go)
// move each of them on, and writes the outcome with the same few statements for one execution as for a thousand.
//
//   - An execution that is not at rest always waits for one thing, and a column of its row says which. So a wait holds
//     no worker, goroutine or connection, and a new leader needs nothing but the table.
//   - Whoever locks a row first lets its overdue timer fire. So what happens does not depend on how soon the leader came.
//   - A transition is written in the transaction that moves its execution past it, under a unique number. So a step
//     whose end is on record is never handed out again.
//
// Any replica serves polls and results. Only timers, schedules and device commands need the leader.
package workflow

import (
	"context"
	"log/slog"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"golang.org/x/sync/semaphore"

	"github.com/dakik-dev/dakik/ent/execution"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/coalesce"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// The topics of the leader's loops.
const (
	TimerTopic    = "workflow/timers"
	ScheduleTopic = "workflow/schedules"
	CommandTopic  = "workflow/commands"
)

// concurrentClaims keeps a crowd of polls, all woken by one task, from taking the whole pool.
const concurrentClaims = 4

const concurrentOperators = 2

// Devices carries out the command steps. The transactions are the workflow's own.
type Devices interface {
	// CheckCommand refuses a command that could not be sent. If the payload's values are not known yet, it checks only
	// their names.
	CheckCommand(ctx context.Context, tx *postgres.Tx, command *automationv1.SendCommandRequest, valuesKnown bool) error
	// SendCommands opens a manual run for each command, or says why it refuses that one.
	SendCommands(ctx context.Context, tx *postgres.Tx, commands []*automationv1.SendCommandRequest) (runIDs []int64, refusals []error, err error)
	// StopRuns ends the runs that wait, and makes the attempts of the others their last.
	StopRuns(ctx context.Context, tx *postgres.Tx, ids []int64, reason string) error
	// EndedRuns returns those of the runs that have ended.
	EndedRuns(ctx context.Context, ids []int64) (map[int64]*automationv1.Run, error)
}

// Config is what the service depends on.
type Config struct {
	DB       *postgres.DB
	Listener *postgres.Listener
	Devices  Devices
	Clock    clockwork.Clock
	Logger   *slog.Logger
	Metrics  prometheus.Registerer
}

// Service is the domain. Its methods that take a request expect it to have passed its protovalidate rules.
type Service struct {
	db       *postgres.DB
	listener *postgres.Listener
	devices  Devices
	clock    clockwork.Clock
	logger   *slog.Logger

	versions versionCache
	claims   *semaphore.Weighted
	// operators is for the calls that may wait for the devices' locks, or behind one that does.
	operators *postgres.DB
	starts    coalesce.Queue[plainStart, startOutcome]

	transitions, settled *prometheus.CounterVec
}

// New returns the service.
func New(config Config) *Service {
	metrics := promauto.With(config.Metrics)

	s := &Service{
		db:       config.DB,
		listener: config.Listener,
		devices:  config.Devices,
		clock:    config.Clock,
		logger:   config.Logger,
		claims:   semaphore.NewWeighted(concurrentClaims),

		operators: config.DB.WithLimit(concurrentOperators),
		transitions: metrics.NewCounterVec(prometheus.CounterOpts{
			Name: "dakik_workflow_transitions_total", Help: "Attempts of steps and undos that have ended.",
		}, []string{"outcome"}),
		settled: metrics.NewCounterVec(prometheus.CounterOpts{
			Name: "dakik_workflow_executions_settled_total", Help: "Executions that ended, or came to need an operator.",
		}, []string{"status"}),
	}
	s.starts.Serve = s.startTogether

	// An alert would miss the first increase of a series that began with it.
	s.settled.WithLabelValues(string(execution.StatusHeld))
	s.settled.WithLabelValues(string(execution.StatusCompensationFailed))

	return s
}

func (s *Service) now() time.Time {
	return postgres.Now(s.clock)
}
