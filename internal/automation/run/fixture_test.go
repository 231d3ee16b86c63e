package run_test

import (
	"encoding/json"
	"time"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/automation/command"
	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/schedule"
)

var six = time.Date(2027, 3, 1, 6, 0, 0, 0, time.UTC)

const (
	applied  = automationv1.ResultEffect_RESULT_EFFECT_APPLIED
	noted    = automationv1.ResultEffect_RESULT_EFFECT_NOTED
	repeated = automationv1.ResultEffect_RESULT_EFFECT_REPEATED
)

func builtIn(holds ...*run.Hold) run.Rules {
	return run.Rules{Types: command.BuiltIn(), Holds: run.IndexHolds(holds...)}
}

// dueJob starts the device "pump" every minute, and is due at six. It has one retry, after a minute.
func dueJob() *run.DueJob {
	return &run.DueJob{Job: jobdef.Job{
		ID: 88, DeviceID: "pump", Enabled: true, Backlog: jobdef.KeepLatest,
		ScheduleType: schedule.Cron, ScheduleExpr: "* * * * *", NextRunAt: new(six),
		CommandType: "PUMP_START", CommandPayload: json.RawMessage(`{}`), Priority: 100,
		AckTimeout: 10 * time.Second, Retry: column.Retry{Delays: []time.Duration{time.Minute}},
	}}
}

func createRuns(job *run.DueJob, rules run.Rules, now time.Time) ([]*run.Run, run.Room) {
	device := &run.Device{ID: job.DeviceID}
	room := device.CreateRuns(job, rules, run.CatchUpCache{}, now)

	return device.Runs, room
}

// queued is the stored run of dueJob at six, after some edits.
func queued(edits ...func(*run.Run)) *run.Run {
	runs, _ := createRuns(dueJob(), builtIn(), six)
	runs[0].ID = 1

	for _, edit := range edits {
		edit(runs[0])
	}

	return runs[0]
}

// These are edits for queued.

func manual(r *run.Run) { r.Origin = run.Manual }

// inFlight sends the first attempt at six.
func inFlight(r *run.Run) { sendNext(deviceWith(r), six) }

// awaitingRetry fails the first attempt at six, so the retry is due a minute later.
func awaitingRetry(r *run.Run) {
	inFlight(r)
	take(r, failure(1, "JAMMED"), six)
}

// timedOut leaves the first attempt unanswered until its deadline.
func timedOut(r *run.Run) {
	inFlight(r)
	deviceWith(r).EndOverdue(builtIn(), r.AckDeadline())
}

// retried sends the retry when it is due.
func retried(r *run.Run) { sendNext(deviceWith(r), *r.NextAttemptAt) }

func cancelled(r *run.Run) { r.Cancel("by hand", six) }

func dueAt(offset time.Duration) func(*run.Run) {
	return func(r *run.Run) { r.ScheduledAt = six.Add(offset) }
}

func withCommand(commandType, payload string) func(*run.Run) {
	return func(r *run.Run) {
		r.CommandType, r.CommandPayload, r.Safe = commandType, json.RawMessage(payload), builtIn().Types.Safe(commandType)
	}
}

func deviceWith(runs ...*run.Run) *run.Device {
	return &run.Device{ID: "pump", Runs: runs}
}

// sendNext returns the run that it has sent, or nil.
func sendNext(device *run.Device, now time.Time) *run.Run {
	r := device.Next(now)
	if r != nil {
		device.Send(r, now)
	}

	return r
}

func take(r *run.Run, result *automationv1.Result, now time.Time) automationv1.ResultEffect {
	return deviceWith(r).TakeResult(r, result, command.BuiltIn(), now)
}

func success(attempt int32) *automationv1.Result {
	return &automationv1.Result{Attempt: attempt}
}

func failure(attempt int32, code string) *automationv1.Result {
	return &automationv1.Result{Attempt: attempt, Error: &automationv1.CommandError{Code: code}}
}

func permanent(result *automationv1.Result) *automationv1.Result {
	result.Error.Permanent = true

	return result
}

// state is a run in a word: its status, or the code with which it failed.
func state(r *run.Run) string {
	if r.Status == run.Failed {
		return r.ErrorCode
	}

	return string(r.Status)
}
