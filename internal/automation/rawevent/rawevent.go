// Package rawevent reads a few fields of an encoded automationv1.Event, and leaves the rest as it is. Decoding a command and
// encoding it again would be most of what it costs to pass one on.
//
// It reads what proto.Marshal writes, where no field comes twice. What it returns shares the memory of its input.
package rawevent

import (
	"errors"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
)

// The fields' numbers in the protos.
const (
	eventDeviceID         = 3
	eventProducedAt       = 5
	eventCommandRequested = 6

	requestedCommand = 1
	requestedReadyAt = 2
	requestedUrgent  = 3

	commandRunID     = 1
	commandAttempt   = 9
	commandExpiresAt = 10
	commandSafe      = 12

	timestampSeconds = 1
	timestampNanos   = 2
)

var errDamaged = errors.New("the event of a command is damaged")

// Command is what decides whether the command of an event is passed on.
type Command struct {
	// Encoded is the automationv1.Command.
	Encoded []byte

	RunID   int64
	Attempt int32
	Safe    bool

	ProducedAt, ReadyAt, ExpiresAt time.Time
}

// DeviceID returns the device that an event concerns.
func DeviceID(event []byte) []byte {
	return find(event, eventDeviceID).bytes
}

// Urgent reports whether an event has an urgent command.
func Urgent(event []byte) bool {
	return find(find(event, eventCommandRequested).bytes, requestedUrgent).varint != 0
}

// ParseCommand reads an event that has a command.
func ParseCommand(event []byte) (Command, error) {
	var (
		outer     [eventCommandRequested + 1]value
		requested [requestedReadyAt + 1]value
		command   [commandSafe + 1]value
		p         parser
	)

	p.parse(event, outer[:])
	p.parse(outer[eventCommandRequested].bytes, requested[:])
	p.parse(requested[requestedCommand].bytes, command[:])

	parsed := Command{
		Encoded:    requested[requestedCommand].bytes,
		RunID:      int64(command[commandRunID].varint),
		Attempt:    int32(command[commandAttempt].varint),
		Safe:       command[commandSafe].varint != 0,
		ProducedAt: p.time(outer[eventProducedAt].bytes),
		ReadyAt:    p.time(requested[requestedReadyAt].bytes),
		ExpiresAt:  p.time(command[commandExpiresAt].bytes),
	}

	return parsed, p.err
}

// value is that of a field. It is zero if the field is missing.
type value struct {
	varint uint64
	bytes  []byte
}

type parser struct {
	err error
}

// parse puts a message's values in fields, by their numbers, and passes over those with higher ones.
func (p *parser) parse(message []byte, fields []value) {
	for len(message) > 0 {
		number, found, size := next(message)
		if size < 0 {
			p.err = errDamaged

			return
		}

		if int(number) < len(fields) {
			fields[number] = found
		}

		message = message[size:]
	}
}

func (p *parser) time(timestamp []byte) time.Time {
	var fields [timestampNanos + 1]value

	p.parse(timestamp, fields[:])

	return time.Unix(int64(fields[timestampSeconds].varint), int64(int32(fields[timestampNanos].varint))).UTC()
}

func find(message []byte, wanted protowire.Number) value {
	for {
		number, found, size := next(message)
		if size < 0 || number == wanted {
			return found
		}

		message = message[size:]
	}
}

// next reads the first field of a message. Its size is negative if there is none, or it is damaged.
func next(message []byte) (number protowire.Number, found value, size int) {
	number, kind, tagSize := protowire.ConsumeTag(message)
	if tagSize < 0 {
		return 0, value{}, tagSize
	}

	switch rest := message[tagSize:]; kind {
	case protowire.VarintType:
		found.varint, size = protowire.ConsumeVarint(rest)
	case protowire.BytesType:
		found.bytes, size = protowire.ConsumeBytes(rest)
	default:
		size = protowire.ConsumeFieldValue(number, kind, rest)
	}

	if size < 0 {
		return 0, value{}, size
	}

	return number, found, tagSize + size
}
