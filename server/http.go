package server

import (
	"net/http"
	"time"

	"github.com/dakik-dev/dakik/server/internal/limit"
)

// StallTimeout is the stall timeout: how long a client may take to send or to read 64 KiB.
const StallTimeout = time.Minute

const maxHeaderBytes = 64 << 10

// NewHTTPServer returns a server that gives up on a client who has stalled. No deadline runs while it is the handler that
// waits, so a long poll or a quiet stream outlasts them all.
func NewHTTPServer(handler http.Handler, stallTimeout time.Duration) *http.Server {
	web := &http.Server{
		Handler:        limit.Stalls(handler, stallTimeout),
		Protocols:      new(http.Protocols),
		MaxHeaderBytes: maxHeaderBytes,

		ReadHeaderTimeout: 10 * time.Second,
		// net/http lifts this at the end of the request's body.
		ReadTimeout: stallTimeout,
		IdleTimeout: 2 * time.Minute,
		// A stream's deadline only queues a frame, which cannot be sent if the whole connection has stalled.
		HTTP2: &http.HTTP2Config{WriteByteTimeout: stallTimeout},
	}

	web.Protocols.SetHTTP1(true)
	web.Protocols.SetHTTP2(true)
	web.Protocols.SetUnencryptedHTTP2(true)

	return web
}
