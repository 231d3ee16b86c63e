// Package mail is what a sender needs to know of mail: messages, addresses, and what became of an attempt. The packages
// beneath it do the sending.
package mail

import (
	"context"
	"net/mail"
	"strings"
	"time"
)

// Address is a mailbox and its display name.
type Address = mail.Address

// Message is one mail to one person. Its addresses are ASCII, and its subject and names are one line each.
type Message struct {
	From, To Address
	// ReplyTo is a bare address, or empty for the sender's.
	ReplyTo string
	// MessageID has its angle brackets.
	MessageID string
	// Date is the machine's time if it is zero.
	Date       time.Time
	Subject    string
	Text, HTML string
	// Images are those that HTML shows.
	Images []Image
	// OptOutURL, unless it is empty, is where a mail program posts RFC 8058's one-click opt-out.
	OptOutURL string
}

// MessageID returns one that is unique, if id is among those of the sender's domain.
func MessageID(id string, from Address) string {
	_, domain, _ := strings.Cut(from.Address, "@")

	return "<" + id + "@" + domain + ">"
}

// Mailer sends mail. It is safe for concurrent use.
type Mailer interface {
	// Session returns a session that has not connected yet.
	Session() Session
}

// Session sends one mail at a time, over a connection that it keeps for as long as it works.
type Session interface {
	// Ready does all the waiting that can be done before a person is claimed: for the rate limit, and for a
	// connection that has logged in. It is called before each Send; a second call with no Send between them does
	// not wait for the rate limit again. Its error contains no secret.
	Ready(ctx context.Context) error
	// Send tries once. It writes nothing after ctx's deadline, and gives up when ctx ends.
	Send(ctx context.Context, message Message) Receipt
	// Close disconnects, without waiting long for the server.
	Close()
}

// Outcome is what is known of a mail after an attempt to send it.
type Outcome string

// The outcomes. Only after NotSent is it safe to try again.
const (
	Accepted Outcome = "sent"
	// Rejected is a permanent refusal that names the mailbox as its cause.
	Rejected Outcome = "rejected"
	// Unanswered means that the whole mail may have gone out, and no reply came.
	Unanswered Outcome = "unknown"
	// NotSent is every other failure.
	NotSent Outcome = "not_sent"
)

// Receipt is the result of one attempt.
type Receipt struct {
	Outcome Outcome
	// Reply is the server's last reply, code and all, or else what went wrong. Servers quote addresses, so it is
	// kept on the recipient's row and goes nowhere else.
	Reply string
	// Cause says why a mail was not accepted, in words that are fit for a log: the step and the reply's codes,
	// as in "the server answered RCPT with 452 4.2.2", and none of the server's text.
	Cause string
	// Permanent says that the server refused this mail for good, and not for a known limit or fault of the sender. With
	// NotSent, its reply leaves open whether the mailbox or the sender is at fault.
	Permanent bool
}
