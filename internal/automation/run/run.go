package run

import (
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/column"
)

// Status is where a run stands.
type Status string

// The statuses. A run that is Queued or Sent is open, and any other has ended.
const (
	Queued Status = "queued"
	Sent   Status = "sent"
	Acked  Status = "acked"
	Failed Status = "failed"
)

// Trigger is what caused a run, or its latest attempt.
type Trigger string

// The triggers. Retry is never a run's origin.
const (
	Scheduled Trigger = "scheduled"
	Manual    Trigger = "manual"
	Retry     Trigger = "retry"
)

// The error codes that Dakik itself gives a run.
const (
	CodeAckTimeout = "ACK_TIMEOUT"
	CodeCancelled  = "CANCELLED"
	CodeOnHold     = "ON_HOLD"
	CodeSuperseded = "SUPERSEDED"
	CodeExpired    = "EXPIRED"
	CodeMissed     = "MISSED"
	CodeInvalidJob = "INVALID_JOB"
	CodeRestored   = "RESTORED"
	CodeRetired    = "RETIRED"

	CodeOutsideWindow = "OUTSIDE_WINDOW"
)

// NonFaultCodes are those of the runs that somebody meant to fail.
var NonFaultCodes = []string{CodeCancelled, CodeOnHold, CodeSuperseded, CodeRetired, CodeOutsideWindow}

// Run is one occurrence or manual trigger of a job.
type Run struct {
	// ID is zero until the run has been stored.
	ID       int64
	JobID    int64
	DeviceID string
	// Address is the device's present one, and is not stored with the run.
	Address        string
	ScheduledAt    time.Time
	IdempotencyKey string
	TraceID        string
	Origin         Trigger

	// These are fixed when the run is created, so a change to the job cannot alter a command between two attempts.
	CommandType    string
	CommandPayload json.RawMessage
	Priority       int32
	Retry          column.Retry
	AckTimeout     time.Duration
	// Adjustment is nil if the payload is the job's own.
	Adjustment *column.Adjustment

	// Safe is that of the command type.
	Safe bool
	// SendBy is nil if the run never expires.
	SendBy *time.Time
	// Deadline is the part of SendBy that its job sets, and that no wait puts off.
	Deadline *time.Time
	// LimitWait is nil unless it has been under a limit, or been put off for a window or another start.
	LimitWait *column.LimitWait
	// HoldID is the hold that sends a safe run, or that has stopped an unsafe one.
	HoldID int64

	Trigger Trigger
	Status  Status
	// Attempt counts the attempts that were sent, and Attempts are the latest that have ended.
	Attempt       int32
	Attempts      []column.Attempt
	SentAt        *time.Time
	NextAttemptAt *time.Time
	// WakeAt is when the leader must next look at the run's device.
	WakeAt *time.Time
	// On a run in flight, ErrorCode and ErrorMessage say how it is to end instead of being retried.
	ErrorCode, ErrorMessage string
	OutcomeUnknown          bool
	MissedCount             int64
	CreatedAt, UpdatedAt    time.Time

	// Changed says that the run must be saved, and NeedsEvent that it was sent or ended. Neither is stored.
	Changed, NeedsEvent bool
	// LinesChanged says that its entries in the lines of groups must be saved.
	LinesChanged bool
	// job is set on a run that has just been created.
	job *jobdef.Job
	// readyAt is since when the attempt that was just sent had been free to go.
	readyAt time.Time
	// learnt is the attempt that has just ended or got a late result, until its device has taken that in.
	learnt *column.Attempt
	// newFailure is the answer that has just led to a retry, unless the attempt before got the same code.
	newFailure *column.Answer
}

// Rules is what operators and admins have laid down for some devices.
type Rules struct {
	Holds       Holds
	Adjustments Adjustments
	Types       jobdef.CommandTypes
}

// NewManual creates a manual run of the job, which ends at once if it is on hold. It is scheduled after latest, the
// instant of the newest run that it must follow, if there is one.
func (d *Device) NewManual(job *jobdef.Job, latest *time.Time, rules Rules, now time.Time) *Run {
	r := d.newRun(job, Manual, manualInstant(newerThan(latest, now)), rules, now)

	d.admit(r, Source{Labels: job.Labels, Direct: job.OneOff}, rules, now)

	return r
}

func (d *Device) newRun(job *jobdef.Job, origin Trigger, scheduledAt time.Time, rules Rules, now time.Time) *Run {
	r := &Run{
		JobID:          job.ID,
		DeviceID:       job.DeviceID,
		Address:        d.Address,
		ScheduledAt:    scheduledAt,
		IdempotencyKey: Key(job.ID, scheduledAt),
		TraceID:        newTraceID(),
		Origin:         origin,
		CommandType:    job.CommandType,
		CommandPayload: job.CommandPayload,
		Priority:       job.Priority,
		Retry:          job.Retry,
		AckTimeout:     job.AckTimeout,
		Trigger:        origin,
		Status:         Queued,
		CreatedAt:      now,
		UpdatedAt:      now,
		Changed:        true,
		job:            job,
	}

	if kind, known := rules.Types[job.CommandType]; known {
		r.Safe = kind.Safe
		r.CommandPayload, r.Adjustment = rules.Adjustments.Apply(d, job, kind, scheduledAt)
		r.setDeadlines(job, kind, scheduledAt, now)
	} else {
		r.fail(CodeInvalidJob, fmt.Sprintf("this server has no command type %s", job.CommandType), now)
	}

	return r
}

func newTraceID() string {
	var id [16]byte

	rand.Read(id[:])

	return hex.EncodeToString(id[:])
}

// Waiting reports whether the run waits for its first attempt, or for a retry.
func (r *Run) Waiting() bool { return r.Status == Queued }

// ready reports whether the run waits for nothing but its device or a place.
func (r *Run) ready(now time.Time) bool { return r.Waiting() && !r.awaitsRetry(now) && !r.tooLate(now) }

// InFlight reports whether an attempt awaits its result.
func (r *Run) InFlight() bool { return r.Status == Sent }

// Open reports whether the run has yet to end.
func (r *Run) Open() bool { return r.Waiting() || r.InFlight() }

// Faulted reports whether the run has failed although nobody meant it to.
func (r *Run) Faulted() bool {
	return r.Status == Failed && !slices.Contains(NonFaultCodes, r.ErrorCode)
}

func (r *Run) ack(now time.Time) {
	r.end(Acked, "", "", now)
}

func (r *Run) fail(code, message string, now time.Time) {
	r.OutcomeUnknown = r.hasAttemptThat(column.TimedOut)
	r.end(Failed, code, message, now)
	r.wakeAtExpiry(now)
}

func (r *Run) end(status Status, code, message string, now time.Time) {
	r.LinesChanged = r.LinesChanged || r.WaitsForPlace()
	r.Status, r.ErrorCode, r.ErrorMessage = status, code, message
	r.NextAttemptAt, r.WakeAt = nil, nil

	r.NeedsEvent = true
	r.touch(now)
}

func (r *Run) touch(now time.Time) {
	r.UpdatedAt, r.Changed = now, true
}

// earliest treats nil as never.
func earliest(a, b *time.Time) *time.Time {
	if a == nil || b != nil && b.Before(*a) {
		return b
	}

	return a
}
