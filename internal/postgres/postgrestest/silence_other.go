//go:build !linux

package postgrestest

import (
	"errors"
	"net"
)

// Silence needs Linux's socket filters.
func Silence(*net.TCPConn) error { return errors.ErrUnsupported }
