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
		return nil, fmt.Errorf("cannot connect to the mail server: %w", withoutText(ctx, err))
	}

	socket := &socket{Conn: conn}
	defer socket.bind(ctx)()

	client, err := m.greet(ctx, socket)
	if err == nil && m.endpoint.user != "" {
		err = m.logIn(ctx, client, token)
	}

	if err != nil {
		_ = socket.Close()

		return nil, err
	}

	return &connection{socket: socket, text: client.Text, lastUsed: time.Now()}, nil
}

func (m *Mailer) greet(ctx context.Context, conn net.Conn) (*smtp.Client, error) {
	if m.endpoint.encryption == implicitTLS {
		conn = tls.Client(conn, m.tls)
	}

	client, err := smtp.NewClient(conn, m.endpoint.host)
	if err != nil {
		return nil, failure(ctx, "the opening", err)
	}

	if err := client.Hello(m.localName); err != nil {
		return nil, failure(ctx, "EHLO", err)
	}

	if m.endpoint.encryption != startTLS {
		return client, nil
	}

	if offered, _ := client.Extension("STARTTLS"); !offered {
		return nil, errors.New("the mail server does not offer STARTTLS; to send unencrypted, add ?tls=none to --smtp-url")
	}

	if err := client.StartTLS(m.tls); err != nil {
		return nil, failure(ctx, "STARTTLS", err)
	}

	return client, nil
}

func (m *Mailer) logIn(ctx context.Context, client *smtp.Client, token *oauth2.Token) error {
	// The line is unencrypted only if the operator asked for that.
	const evenUnencrypted = true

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
		auth = smtp.PlainAuth("", e.user, e.password, e.host, evenUnencrypted)
	case e.mechanism == "LOGIN", slices.Contains(offered, "LOGIN"):
		auth = smtp.LoginAuth(e.user, e.password, e.host, evenUnencrypted)
	default:
		return errors.New("--smtp-url has a password, but the mail server offers neither a PLAIN nor a LOGIN login")
	}

	if err := client.Auth(auth); err != nil {
		if token != nil {
			m.tokens.drop(token)
		}

		return failure(ctx, "the login", err)
	}

	return nil
}
