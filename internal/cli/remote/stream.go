package remote

import (
	"context"
	"errors"
	"io"
	"iter"
	"time"

	"connectrpc.com/connect/v2"
)

// ResponseStream is a generated client's server stream.
type ResponseStream[Response any] interface {
	Receive() (Response, error)
	Close() error
}

// Responses gives what a method of a generated client streams, and last any error that cuts it short. The timeout
// applies to each message, and does not run while the caller deals with one.
func Responses[Request, Response any, Stream ResponseStream[Response]](
	ctx context.Context, server *Server, send func(context.Context, Request) (Stream, error), request Request,
) iter.Seq2[Response, error] {
	return func(yield func(Response, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()

		idle := time.AfterFunc(server.Timeout, cancel)
		defer idle.Stop()

		stream, err := send(ctx, request)
		if err == nil {
			defer stream.Close()
		}

		var response Response

		for err == nil {
			if response, err = stream.Receive(); err == nil {
				if idle.Stop(); !yield(response, nil) {
					return
				}

				idle.Reset(server.Timeout)
			}
		}

		switch {
		case !idle.Stop():
			yield(response, ErrStreamIdle)
		case !errors.Is(err, io.EOF):
			yield(response, err)
		}
	}
}

// ErrStreamIdle ends a stream on which nothing arrived in time.
var ErrStreamIdle = connect.NewError(connect.CodeDeadlineExceeded, "the stream is silent")
