package automation

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/jobrun"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/column"
)

// The error codes that Dakik itself gives a run.
const (
	codeAckTimeout = "ACK_TIMEOUT"
	codeCancelled  = "CANCELLED"
	codeOnHold     = "ON_HOLD"
	codeSuperseded = "SUPERSEDED"
	codeExpired    = "EXPIRED"
	codeMissed     = "MISSED"
	codeInvalidJob = "INVALID_JOB"
	codeRestored   = "RESTORED"
)

// intendedEndings are not faults.
var intendedEndings = []string{codeCancelled, codeOnHold, codeSuperseded}

// run is a row while a transaction works on it. One with no ID is yet to be inserted.
type run struct {
	ent.JobRun

	// changed says that the row must be written.
	changed bool
	// announced says that the run was sent or ended, which takes an event.
	announced bool
	// readyAt is since when the attempt that was just sent had been free to go.
	readyAt time.Time
}

// newRun opens a queued run of the job.
func newRun(of *ent.Job, origin jobrun.Origin, scheduledAt time.Time, types *catalog, now time.Time) *run {
	r := &run{changed: true, JobRun: ent.JobRun{
		JobID:          of.ID,
		DeviceID:       of.DeviceID,
		ScheduledAt:    scheduledAt,
		IdempotencyKey: runKey(of.ID, scheduledAt),
		TraceID:        newTraceID(),
		Origin:         origin,
		CommandType:    of.CommandType,
		CommandPayload: of.CommandPayload,
		Priority:       of.Priority,
		AckTimeout:     of.AckTimeout,
		TriggerType:    jobrun.TriggerType(origin),
		Status:         jobrun.StatusQueued,
		CreatedAt:      now,
		UpdatedAt:      now,
	}}

	kind, known := types.byName[of.CommandType]
	if !known {
		r.fail(codeInvalidJob, fmt.Sprintf("this server has no command type %s", of.CommandType), now)

		return r
	}

	if lateness := *cmp.Or(of.MaxLateness, &kind.MaxLateness); lateness > 0 {
		r.SendBy = new(scheduledAt.Add(lateness).Truncate(time.Microsecond))
		r.WakeAt = r.SendBy
	}

	return r
}

// runKey is also spelled out in a CHECK of the table.
func runKey(jobID int64, scheduledAt time.Time) string {
	return strconv.FormatInt(jobID, 10) + ":" + convert.InstantText(scheduledAt)
}

func newTraceID() string {
	var id [16]byte

	rand.Read(id[:])

	return hex.EncodeToString(id[:])
}

func (r *run) waiting() bool  { return r.Status == jobrun.StatusQueued }
func (r *run) inFlight() bool { return r.Status == jobrun.StatusSent }
func (r *run) open() bool     { return r.waiting() || r.inFlight() }

// stopping reports whether the attempt in flight is to be the last.
func (r *run) stopping() bool { return r.inFlight() && r.ErrorCode != "" }

// withdrawn reports whether somebody meant the run to fail.
func (r *run) withdrawn() bool {
	return slices.Contains(intendedEndings, r.ErrorCode)
}

// deadline is when the attempt in flight times out.
func (r *run) deadline() time.Time {
	return r.SentAt.Add(r.AckTimeout).Truncate(time.Microsecond)
}

// expiresAt is when a receiver must drop the attempt in flight.
func (r *run) expiresAt() time.Time {
	return *earliest(new(r.deadline()), r.SendBy)
}

func (r *run) send(readyAt, now time.Time) {
	r.Status, r.SentAt, r.NextAttemptAt = jobrun.StatusSent, &now, nil
	r.ErrorCode, r.ErrorMessage = "", ""
	r.Attempt++
	r.WakeAt = new(r.deadline())

	r.readyAt, r.announced = readyAt, true
	r.touch(now)
}

// stop ends a waiting run, and makes the attempt of one in flight its last. It reports whether that was news.
func (r *run) stop(code, message string, now time.Time) bool {
	switch {
	case r.waiting():
		r.fail(code, message, now)
	case r.inFlight() && !r.stopping():
		r.ErrorCode, r.ErrorMessage = code, message
		r.touch(now)
	default:
		return false
	}

	return true
}

func (r *run) ack(now time.Time) {
	r.end(jobrun.StatusAcked, "", "", now)
}

func (r *run) fail(code, message string, now time.Time) {
	r.OutcomeUnknown = r.hasAttemptThat(column.TimedOut)
	r.end(jobrun.StatusFailed, code, message, now)
}

func (r *run) end(status jobrun.Status, code, message string, now time.Time) {
	r.Status, r.ErrorCode, r.ErrorMessage = status, code, message
	r.NextAttemptAt, r.WakeAt = nil, nil

	r.announced = true
	r.touch(now)
}

func (r *run) touch(now time.Time) {
	r.UpdatedAt, r.changed = now, true
}

func (r *run) hasAttemptThat(outcome column.Outcome) bool {
	return slices.ContainsFunc(r.Attempts, func(attempt column.Attempt) bool { return lastWord(attempt) == outcome })
}

// lastWord is what is known of an attempt, counting a late result.
func lastWord(attempt column.Attempt) column.Outcome {
	return cmp.Or(attempt.Late, &attempt.Answer).Outcome
}

// earliest treats nil as never.
func earliest(a, b *time.Time) *time.Time {
	if a == nil || b != nil && b.Before(*a) {
		return b
	}

	return a
}
