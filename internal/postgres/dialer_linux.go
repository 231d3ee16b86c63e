package postgres

import (
	"cmp"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// limitUnanswered covers what has been sent. Keep-alives probe only a connection that has nothing on its way.
func limitUnanswered(limit time.Duration) func(network, address string, socket syscall.RawConn) error {
	return func(network, _ string, socket syscall.RawConn) error {
		if network == "unix" {
			return nil
		}

		var setErr error

		err := socket.Control(func(descriptor uintptr) {
			setErr = unix.SetsockoptInt(int(descriptor), unix.IPPROTO_TCP, unix.TCP_USER_TIMEOUT, int(limit.Milliseconds()))
		})

		return cmp.Or(err, setErr)
	}
}
