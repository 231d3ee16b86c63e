package smtptest

import (
	"errors"
	"io"
	"net"
	"slices"

	"github.com/emersion/go-smtp"
)

// session is the server's side of one connection.
type session struct {
	server *Server
	conn   net.Conn
	given  credentials
	mails  int
	to     string
}

func (s *session) Mail(string, *smtp.MailOptions) error {
	if !s.server.acceptsLogin(s.given) {
		return Reply(530, "5.7.0", "Authentication required")
	}

	s.mails++

	if limit := s.server.options.MailsPerConnection; limit > 0 && s.mails > limit {
		return Reply(421, "4.7.0", "Too many messages on this connection")
	}

	return nil
}

func (s *session) Rcpt(to string, _ *smtp.RcptOptions) error {
	if s.to != "" {
		return Reply(452, "4.5.3", "One recipient to a mail")
	}

	s.server.mutex.Lock()
	hook := s.server.onRecipient
	s.server.mutex.Unlock()

	if err := s.runHook(hook, to); err != nil {
		return err
	}

	s.to = to

	return nil
}

func (s *session) Data(body io.Reader) error {
	raw, err := io.ReadAll(body)
	if err != nil {
		return err
	}

	arrived := &receivedMail{to: s.to, raw: raw}

	s.server.mutex.Lock()
	s.server.received = append(s.server.received, arrived)
	hook := s.server.onBody
	s.server.mutex.Unlock()

	err = s.runHook(hook, s.to)

	if reply, ok := errors.AsType[*smtp.SMTPError](err); err == nil || errors.Is(err, ErrDrop) || ok && reply.Code < 400 {
		return err
	}

	s.server.mutex.Lock()
	defer s.server.mutex.Unlock()

	s.server.received = slices.DeleteFunc(s.server.received, func(other *receivedMail) bool { return other == arrived })

	return err
}

func (s *session) runHook(hook func(to string) error, to string) error {
	if hook == nil {
		return nil
	}

	err := hook(to)
	if errors.Is(err, ErrDrop) {
		_ = s.conn.Close()
	}

	return err
}

func (s *session) Reset() { s.to = "" }

func (s *session) Logout() error { return nil }
