package smtp

import (
	"context"
	"errors"
	"net"
	"time"
)

// maxRead bounds what a server may say during one login or one mail.
const maxRead = 1 << 20

var errTalkative = errors.New("the server's answer is too long")

// socket lies beneath TLS, where it sees every byte that leaves.
type socket struct {
	net.Conn

	ctx           context.Context
	read, written int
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
	if err := ended(s.ctx); err != nil {
		return 0, err
	}

	count, err := s.Conn.Write(data)
	s.written += count

	return count, err
}

func (s *socket) Read(data []byte) (int, error) {
	if s.read > maxRead {
		return 0, errTalkative
	}

	count, err := s.Conn.Read(data)
	s.read += count

	return count, err
}

// ended is ctx.Err for a process that has just thawed, and may run on before its timers fire. It asks both clocks: the
// monotonic one stands still while a machine is suspended, and the other can be set back.
func ended(ctx context.Context) error {
	now := time.Now()

	if deadline, set := ctx.Deadline(); set && (!now.Before(deadline) || !now.Round(0).Before(deadline)) {
		return context.DeadlineExceeded
	}

	return ctx.Err()
}
