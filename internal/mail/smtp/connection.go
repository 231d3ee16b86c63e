package smtp

import (
	"context"
	"net/textproto"
	"time"
)

const (
	// maxIdle is how long a silent connection is trusted. Firewalls forget idle ones without a word.
	maxIdle     = 30 * time.Second
	quitTimeout = 250 * time.Millisecond
)

// connection has logged in, and carries one mail at a time.
type connection struct {
	socket   *socket
	text     *textproto.Conn
	lastUsed time.Time
	// used is set once a mail has been offered, and unfinished while the server still holds its envelope.
	used, unfinished bool
}

// prepare reports whether another mail can follow. It costs a round trip only after a refusal.
func (c *connection) prepare(ctx context.Context) bool {
	if time.Since(c.lastUsed) > maxIdle || c.text.R.Buffered() > 0 || !c.socket.quiet() {
		return false
	}

	if !c.unfinished {
		return true
	}

	defer c.socket.bind(ctx)()

	c.unfinished = false

	return c.command(2, "RSET") == nil
}

// send offers one mail, and goes as far as the server lets it.
func (c *connection) send(ctx context.Context, letter letter) attempt {
	defer c.socket.bind(ctx)()
	defer func() { c.lastUsed = time.Now() }()

	c.used, c.unfinished = true, true

	if err := c.command(2, "MAIL FROM:"+letter.from); err != nil {
		return attempt{step: stepMail, err: err}
	}

	if err := c.command(2, "RCPT TO:"+letter.to); err != nil {
		return attempt{step: stepRecipient, err: err}
	}

	if err := c.command(354, "DATA"); err != nil {
		return attempt{step: stepData, err: err}
	}

	body := c.text.DotWriter()

	if _, err := body.Write(letter.content); err != nil {
		return attempt{step: stepBody, err: err}
	}

	if err := c.text.W.Flush(); err != nil {
		return attempt{step: stepBody, err: err}
	}

	beforeDot := c.socket.written

	if err := body.Close(); err != nil && c.socket.written == beforeDot {
		return attempt{step: stepBody, err: err}
	} else if err != nil {
		return attempt{step: stepDot, err: err}
	}

	code, text, err := c.text.ReadResponse(2)
	c.unfinished = err != nil

	return attempt{step: stepDot, err: err, acceptance: reply{code, text}}
}

// command returns a *textproto.Error if the reply's code does not begin with the expected digits.
func (c *connection) command(expected int, line string) error {
	if err := c.text.PrintfLine("%s", line); err != nil {
		return err
	}

	_, _, err := c.text.ReadResponse(expected)

	return err
}

// quit is for a connection between mails. In the middle of one, the word would become part of the body.
func (c *connection) quit() {
	ctx, cancel := context.WithTimeout(context.Background(), quitTimeout)
	defer cancel()
	defer c.socket.bind(ctx)()

	_ = c.command(221, "QUIT")
	_ = c.text.Close()
}
