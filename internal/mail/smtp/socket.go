package smtp

import (
	"context"
	"errors"
	"net"
	"time"
)

// maxRead bounds what a server may send during one login or one mail.
const maxRead = 1 << 20

var errReplyTooLong = errors.New("the server's answer is too long")

// socket is the TCP connection beneath TLS. It obeys a context, which go-mail does not.
type socket struct {
	net.Conn

	ctx context.Context
	// read counts the bytes since bind.
	read int
}

// bind makes ctx govern the socket, until release is called. If ctx ends before that, the socket is closed.
func (s *socket) bind(ctx context.Context) (release func()) {
	s.ctx, s.read = ctx, 0

	stop := context.AfterFunc(ctx, s.abort)

	return func() {
		if !stop() {
			s.abort() // The other call may not have run yet.
		}
	}
}

// abort also discards what the kernel has yet to send, which a plain close would go on sending past the deadline.
func (s *socket) abort() {
	if conn, ok := s.Conn.(*net.TCPConn); ok {
		_ = conn.SetLinger(0)
	}

	_ = s.Close()
}

func (s *socket) Write(data []byte) (int, error) {
	if err := contextErr(s.ctx); err != nil {
		s.abort() // go-mail ignores a failed write of the final dot, and would wait for the reply.

		return 0, err
	}

	return s.Conn.Write(data)
}

func (s *socket) Read(data []byte) (int, error) {
	if s.read > maxRead {
		return 0, errReplyTooLong
	}

	count, err := s.Conn.Read(data)
	s.read += count

	return count, err
}

// contextErr is ctx.Err, but also right in a process that has just resumed and whose timers have yet to fire. It checks
// both clocks: the monotonic one stands still while a machine is suspended, and the wall clock can be set back.
func contextErr(ctx context.Context) error {
	now := time.Now()

	if deadline, set := ctx.Deadline(); set && (!now.Before(deadline) || !now.Round(0).Before(deadline)) {
		return context.DeadlineExceeded
	}

	return ctx.Err()
}
