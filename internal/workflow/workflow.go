// Package workflow is the domain's service: it runs executions, and gives their steps to workers and devices.
//
// It has the API's methods and the leader's loops (timers.go, schedules.go, commands.go, wakeups.go,
// bulk_run.go). The rules are in definition, machine, quota and stats, which need no database, and the SQL is in store.
// A change to executions locks their rows, lets the machine move each of them on, and saves the outcome (update.go).
//
//   - An execution's row says what it waits for. So a wait takes up no worker, goroutine or connection, and a new leader
//     needs nothing but the table.
//   - Whoever locks a row first applies the pending emergency stops, and fires its overdue timer. So what happens does not
//     depend on how soon the leader came.
//   - Any replica serves polls and results. Only what those loops do needs the leader.
package workflow

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/semaphore"

	"github.com/dakik-dev/dakik/ent/execution"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/api/idempotency"
	"github.com/dakik-dev/dakik/internal/clock"
	"github.com/dakik-dev/dakik/internal/coalesce"
	"github.com/dakik-dev/dakik/internal/eventlog"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/workflow/store"
)

// The topics of the leader's loops.
const (
	TimerTopic    = "workflow/timers"
	ScheduleTopic = "workflow/schedules"
	CommandTopic  = "workflow/commands"
	WakeupTopic   = "workflow/wakeups"
	BulkTopic     = "workflow/bulk"
)

// concurrentPolls keeps a crowd of polls, all woken by one task, from taking the whole pool.
const concurrentPolls = 4

// Config is what the service depends on.
type Config struct {
	DB       *postgres.DB
	Listener *postgres.Listener
	Events   *eventlog.Log
	Devices  Devices
	Clock    clock.Clock
	Logger   *slog.Logger
	Metrics  prometheus.Registerer
}

// Service is the domain. Its methods that take a request expect it to have passed its protovalidate rules.
type Service struct {
	db *postgres.DB
	// operatorDB is for the calls that may wait for the devices' locks, or behind one that does.
	operatorDB *postgres.DB
	store      *store.Store
	listener   *postgres.Listener
	devices    Devices
	clock      clock.Clock
	logger     *slog.Logger
	metrics    metrics
	events     *eventlog.Log

	// stops are those that were pending when this replica last looked, or nil.
	stops               atomic.Pointer[pendingStops]
	unreadableSchedules scheduleQuarantine
	runs                runWatch

	starts        coalesce.Queue[startCall, startResult]
	pollSlots     *semaphore.Weighted
	recordedPolls recordedPolls
	// waitingPolls tells a test when a poll has begun to wait.
	waitingPolls atomic.Int32
}

// New returns the service.
func New(config Config) *Service {
	config.Events.Register(eventDomain, &workflowv1.ExecutionEvent{})

	db := config.DB.WithLimit(postgres.Executions)
	s := &Service{
		db:         db,
		operatorDB: config.DB.WithLimit(postgres.WorkflowOperators),
		store:      store.New(db, config.Clock, config.Logger),
		listener:   config.Listener,
		devices:    config.Devices,
		clock:      config.Clock,
		logger:     config.Logger,
		metrics:    newMetrics(config.Metrics),
		events:     config.Events,
		pollSlots:  semaphore.NewWeighted(concurrentPolls),
	}
	s.starts.Serve = s.serveStarts

	return s
}

// Purge deletes the executions that ended before cutoff, with their transitions and request ids. One that runs or needs
// an operator has not ended.
func (s *Service) Purge(ctx context.Context, cutoff time.Time) error {
	return errors.Join(s.store.Purge(ctx, cutoff), idempotency.Purge(ctx, s.db, execution.Table), s.purgeBulkOperations(ctx, cutoff))
}

func (s *Service) now() time.Time {
	return postgres.Now(s.clock)
}
