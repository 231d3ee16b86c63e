package main

import (
	"context"
	"errors"
	"io"
	"iter"
	"time"
)

type responseStream[Response any] interface {
	Receive() (Response, error)
	Close() error
}

// responses gives what a method of a generated client streams, and last any error that cuts it short. The timeout
// holds for each message, and does not run while the caller deals with one.
func responses[Request, Response any, Stream responseStream[Response]](
	ctx context.Context, server *remote, open func(context.Context, Request) (Stream, error), request Request,
) iter.Seq2[Response, error] {
	return func(yield func(Response, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()

		silence := time.AfterFunc(server.timeout, cancel)
		defer silence.Stop()

		stream, err := open(ctx, request)
		if err == nil {
			defer stream.Close()
		}

		var response Response

		for err == nil {
			if response, err = stream.Receive(); err == nil {
				if silence.Stop(); !yield(response, nil) {
					return
				}

				silence.Reset(server.timeout)
			}
		}

		switch {
		case !silence.Stop():
			yield(response, errSilent)
		case !errors.Is(err, io.EOF):
			yield(response, err)
		}
	}
}
