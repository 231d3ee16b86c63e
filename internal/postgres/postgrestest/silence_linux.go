package postgrestest

import (
	"errors"
	"net"

	"golang.org/x/sys/unix"
)

// Silence has this end of an IPv4 connection drop every packet unanswered, as a machine does that has lost its power.
// The other end hears nothing more, as long as this one is neither written to nor closed.
func Silence(conn *net.TCPConn) error {
	raw, err := conn.SyscallConn()
	if err != nil {
		return err
	}

	// Packets set out with a TTL of 64. A socket filter would drop them too, but some kernels allow that only to root.
	const highestTTL = 255

	var setErr error

	err = raw.Control(func(socket uintptr) {
		setErr = unix.SetsockoptInt(int(socket), unix.IPPROTO_IP, unix.IP_MINTTL, highestTTL)
	})

	return errors.Join(err, setErr, conn.SetKeepAlive(false))
}
