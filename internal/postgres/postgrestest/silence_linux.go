package postgrestest

import (
	"errors"
	"net"

	"golang.org/x/sys/unix"
)

// Silence has this end of a connection drop every packet unanswered, as a machine does that has lost its power.
// The other end hears nothing more, as long as this one is neither written to nor closed.
func Silence(conn *net.TCPConn) error {
	raw, err := conn.SyscallConn()
	if err != nil {
		return err
	}

	keepNothing := &unix.SockFprog{Len: 1, Filter: &unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K}}

	var refusal error

	err = raw.Control(func(socket uintptr) {
		refusal = unix.SetsockoptSockFprog(int(socket), unix.SOL_SOCKET, unix.SO_ATTACH_FILTER, keepNothing)
	})

	return errors.Join(err, refusal, conn.SetKeepAlive(false))
}
