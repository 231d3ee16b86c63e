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
		err := receive(ctx, send, request, server.Timeout, server.Timeout, func(response Response) bool { return yield(response, nil) })
		if err != nil && !errors.Is(err, io.EOF) {
			var none Response

			yield(none, err)
		}
	}
}

// receive hands each message of a stream to take, and returns what ended the stream, or nil once take returns false. It waits
// so long for the first message, and for each later one. A take that is slow is not the server's silence.
func receive[Request, Response any, Stream ResponseStream[Response]](
	ctx context.Context, send func(context.Context, Request) (Stream, error), request Request, first, later time.Duration, take func(Response) bool,
) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	idle := time.AfterFunc(first, cancel)
	defer idle.Stop()

	stream, err := send(ctx, request)
	if err == nil {
		defer stream.Close()
	}

	for err == nil {
		var response Response

		if response, err = stream.Receive(); err == nil {
			if idle.Stop(); !take(response) {
				return nil
			}

			idle.Reset(later)
		}
	}

	if !idle.Stop() {
		return errStreamIdle
	}

	return err
}

// errStreamIdle ends a stream on which nothing arrived in time.
var errStreamIdle = connect.NewError(connect.CodeDeadlineExceeded, "the stream is silent")
