package smtp

import (
	"context"
	"fmt"

	"github.com/dakik-dev/dakik/internal/mail"
)

// session is a mail.Session that connects again whenever its connection has failed.
type session struct {
	mailer *Mailer
	// connection is nil, or between two mails.
	connection *connection
	// waited is set from a wait for the rate limit until the Send that it was for.
	waited bool
}

func (s *session) Ready(ctx context.Context) error {
	if !s.waited {
		if err := s.mailer.limiter.Wait(ctx); err != nil {
			return fmt.Errorf("waiting for --mail-rate: %w", err)
		}

		s.waited = true
	}

	ctx, cancel := context.WithTimeout(ctx, s.mailer.timeout)
	defer cancel()

	if s.connection != nil && !s.connection.reset(ctx) {
		s.abort()
	}

	return s.ensureConnected(ctx)
}

func (s *session) Send(ctx context.Context, message mail.Message) mail.Receipt {
	s.waited = false

	encoded, err := encode(message)
	if err != nil {
		return notSent(err)
	}

	for {
		if err := contextErr(ctx); err != nil {
			return notSent(err)
		}

		if err := s.ensureConnected(ctx); err != nil {
			return notSent(err)
		}

		reused := s.connection.used
		result := s.connection.send(ctx, encoded)
		s.connection.unfinished = result.err != nil

		if !result.leavesConnectionUsable() {
			s.abort()
		}

		// A server may reveal its limit of mails per connection only at the next MAIL. No recipient has been named
		// by then, so starting over is still the one try; and it happens once, as the next connection is new.
		if result.step != stepSender || !reused {
			return result.receipt(ctx)
		}
	}
}

func (s *session) Close() {
	if s.connection != nil {
		s.connection.quit()
		s.connection = nil
	}
}

func (s *session) ensureConnected(ctx context.Context) (err error) {
	if s.connection == nil {
		s.connection, err = s.mailer.connect(ctx)
	}

	return err
}

func (s *session) abort() {
	if s.connection != nil {
		s.connection.socket.abort()
		s.connection = nil
	}
}
