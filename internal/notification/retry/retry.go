// Package retry decides whether a mail that was not accepted is tried again, and when. It needs no database.
//
// A reply alone cannot tell a bad mailbox from a blocked sender: Exim gives both a bare 550. So a permanent refusal is
// judged by what became of the other mails.
package retry

import (
	"slices"
	"time"

	"github.com/dakik-dev/dakik/internal/list"
)

const (
	// MaxFailuresInARow is how many mails in a row may fail before the rest wait for the next tick.
	MaxFailuresInARow = 10

	// maxWait is the interval that RFC 5321 asks of a sender that keeps failing.
	maxWait = 30 * time.Minute
	// suspiciousRun is how many unclear refusals, with no acceptance after them, look like a limit that has been reached.
	suspiciousRun = 3
)

// At is when a mail may be tried again: at the next tick after its first attempt, and then after 2, 4, 8… ticks.
func At(lastAttempt time.Time, attempts int32, tick time.Duration) time.Time {
	if attempts <= 1 {
		return lastAttempt
	}

	wait := tick
	for n := int32(1); n < attempts && wait < maxWait; n++ {
		wait *= 2
	}

	return lastAttempt.Add(min(wait, maxWait))
}

// Queue is the pending mails, each list with the fewest attempts first.
type Queue[Mail any] struct {
	// Fresh have not failed, Refused got a 5xx reply, and Deferred failed in another way.
	Fresh, Refused, Deferred []Mail
}

// Order returns the mails of one pass.
//
// The fresh ones start, so that a few who keep failing cannot starve the rest. Refused ones go between the last of
// those, due or not: an acceptance straight after a refusal is what shows that refusal to be the person's. Each group is
// too small to end the pass by itself. The others follow if they are due.
func (q Queue[Mail]) Order(isDue func(Mail) bool) []Mail {
	const group = MaxFailuresInARow - 1

	refused := q.Refused
	alone := max(0, len(q.Fresh)-(len(refused)+group-1)/group)
	ordered := slices.Clone(q.Fresh[:alone])

	for _, next := range q.Fresh[alone:] {
		count := min(group, len(refused))
		ordered, refused = append(append(ordered, refused[:count]...), next), refused[count:]
	}

	return append(ordered, list.Filter(slices.Concat(q.Deferred, refused), isDue)...)
}

// Refusal is a permanent refusal, and what is known of the mails around it.
type Refusal struct {
	// NamesMailbox says that the reply gives the mailbox as its cause.
	NamesMailbox bool
	// AcceptedAfter says that the server went on to accept another mail in the same pass.
	AcceptedAfter bool
	// AcceptedBefore says that it has accepted another mail of that day, or of a later one.
	AcceptedBefore bool
	// Alike is how many of the day's people, this one included, are waiting after the same refusal.
	Alike int
}

// IsFinal reports whether the refusal is this person's. Otherwise it may be the sender's, and they stay pending.
func (r Refusal) IsFinal() bool {
	switch {
	case r.AcceptedAfter:
		return true
	case r.NamesMailbox:
		return r.AcceptedBefore || r.Alike == 1
	default:
		return r.AcceptedBefore && r.Alike < suspiciousRun
	}
}
