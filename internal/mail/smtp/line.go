package smtp

import (
	"context"
	"fmt"

	"github.com/dakik-dev/dakik/internal/mail"
)

type line struct {
	mailer *Mailer
	// connection is nil, or between two mails.
	connection *connection
	// waited is set from a wait for the rate limit until the Send that it was for.
	waited bool
}

func (l *line) Ready(ctx context.Context) error {
	if !l.waited {
		if err := l.mailer.limiter.Wait(ctx); err != nil {
			return fmt.Errorf("waiting for --mail-rate: %w", err)
		}

		l.waited = true
	}

	return l.open(ctx)
}

// open leaves the line with a connection that can take a mail, as far as can be told.
func (l *line) open(ctx context.Context) (err error) {
	ctx, cancel := context.WithTimeout(ctx, l.mailer.timeout)
	defer cancel()

	if l.connection != nil && l.connection.prepare(ctx) {
		return nil
	}

	l.abort()
	l.connection, err = l.mailer.connect(ctx)

	return err
}

func (l *line) Send(ctx context.Context, message mail.Message) mail.Receipt {
	l.waited = false

	letter, err := render(message)
	if err != nil {
		return notSent(err)
	}

	for {
		if err := ended(ctx); err != nil {
			return notSent(err)
		}

		if err := l.open(ctx); err != nil {
			return notSent(err)
		}

		reused := l.connection.used
		attempt := l.connection.send(ctx, letter)

		if !attempt.leavesConnectionUsable() {
			l.abort()
		}

		// A server may keep its limit of mails per connection to itself until the next MAIL. Nobody has been named
		// by then, so starting over is still the one try; and it happens once, as the next connection is new.
		if attempt.step != stepMail || !reused {
			return attempt.receipt(ctx)
		}
	}
}

func (l *line) Close() {
	if l.connection != nil {
		l.connection.quit()
		l.connection = nil
	}
}

func (l *line) abort() {
	if l.connection != nil {
		l.connection.socket.abort()
		l.connection = nil
	}
}
