package smtp

import (
	"context"
	"time"

	"github.com/wneessen/go-mail/smtp"
)

const (
	// maxIdle is how long an idle connection is trusted. Firewalls drop idle ones silently.
	maxIdle     = 30 * time.Second
	quitTimeout = 250 * time.Millisecond
)

// connection has logged in, and carries one mail at a time.
type connection struct {
	socket   *socket
	client   *smtp.Client
	lastUsed time.Time
	// used is set once a mail has been tried on it.
	used bool
	// unfinished says that the server still has a part of the last mail.
	unfinished bool
}

// reset clears what a refused mail left on the server, and reports whether the connection is fit for another. After
// an accepted mail it only peeks at the socket, which saves the round trip of an RSET.
func (c *connection) reset(ctx context.Context) bool {
	if time.Since(c.lastUsed) > maxIdle || c.client.Text.R.Buffered() > 0 || !c.socket.quiet() {
		return false
	}

	if !c.unfinished {
		return true
	}

	defer c.socket.bind(ctx)()

	c.unfinished = false

	return c.client.Reset() == nil
}

// send tries one mail, and goes as far as the server lets it.
func (c *connection) send(ctx context.Context, message encodedMessage) result {
	defer c.socket.bind(ctx)()
	defer func() { c.used, c.lastUsed = true, time.Now() }()

	if err := c.client.Mail(message.from); err != nil {
		return result{step: stepSender, err: err}
	}

	if err := c.client.Rcpt(message.to); err != nil {
		return result{step: stepRecipient, err: err}
	}

	body, err := c.client.Data()
	if err != nil {
		return result{step: stepData, err: err}
	}

	// The body must not be closed after a failed write, or the server would deliver half a mail.
	if err := message.writeTo(body); err != nil {
		return result{step: stepBody, err: err}
	}

	// With the body out of the way, closing writes only the final dot, and so less can end as unknown.
	if err := c.client.Text.W.Flush(); err != nil {
		return result{step: stepBody, err: err}
	}

	err = body.Close()
	if answer, _ := asReply(err); answer.code/100 == 2 {
		return result{acceptance: answer} // go-mail takes only 250 for a success.
	} else if err != nil {
		return result{step: stepEndOfBody, err: err}
	}

	return result{acceptance: reply{code: codeOK, text: body.(*smtp.DataCloser).ServerResponse()}}
}

// quit is for a connection between mails. In the middle of one, the word would become part of the body.
func (c *connection) quit() {
	ctx, cancel := context.WithTimeout(context.Background(), quitTimeout)
	defer cancel()
	defer c.socket.bind(ctx)()

	if c.client.Quit() != nil {
		c.socket.abort()
	}
}
