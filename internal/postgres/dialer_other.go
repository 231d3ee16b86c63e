//go:build !linux

package postgres

import (
	"syscall"
	"time"
)

// limitUnanswered leaves what has been sent to the system's own timeout.
func limitUnanswered(time.Duration) func(network, address string, socket syscall.RawConn) error {
	return nil
}
