package subscription

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/dakik-dev/dakik/ent"
	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	"github.com/dakik-dev/dakik/internal/alert"
	"github.com/dakik-dev/dakik/internal/alert/cause"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/subscription/pace"
)

// progress is what the leader remembers of a receiver. A new leader starts without it, which only makes a message go sooner.
type progress struct {
	history pace.History
	// version is that of the subscription for which the rest holds.
	version int64

	// noticed is when events turned up that have not been read yet; zero if there are none. Those through read have been.
	noticed time.Time
	read    int64
	// heldUntil is when the updates among those are due.
	heldUntil time.Time
	// more says that the last message was cut short.
	more bool

	// message is being tried, and try is under way or has yet to be recorded.
	message *outgoing
	try     *try
	retryAt time.Time
	retries *backoff.ExponentialBackOff
}

// outgoing is a message, and the stretch of the log that it tells of.
type outgoing struct {
	envelope

	through int64
}

// try is one attempt to send. Its other fields may be read once done is closed.
type try struct {
	done    chan struct{}
	err     error
	endedAt time.Time
	// interrupted says that the term ended, which is no fault of the receiver.
	interrupted bool
}

// newProgress has delays that double from 4 s to 4 minutes, give or take a quarter.
func newProgress() *progress {
	return &progress{retries: &backoff.ExponentialBackOff{
		InitialInterval: 4 * time.Second, Multiplier: 2, MaxInterval: 4 * time.Minute, RandomizationFactor: 0.25,
	}}
}

// follow takes in what others have done to the receiver's row: a caller, or a leader in between.
func (p *progress) follow(row *ent.Receiver) {
	changed := p.version != row.Edges.Subscription.Version
	if changed {
		p.version, p.read = row.Edges.Subscription.Version, 0
	}

	if changed || p.message != nil && (row.SendingThrough == nil || *row.SendingThrough != p.message.through) {
		p.message = nil
	}

	if p.message == nil || row.FailingSince == nil {
		p.retryAt = time.Time{}
		p.retries.Reset()
	}
}

// nextLook is when it is worth reading the receiver's events, which may be costly. News is where the last of them is.
func (p *progress) nextLook(row *ent.Receiver, news int64, now time.Time) time.Time {
	if news > p.read && p.noticed.IsZero() {
		p.noticed = now
	}

	switch {
	case row.SendingThrough != nil:
		return p.retryAt
	case p.more:
		return now
	case p.noticed.IsZero():
		return p.heldUntil
	default:
		return sooner(p.heldUntil, p.history.Earliest(p.noticed))
	}
}

// hold reports whether changes that have just been read must wait.
func (p *progress) hold(row *ent.Receiver, changes alert.Changes, now time.Time) bool {
	urgent := row.SendingThrough != nil || p.more || changes.More
	p.noticed, p.read, p.heldUntil, p.more = time.Time{}, changes.Through, time.Time{}, changes.More

	if urgent || len(changes.Events) == 0 {
		return false
	}

	// They have been gathered already.
	if due := p.history.Due(paced(row.Edges.Subscription, changes.Events), time.Time{}); due.After(now) {
		p.heldUntil = due
	}

	return !p.heldUntil.IsZero()
}

// ended reports whether there is a try to record.
func (p *progress) ended() bool {
	if p.try == nil {
		return false
	}

	select {
	case <-p.try.done:
		return true
	default:
		return false
	}
}

// settle goes on from a try that has been recorded.
func (p *progress) settle() {
	if p.try.err == nil {
		p.history.Record(paced(p.message.subscription, p.message.events), p.try.endedAt)
		p.message = nil
	} else if !p.try.interrupted {
		p.retryAt = p.try.endedAt.Add(p.retries.NextBackOff())

		if errors.As(p.try.err, &refusedError{}) {
			p.message.refusals++
		}
	}

	p.try = nil
}

// newOutgoing derives the id from the events, so that any replica gives them the same. The time of creation keeps two databases'
// ids apart.
func newOutgoing(row *ent.Receiver, changes alert.Changes) *outgoing {
	e := envelope{subscription: row.Edges.Subscription, address: row.Address, events: changes.Events}

	digest := sha256.New()
	fmt.Fprintln(digest, row.ID, e.subscription.CreatedAt.UnixMicro())

	for _, event := range e.events {
		fmt.Fprintln(digest, event.GetCursor(), event.GetAlert().GetId())

		if at := event.GetProducedAt().AsTime(); at.After(e.at) {
			e.at = at
		}
	}

	e.id = fmt.Sprintf("msg_%x", digest.Sum(nil)[:16])

	return &outgoing{envelope: e, through: changes.Through}
}

// paced spares people a message that only counts fewer items. A program may want it.
func paced(to *ent.Subscription, events []*adminv1.AlertEvent) []pace.Change {
	forPeople := formats.Encode(to.Format) != adminv1.WebhookFormat_WEBHOOK_FORMAT_JSON

	return list.Map(events, func(event *adminv1.AlertEvent) pace.Change {
		update, added := event.GetType() == cause.EventUpdated, int(event.GetAddedCount())

		return pace.Change{
			AlertID: event.GetAlert().GetId(), Update: update, Minor: forPeople && update && added == 0, Added: added,
			Devices: list.Filter(list.Map(event.GetAdded(), (*adminv1.AlertItem).GetDeviceId), func(id string) bool { return id != "" }),
		}
	})
}

// sooner takes the zero time for never.
func sooner(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}

	return a
}
