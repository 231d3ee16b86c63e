package broker

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"strconv"
	"time"
)

// AnswerTimeout is how long a broker may take over a connection, a login or a question.
const AnswerTimeout = 5 * time.Second

// IsPort reports whether text is the number of a TCP port.
func IsPort(text string) bool {
	number, err := strconv.ParseUint(text, 10, 16)

	return err == nil && number > 0
}

// Dial connects to a broker, through TLS unless secure is nil. The connection is cut when life ends, and whatever it
// has not sent by then is discarded: the kernel would otherwise deliver it once the network is back.
func Dial(life context.Context, address string, secure *tls.Config) (net.Conn, error) {
	dialing, cancel := context.WithTimeout(life, AnswerTimeout)
	defer cancel()

	raw, err := new(net.Dialer).DialContext(dialing, "tcp", address)
	if err != nil {
		return nil, err
	}

	line := &socket{Conn: raw, raw: raw, forget: context.AfterFunc(life, func() { raw.Close() })}

	if err = raw.(*net.TCPConn).SetLinger(0); err == nil && secure != nil {
		secure = secure.Clone()
		secure.ServerName, _, _ = net.SplitHostPort(address) // It has just been dialled.

		encrypted := tls.Client(raw, secure)
		line.Conn, err = encrypted, encrypted.HandshakeContext(dialing)
	}

	if err != nil {
		line.Close()

		return nil, fmt.Errorf("set up the connection to %s: %w", address, err)
	}

	return line, nil
}

type socket struct {
	net.Conn

	raw    net.Conn
	forget func() bool
}

// Close skips the farewell of TLS, which waits for a broker that does not read.
func (s *socket) Close() error {
	s.forget()

	return s.raw.Close()
}
