//go:build unix

package smtp

import (
	"errors"
	"syscall"
)

// quiet reports, without waiting, that the socket is open and the server has neither spoken nor hung up.
func (s *socket) quiet() bool {
	conn, ok := s.Conn.(syscall.Conn)
	if !ok {
		return true
	}

	raw, err := conn.SyscallConn()
	if err != nil {
		return false
	}

	var peekErr error

	err = raw.Control(func(descriptor uintptr) {
		_, _, peekErr = syscall.Recvfrom(int(descriptor), make([]byte, 1), syscall.MSG_PEEK)
	})

	return err == nil && errors.Is(peekErr, syscall.EAGAIN)
}
