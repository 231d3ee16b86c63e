package remote

import (
	"context"
	"errors"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/dakik-dev/dakik/internal/cli/output"
	"github.com/dakik-dev/dakik/internal/sleep"
)

const (
	// idleTimeout is three of the server's keep-alives.
	idleTimeout    = 45 * time.Second
	reconnectDelay = time.Second
)

// CursorFlag belongs to the commands that watch events.
type CursorFlag struct {
	Cursor *int64 `placeholder:"NUMBER" help:"Start after this event; 0 is all that are kept. Default: only new events."`
}

type watchRequest interface {
	proto.Message
	GetCursor() int64
}

type watchResponse[Event any] interface {
	GetEvents() []Event
	GetCursor() int64
}

// Watch prints a line for each event of a stream, until ctx ends. It gives up if the first stream does not open. One that
// breaks later is resumed from its cursor.
func Watch[Request watchRequest, Event proto.Message, Response watchResponse[Event], Stream ResponseStream[Response]](
	ctx context.Context, server *Server, send func(context.Context, Request) (Stream, error), request Request, line func(Event) []string,
) error {
	for everOpened := false; ; {
		opened, err := watchOnce(ctx, server, send, request, line)
		everOpened = everOpened || opened
		_, fromServer := errors.AsType[CallError](err)

		if ctx.Err() == nil && (!everOpened || !fromServer || !IsTransient(err)) {
			return err
		}

		if ctx.Err() == nil && opened {
			server.Note("Lost touch with the server; trying again.")
		}

		if !sleep.For(ctx, reconnectDelay) {
			if everOpened {
				server.Note("To go on from here, give --cursor %d.", request.GetCursor())
			}

			return nil
		}
	}
}

// watchOnce prints one stream's events until it ends, and moves the request's cursor past them.
func watchOnce[Request watchRequest, Event proto.Message, Response watchResponse[Event], Stream ResponseStream[Response]](
	ctx context.Context, server *Server, send func(context.Context, Request) (Stream, error), request Request, line func(Event) []string,
) (opened bool, err error) {
	ended := receive(ctx, send, request, server.Timeout, idleTimeout, func(response Response) bool {
		if !opened {
			opened = true

			server.Note("Watching for events after cursor %d; Ctrl-C stops.", response.GetCursor())
		}

		for _, event := range response.GetEvents() {
			if err = showEvent(server.Printer, event, line(event)); err != nil {
				return false
			}
		}

		SetField(request, "cursor", response.GetCursor())

		return true
	})
	if err != nil {
		return opened, err
	}

	return opened, CallError{Cause: ended}
}

func showEvent(out output.Printer, event proto.Message, line []string) error {
	if out.JSON {
		return out.ShowJSON(event, "")
	}

	return out.Show(event, output.Table{line})
}
