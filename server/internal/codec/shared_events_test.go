package codec

import (
	"bytes"
	"context"
	"io"
	"runtime"
	"strings"
	"testing"
	"weak"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connectproto"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

type countingCodec struct {
	connect.StableCodec

	encodings int
}

func (c *countingCodec) MarshalWrite(ctx context.Context, into io.Writer, message any) error {
	if response, ok := message.(*automationv1.WatchEventsResponse); !ok || len(response.GetEvents()) > 0 {
		c.encodings++
	}

	return c.StableCodec.MarshalWrite(ctx, into, message)
}

func TestWatchersShareEachEventsEncoding(t *testing.T) {
	require.Equal(t, 2, (&automationv1.WatchEventsResponse{}).ProtoReflect().Descriptor().Fields().Len(),
		"eventSharingCodec writes the response's fields itself")

	for _, plain := range []connect.StableCodec{connectproto.NewBinaryCodec(), connectproto.NewJSONCodec()} {
		tally := &countingCodec{StableCodec: plain}
		sharing := shareEvents(tally)

		watch := func(events ...*automationv1.Event) {
			var wire bytes.Buffer

			sent, received := &automationv1.WatchEventsResponse{Events: events, Cursor: 1 << 60}, &automationv1.WatchEventsResponse{}

			require.NoError(t, sharing.MarshalWrite(t.Context(), &wire, sent))
			require.NoError(t, plain.UnmarshalRead(t.Context(), &wire, received))
			require.True(t, proto.Equal(sent, received), plain.Name())
		}

		first, second := &automationv1.Event{Cursor: 1, DeviceId: `%d "ş"`}, &automationv1.Event{Cursor: 2}

		watch()
		watch(first)
		watch(first, second)
		watch(second)
		require.Equal(t, 2, tally.encodings)

		watch(&automationv1.Event{DeviceId: strings.Repeat("x", sharedEventBytes)})
		watch(first)
		require.Equal(t, 4, tally.encodings, "what it remembers is bounded")
	}
}

func TestASharedEncodingKeepsNoEventAlive(t *testing.T) {
	sharing, event := shareEvents(connectproto.NewBinaryCodec()), &automationv1.Event{Cursor: 1}
	watched := weak.Make(event)

	require.NoError(t, sharing.MarshalWrite(t.Context(), io.Discard, &automationv1.WatchEventsResponse{Events: []*automationv1.Event{event}}))

	runtime.GC()
	require.Nil(t, watched.Value())
	runtime.KeepAlive(sharing)
}
