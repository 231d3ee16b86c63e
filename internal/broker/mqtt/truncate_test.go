package mqtt

import (
	"bytes"
	"io"
	"net"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/eclipse/paho.golang/packets"
	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/broker"
)

// replayConn is a connection that only plays something back.
type replayConn struct {
	net.Conn

	from io.Reader
}

func (r replayConn) Read(into []byte) (int, error) { return r.from.Read(into) }

func wireOf(tb testing.TB, sent ...io.WriterTo) *bytes.Buffer {
	tb.Helper()

	var wire bytes.Buffer

	for _, packet := range sent {
		_, err := packet.WriteTo(&wire)
		require.NoError(tb, err)
	}

	return &wire
}

func messageOf(qos byte, payloadBytes int, properties ...packets.User) *packets.Publish {
	return &packets.Publish{
		Topic: "a/b", QoS: qos, PacketID: 7 * uint16(qos), Payload: bytes.Repeat([]byte("x"), payloadBytes),
		Properties: &packets.Properties{User: properties},
	}
}

func TestOnlyAMessageThatIsTooLargeIsTruncated(t *testing.T) {
	var bulky []packets.User
	for range 20 {
		bulky = append(bulky, packets.User{Key: "k", Value: strings.Repeat("v", 60_000)})
	}

	conn := newTruncatingConn(replayConn{from: iotest.DataErrReader(wireOf(t,
		messageOf(1, 2_000_000), messageOf(1, 65_000), messageOf(0, 66_000), messageOf(1, 5, bulky...), messageOf(1, 0),
		packets.NewControlPacket(packets.PINGRESP)))})

	for _, want := range []*packets.Publish{
		messageOf(1, broker.ExcerptBytes, packets.User{Key: originalBytesProperty, Value: "2000000"}),
		messageOf(1, 65_000),
		messageOf(0, broker.ExcerptBytes, packets.User{Key: originalBytesProperty, Value: "66000"}),
		messageOf(1, 5, packets.User{Key: originalBytesProperty, Value: "5"}),
		messageOf(1, 0),
	} {
		got, err := packets.ReadPacket(conn)
		require.NoError(t, err)
		require.True(t, bytes.Equal(wireOf(t, want).Bytes(), wireOf(t, got).Bytes()))
	}

	last, err := packets.ReadPacket(conn)
	require.NoError(t, err)
	require.Equal(t, packets.PINGRESP, last.Type)

	_, err = packets.ReadPacket(conn)
	require.ErrorIs(t, err, io.EOF)
}

func TestATruncatedMessageIsHandedOverBeforeItsEndHasCome(t *testing.T) {
	conn := newTruncatingConn(replayConn{from: io.LimitReader(wireOf(t, messageOf(1, 2_000_000)), 5000)})

	got, err := packets.ReadPacket(conn)
	require.NoError(t, err)
	require.EqualValues(t, 7, got.PacketID())

	_, err = packets.ReadPacket(conn)
	require.ErrorIs(t, err, io.EOF)
}

func FuzzTruncatingConn(f *testing.F) {
	f.Add(wireOf(f, messageOf(1, 5)).Bytes())
	f.Add(wireOf(f, messageOf(1, 2_000_000)).Bytes()[:1100])

	f.Fuzz(func(t *testing.T, wire []byte) {
		passed, _ := io.ReadAll(newTruncatingConn(replayConn{from: bytes.NewReader(wire)}))
		require.LessOrEqual(t, len(passed), len(wire)+64)
	})
}
