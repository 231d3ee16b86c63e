package codec

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"weak"

	"connectrpc.com/connect/v2"
	"golang.org/x/sync/semaphore"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

// sharedEventBytes is how much a codec remembers before it starts afresh.
const sharedEventBytes = 8 << 20

// eventSharingCodec encodes an event once for all the watchers that the log has handed the same message.
type eventSharingCodec struct {
	connect.StableCodec

	// turn guards what follows. It also keeps the hundreds of watchers that an event wakes from standing in line for
	// a core ahead of the dispatcher. Connect encodes into a buffer, so a stalled reader never has it.
	turn *semaphore.Weighted
	// encoded keeps no event alive, since one takes many times its encoded size.
	encoded map[weak.Pointer[automationv1.Event]][]byte
	size    int
}

func shareEvents(codec connect.StableCodec) connect.Codec {
	return &eventSharingCodec{StableCodec: codec, turn: semaphore.NewWeighted(1), encoded: map[weak.Pointer[automationv1.Event]][]byte{}}
}

func (c *eventSharingCodec) MarshalWrite(ctx context.Context, into io.Writer, message any) error {
	watched, ok := message.(*automationv1.WatchEventsResponse)
	if !ok || len(watched.GetEvents()) == 0 {
		return c.StableCodec.MarshalWrite(ctx, into, message)
	}

	if err := c.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	defer c.turn.Release(1)

	events, err := c.encode(ctx, watched.GetEvents())
	if err != nil {
		return err
	}

	if !c.IsBinary() {
		_, err := fmt.Fprintf(into, `{"events":[%s],"cursor":"%d"}`, bytes.Join(events, []byte(",")), watched.GetCursor())

		return err
	}

	// In binary, messages that follow one another are read as one.
	if _, err := into.Write(bytes.Join(events, nil)); err != nil {
		return err
	}

	return c.StableCodec.MarshalWrite(ctx, into, &automationv1.WatchEventsResponse{Cursor: watched.GetCursor()})
}

// encode returns each event's part of a response.
func (c *eventSharingCodec) encode(ctx context.Context, events []*automationv1.Event) ([][]byte, error) {
	if c.size > sharedEventBytes {
		clear(c.encoded)
		c.size = 0
	}

	var scratch bytes.Buffer

	parts := make([][]byte, len(events))

	for i, event := range events {
		key := weak.Make(event)

		if parts[i] = c.encoded[key]; parts[i] != nil {
			continue
		}

		var part any = event
		if c.IsBinary() {
			part = &automationv1.WatchEventsResponse{Events: events[i : i+1]}
		}

		scratch.Reset()

		if err := c.StableCodec.MarshalWrite(ctx, &scratch, part); err != nil {
			return nil, err
		}

		parts[i] = bytes.Clone(scratch.Bytes())
		c.encoded[key], c.size = parts[i], c.size+scratch.Len()
	}

	return parts, nil
}
