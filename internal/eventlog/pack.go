package eventlog

import (
	"bytes"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/encoding/protodelim"
	"google.golang.org/protobuf/encoding/protowire"
)

// A pack ends with the event that takes it to either size.
const (
	packEvents = 500
	packBytes  = 256 << 10
)

// pack is a row of the log: consecutive events of one transaction, stored as size-delimited protobuf.
type pack struct {
	// last is the position of the last event.
	last int64
	// events has nil for one that this release does not know.
	events []Event
	// size is that of the stored form.
	size int
	// keptAt is when it came into the tail.
	keptAt time.Time
}

// split packs events, as if they were the first of the log, and returns each pack's stored form too.
func split(events []Event) (packs []*pack, bodies [][]byte, err error) {
	var (
		body  bytes.Buffer
		start int
	)

	for i, event := range events {
		if _, err := protodelim.MarshalTo(&body, event); err != nil {
			return nil, nil, err
		}

		if end := i + 1; end == len(events) || end-start == packEvents || body.Len() >= packBytes {
			packs = append(packs, &pack{last: int64(end), events: slices.Clone(events[start:end]), size: body.Len()})
			bodies = append(bodies, bytes.Clone(body.Bytes()))
			start = end

			body.Reset()
		}
	}

	return packs, bodies, nil
}

func (l *Log) unpack(last int64, body []byte) (*pack, error) {
	p := &pack{size: len(body)}

	for len(body) > 0 {
		stored, size := protowire.ConsumeBytes(body)
		if size < 0 {
			return nil, fmt.Errorf("read the events up to %d: %w", last, protowire.ParseError(size))
		}

		event, err := l.decode(stored)
		if err != nil {
			return nil, fmt.Errorf("read the events up to %d: %w", last, err)
		}

		p.events, body = append(p.events, event), body[size:]
	}

	p.place(last)

	return p, nil
}

// place gives the pack and its events their positions.
func (p *pack) place(last int64) {
	p.last = last

	for i, event := range p.events {
		if event != nil {
			setCursor(event, p.before()+int64(i)+1)
		}
	}
}

// before is the position that the pack follows.
func (p *pack) before() int64 {
	return p.last - int64(len(p.events))
}
