// Package smtptest is a mail server on loopback that keeps what it is sent, and fails when told to.
package smtptest

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/emersion/go-smtp"
	"github.com/stretchr/testify/require"
)

// TLS is how a server encrypts.
type TLS int

// The ways to encrypt.
const (
	NoTLS TLS = iota
	StartTLS
	ImplicitTLS
)

// Options describe a server. The zero value is Start's.
type Options struct {
	TLS TLS
	// Mechanisms are the logins on offer, out of PLAIN, LOGIN and XOAUTH2. Nil offers all three.
	Mechanisms []string
	// MailsPerConnection, unless it is 0, is how many mails a connection may carry before MAIL is answered with 421.
	MailsPerConnection int
}

// Server is safe for concurrent use, and stops when its test ends.
type Server struct {
	// URL reaches the server, without a login.
	URL string
	// RootCAs trusts the server's certificate, if it has one.
	RootCAs *x509.CertPool

	tb       testing.TB
	options  Options
	listener *listener

	mutex       sync.Mutex
	received    []*receivedMail
	hellos      []string
	logins      []string
	required    credentials
	onRecipient func(to string) error
	onBody      func(to string) error
}

// Start returns a server with no TLS that asks for no login.
func Start(tb testing.TB) *Server {
	tb.Helper()

	return StartWith(tb, Options{})
}

// StartWith returns a server with the given options.
func StartWith(tb testing.TB, options Options) *Server {
	tb.Helper()

	port, err := new(net.ListenConfig).Listen(tb.Context(), "tcp", "127.0.0.1:0")
	require.NoError(tb, err)

	if options.Mechanisms == nil {
		options.Mechanisms = []string{"PLAIN", "LOGIN", "XOAUTH2"}
	}

	s := &Server{tb: tb, options: options, listener: &listener{Listener: port, open: map[net.Conn]struct{}{}}}

	server := smtp.NewServer(smtp.BackendFunc(func(conn *smtp.Conn) (smtp.Session, error) {
		s.mutex.Lock()
		defer s.mutex.Unlock()

		s.hellos = append(s.hellos, conn.Hostname())

		return &session{server: s, conn: conn.Conn()}, nil
	}))
	server.Domain = "localhost"
	server.AllowInsecureAuth = true
	server.ErrorLog = log.New(io.Discard, "", 0)

	var accepting net.Listener = s.listener

	switch options.TLS {
	case NoTLS:
		s.URL = fmt.Sprintf("smtp://%s?tls=none", port.Addr())
	case StartTLS:
		s.URL = fmt.Sprintf("smtp://%s", port.Addr())
		server.TLSConfig = s.tlsConfig()
	case ImplicitTLS:
		s.URL = fmt.Sprintf("smtps://%s", port.Addr())
		accepting = tls.NewListener(accepting, s.tlsConfig())
	}

	var serving sync.WaitGroup

	serving.Go(func() { _ = server.Serve(accepting) })

	// Sessions are not waited for, since a hook may still be blocking one.
	tb.Cleanup(func() {
		_ = port.Close()

		serving.Wait()
		s.HangUp()
	})

	return s
}

// tlsConfig borrows httptest's certificate for 127.0.0.1.
func (s *Server) tlsConfig() *tls.Config {
	source := httptest.NewTLSServer(nil)
	defer source.Close()

	s.RootCAs = x509.NewCertPool()
	s.RootCAs.AddCert(source.Certificate())

	return &tls.Config{Certificates: source.TLS.Certificates}
}

// ErrDrop is what a hook returns to close the connection without a reply.
var ErrDrop = errors.New("drop the connection")

// Reply is what a hook returns to have the server give that answer. An empty enhanced code gives a bare reply.
func Reply(code int, enhanced, text string) error {
	if enhanced != "" {
		text = enhanced + " " + text
	}

	return &smtp.SMTPError{Code: code, EnhancedCode: smtp.NoEnhancedCode, Message: text}
}

// OnRecipient sets what decides the answer to RCPT: nil, a Reply or ErrDrop. The hook may block; nil clears it.
func (s *Server) OnRecipient(hook func(to string) error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	s.onRecipient = hook
}

// OnBody is OnRecipient for the answer to a whole body. The mail is listed while the hook runs, and stays unless the
// hook refuses it.
func (s *Server) OnBody(hook func(to string) error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	s.onBody = hook
}

// RequireLogin refuses mail, on open connections too, from all who have not given this login. For XOAUTH2 the
// password is the token. Two empty strings let everybody in again.
func (s *Server) RequireLogin(user, password string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	s.required = credentials{user, password}
}

// Hellos returns the name that each client gave with EHLO.
func (s *Server) Hellos() []string {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	return append([]string(nil), s.hellos...)
}

// Logins returns the mechanism of each successful login.
func (s *Server) Logins() []string {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	return append([]string(nil), s.logins...)
}
