package eventlog

import (
	"errors"
	"fmt"
	"sync"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

var errDamaged = errors.New("an event is damaged")

// Entry is an event as the log stores it. It is decoded only if a reader asks, since that is most of what reading would cost.
// Readers share it, so none may change it.
type Entry struct {
	Position int64
	Type     string
	// Stored is the domain's message in protobuf, without its cursor.
	Stored []byte

	decoding sync.Once
	event    Event
	err      error
}

// Domain returns the name of the domain that logged it, which may be one that a later release has added.
func (e *Entry) Domain() string {
	return domainOf(e.Type)
}

// Decode returns the events of entries whose domain has registered E. Readers share these too.
func Decode[E Event](l *Log, entries []*Entry) ([]E, error) {
	events := make([]E, len(entries))

	for i, entry := range entries {
		if entry.decoding.Do(func() { entry.event, entry.err = l.decode(entry) }); entry.err != nil {
			return nil, fmt.Errorf("read event %d: %w", entry.Position, entry.err)
		}

		events[i] = entry.event.(E)
	}

	return events, nil
}

func (l *Log) decode(entry *Entry) (Event, error) {
	message := l.messageFor(entry.Type).New()
	err := proto.Unmarshal(entry.Stored, message.Interface())

	message.Set(message.Descriptor().Fields().ByNumber(cursorField), protoreflect.ValueOfInt64(entry.Position))

	return message.Interface().(Event), err
}

// storedType reads an event's type before it is known which message the event is. It checks the other fields' lengths too,
// so that no filter takes a damaged event for somebody else's.
func storedType(stored []byte) (eventType []byte, err error) {
	for len(stored) > 0 {
		number, _, size := protowire.ConsumeField(stored)
		if size < 0 {
			return nil, errDamaged
		}

		if number == typeField {
			eventType, _ = protowire.ConsumeBytes(stored[protowire.SizeTag(typeField):])
		}

		stored = stored[size:]
	}

	if len(eventType) == 0 {
		return nil, errDamaged
	}

	return eventType, nil
}
