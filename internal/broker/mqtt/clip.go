package mqtt

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"strconv"

	"github.com/eclipse/paho.golang/packets"

	"github.com/dakik-dev/dakik/internal/broker"
)

// originalBytes is the user property of a message that has been cut.
const originalBytes = "dakik-original-bytes"

// clipper is a connection that cuts messages which are too large to be results, before paho reads them into memory.
// Telling the broker a Maximum Packet Size would not do: it drops such a message without a trace, and Mosquitto 2.0.11
// then never frees its place in our window. Nor would it do to stop reading at a total, since the broker's
// acknowledgements come behind the messages.
type clipper struct {
	net.Conn

	source *bufio.Reader
	// packet is what is left to hand over of the current packet, and unwanted is what follows that.
	packet   io.Reader
	unwanted int64
}

func newClipper(conn net.Conn) *clipper {
	return &clipper{Conn: conn, source: bufio.NewReader(conn), packet: io.MultiReader()}
}

func (c *clipper) Read(into []byte) (int, error) {
	for {
		count, err := c.packet.Read(into)
		if !errors.Is(err, io.EOF) {
			return count, err
		} else if count > 0 {
			return count, nil
		}

		if err := c.nextPacket(); err != nil {
			return 0, err
		}
	}
}

// nextPacket skips the rest of a cut message only now. So that message is acknowledged, and does not come again, even
// if the connection does not outlast it.
func (c *clipper) nextPacket() error {
	if _, err := io.CopyN(io.Discard, c.source, c.unwanted); err != nil {
		return err
	}

	c.unwanted = 0

	kind, err := c.source.ReadByte()
	if err != nil {
		return err
	}

	length, err := binary.ReadUvarint(c.source)
	if err != nil {
		return err
	}

	if kind>>4 == packets.PUBLISH && length > broker.MaxPushedReplyBytes {
		return c.clip(kind, int64(length))
	}

	c.packet = io.MultiReader(bytes.NewReader(binary.AppendUvarint([]byte{kind}, length)), io.LimitReader(c.source, int64(length)))

	return nil
}

// clip keeps a message's topic, its id and the start of its payload.
func (c *clipper) clip(flags byte, length int64) error {
	rest := &io.LimitedReader{R: c.source, N: length}

	var failure error

	take := func(count int64) []byte {
		part := make([]byte, count)
		if failure == nil {
			_, failure = io.ReadFull(rest, part)
		}

		return part
	}

	message := &packets.Publish{QoS: flags >> 1 & 3, Retain: flags&1 != 0}
	message.Topic = string(take(int64(binary.BigEndian.Uint16(take(2)))))

	if message.QoS > 0 {
		message.PacketID = binary.BigEndian.Uint16(take(2))
	}

	ahead, _ := c.source.Peek(binary.MaxVarintLen32) // The next take meets the same error.
	propertyBytes, width := binary.Uvarint(ahead)

	if _, err := io.CopyN(io.Discard, rest, int64(width)+int64(propertyBytes)); err != nil {
		return err
	}

	message.Properties = &packets.Properties{User: []packets.User{{Key: originalBytes, Value: strconv.FormatInt(rest.N, 10)}}}
	message.Payload = take(min(rest.N, broker.ExcerptBytes))

	if failure != nil {
		return failure
	}

	clipped := &bytes.Buffer{}
	c.packet, c.unwanted = clipped, rest.N

	_, err := message.WriteTo(clipped)

	return err
}
