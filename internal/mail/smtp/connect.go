package smtp

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/wneessen/go-mail/smtp"
	"golang.org/x/oauth2"
)

// connect returns a connection that has logged in.
func (m *Mailer) connect(ctx context.Context) (*connection, error) {
	ctx, cancel := context.WithTimeout(ctx, m.timeout)
	defer cancel()

	var (
		token *oauth2.Token
		err   error
	)

	if m.tokens != nil {
		if token, err = m.tokens.get(ctx); err != nil {
			return nil, err
		}
	}

	conn, err := new(net.Dialer).DialContext(ctx, "tcp", m.endpoint.address)
	if err != nil {
		return nil, fmt.Errorf("cannot connect to the mail server: %w", redact(ctx, err))
	}

	socket := &socket{Conn: conn}
	defer socket.bind(ctx)()

	client, err := m.handshake(ctx, socket)
	if err == nil && m.endpoint.user != "" {
		err = m.logIn(ctx, client, token)
	}

	if err != nil {
		_ = socket.Close()

		return nil, err
	}

	// The addresses are ASCII, and a mail that asks for SMTPUTF8 bounces at a relay without it.
	client.SkipSMTPUTF8(true)

	return &connection{socket: socket, client: client, lastUsed: time.Now()}, nil
}

// handshake reads the greeting, says EHLO and sets up TLS.
func (m *Mailer) handshake(ctx context.Context, conn net.Conn) (*smtp.Client, error) {
	if m.endpoint.encryption == implicitTLS {
		conn = tls.Client(conn, m.tls)
	}

	client, err := smtp.NewClient(conn, m.endpoint.host)
	if err != nil {
		return nil, stepError(ctx, "the opening", err)
	}

	if err := client.Hello(helloName(m.hostname, conn.LocalAddr().(*net.TCPAddr).AddrPort().Addr())); err != nil {
		return nil, stepError(ctx, "EHLO", err)
	}

	if m.endpoint.encryption != startTLS {
		return client, nil
	}

	if offered, _ := client.Extension("STARTTLS"); !offered {
		return nil, errors.New("the mail server does not offer STARTTLS; to send unencrypted, add ?tls=none to --smtp-url")
	}

	if err := client.StartTLS(m.tls); err != nil {
		return nil, stepError(ctx, "STARTTLS", err)
	}

	return client, nil
}

func (m *Mailer) logIn(ctx context.Context, client *smtp.Client, token *oauth2.Token) error {
	// The connection is unencrypted only if the operator asked for that.
	const allowUnencrypted = true

	_, offer := client.Extension("AUTH")
	offered := strings.Fields(strings.ToUpper(offer))
	e := m.endpoint

	var auth smtp.Auth

	switch {
	case token != nil && slices.Contains(offered, "XOAUTH2"):
		auth = smtp.XOAuth2Auth(e.user, token.AccessToken)
	case token != nil:
		return errors.New("the mail server does not offer XOAUTH2, which --smtp-oauth-token-url needs")
	case e.mechanism == "PLAIN", e.mechanism == "" && slices.Contains(offered, "PLAIN"):
		auth = smtp.PlainAuth("", e.user, e.password, e.host, allowUnencrypted)
	case e.mechanism == "LOGIN", slices.Contains(offered, "LOGIN"):
		auth = smtp.LoginAuth(e.user, e.password, e.host, allowUnencrypted)
	default:
		return errors.New("--smtp-url has a password, but the mail server offers neither a PLAIN nor a LOGIN login")
	}

	if err := client.Auth(auth); err != nil {
		if token != nil {
			m.tokens.drop(token)
		}

		return stepError(ctx, "the login", err)
	}

	return nil
}
