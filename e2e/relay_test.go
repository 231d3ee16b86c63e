//go:build e2e

package e2e

import (
	"bufio"
	"io"
	"net"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Mailpit's replies just before and just after it gets a mail.
const (
	beforeBody = "354 "
	afterBody  = "250 2.0.0 Ok: queued"
)

// relay passes SMTP on and holds chosen replies back, so that a fault strikes a known step of a known mail on a
// machine of any speed.
type relay struct {
	t       *testing.T
	address string

	reply     string
	greetings []int64
	seen      atomic.Int64
	stalls    chan chan struct{}
}

// startRelay stalls at that reply to each of those greetings, which count from 1.
func startRelay(t *testing.T, target, reply string, greetings ...int64) *relay {
	t.Helper()

	port := listen(t)
	t.Cleanup(func() { port.Close() })

	r := &relay{t: t, address: port.Addr().String(), reply: reply, greetings: greetings, stalls: make(chan chan struct{}, len(greetings))}

	// The approval mail comes first.
	r.seen.Store(-1)

	go func() {
		for sender, err := port.Accept(); err == nil; sender, err = port.Accept() {
			go r.carry(sender, target)
		}
	}()

	return r
}

func (r *relay) carry(sender net.Conn, target string) {
	defer sender.Close()

	receiver, err := new(net.Dialer).DialContext(r.t.Context(), "tcp", target)
	if err != nil {
		return
	}

	go func() {
		_, _ = io.Copy(receiver, sender)
		receiver.Close()
	}()

	for replies := bufio.NewScanner(receiver); replies.Scan(); {
		if strings.HasPrefix(replies.Text(), r.reply) && slices.Contains(r.greetings, r.seen.Add(1)) {
			resume := make(chan struct{})
			r.stalls <- resume

			select {
			case <-resume:
			case <-r.t.Context().Done():
			}
		}

		_, _ = io.WriteString(sender, replies.Text()+"\r\n")
	}
}

// awaitStall returns once a reply is being held back, with the function that lets it through.
func (r *relay) awaitStall() func() {
	r.t.Helper()

	select {
	case resume := <-r.stalls:
		return func() { close(resume) }
	case <-time.After(waitTimeout):
		require.FailNow(r.t, "the delivery did not get as far as the stall")

		return nil
	}
}
