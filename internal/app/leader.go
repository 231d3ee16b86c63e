package app

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-co-op/gocron/v2"

	"github.com/dakik-dev/dakik/internal/automation"
	"github.com/dakik-dev/dakik/internal/clock"
	"github.com/dakik-dev/dakik/internal/continuity"
	"github.com/dakik-dev/dakik/internal/subscription"
	"github.com/dakik-dev/dakik/internal/workflow"
	"github.com/dakik-dev/dakik/scheduler"
)

// Lead stands for election, and runs the leader's loops and duties whenever it is elected, until ctx ends.
func (r *Replica) Lead(ctx context.Context) error {
	defer r.Subscriptions.Wait()

	loops := []scheduler.Loop{
		{Name: "prepare", Pass: r.Automation.Prepare},
		{Name: "workflow-timers", Topics: []string{workflow.TimerTopic}, Pass: r.Workflow.FireTimers},
		{Name: "workflow-schedules", Topics: []string{workflow.ScheduleTopic}, Pass: r.Workflow.StartScheduled},
		{Name: "workflow-commands", Topics: []string{workflow.CommandTopic, automation.ManualEndTopic}, Pass: r.Workflow.ProcessCommands},
		{Name: "workflow-wakeups", Topics: []string{workflow.WakeupTopic}, Pass: r.Workflow.ProcessWakeups},
		{Name: "workflow-bulk", Topics: []string{workflow.BulkTopic}, Pass: r.Workflow.RunBulkOperations},
		{Name: "alerts", Pass: r.Alerts.Pass},
		{Name: "subscriptions", Topics: []string{subscription.Topic}, Pass: r.Subscriptions.Pass},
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
		// A jump of the clock begins a term, so the first repeat comes just as the clock has stayed put.
		{Name: "rewind", When: gocron.DurationJob(time.Hour), MostlyIdle: true, Run: r.Rewind},
		{Name: "unserved-brokers", When: nightly, Run: r.Brokers.RecordUnserved},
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

// Rewind brings back what a clock that was ahead has left waiting in the future.
func (r *Replica) Rewind(ctx context.Context) error {
	return errors.Join(r.Automation.Rewind(ctx), r.Automation.RewindUsage(ctx), r.Workflow.Rewind(ctx))
}

// Purge deletes what is past its retention.
func (r *Replica) Purge(ctx context.Context) error {
	purge := func(kept time.Duration, before func(context.Context, time.Time) error) error {
		if kept == 0 {
			return nil
		}

		return before(ctx, clock.Earliest(r.config.Clock).Add(-kept))
	}

	return errors.Join(
		purge(r.config.Retention.Runs, r.Automation.Purge),
		purge(r.config.Retention.ofUsage(), r.Automation.PurgeUsage),
		purge(r.config.Retention.Runs, r.Alerts.Purge),
		purge(r.config.Retention.Executions, r.Workflow.Purge),
		r.Subscriptions.Purge(ctx),
		purge(r.config.Retention.Events, r.Brokers.PurgeEvents),
		purge(r.config.Retention.Audit, r.trail.Purge),
		r.Authenticator.Purge(ctx),
		continuity.Purge(ctx, r.config.DB, clock.Earliest(r.config.Clock)),
	)
}
