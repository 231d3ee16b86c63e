package postgres

import (
	"net"
	"time"
)

// silenceLimit is how long the database's machine may leave a packet unanswered. A slow statement is not silence, since
// that machine's kernel goes on answering.
const silenceLimit = 10 * time.Second

// dialer makes connections that fail once they have died without a word, as they do when the database fails over or a
// firewall forgets them. By default that takes a quarter of an hour, for which a loop of the leader would stand still
// while its lease was renewed over another connection.
func dialer(limit time.Duration) *net.Dialer {
	const probes = 4

	every := limit / (probes + 1)

	return &net.Dialer{
		KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: every, Interval: every, Count: probes},
		Control:         limitUnanswered(limit),
	}
}
