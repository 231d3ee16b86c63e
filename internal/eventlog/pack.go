package eventlog

import (
	"bytes"
	"fmt"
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
	last    int64
	entries []Entry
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
			stored := bytes.Clone(body.Bytes())

			p, err := unpack(int64(end), stored)
			if err != nil {
				return nil, nil, err
			}

			packs, bodies, start = append(packs, p), append(bodies, stored), end

			body.Reset()
		}
	}

	return packs, bodies, nil
}

// unpack returns a pack whose entries point into body.
func unpack(last int64, body []byte) (*pack, error) {
	count := 0

	for rest := body; len(rest) > 0; count++ {
		_, size := protowire.ConsumeBytes(rest)
		if size < 0 {
			return nil, fmt.Errorf("read the events up to %d: %w", last, protowire.ParseError(size))
		}

		rest = rest[size:]
	}

	p, lastType := &pack{entries: make([]Entry, count), size: len(body)}, ""

	for i := range p.entries {
		stored, size := protowire.ConsumeBytes(body)

		eventType, err := storedType(stored)
		if err != nil {
			return nil, fmt.Errorf("read the events up to %d: %w", last, err)
		}

		// Neighbours mostly have the same type, and then share its string.
		if string(eventType) != lastType {
			lastType = string(eventType)
		}

		p.entries[i].Type, p.entries[i].Stored, body = lastType, stored, body[size:]
	}

	p.place(last)

	return p, nil
}

// place gives the pack and its entries their positions.
func (p *pack) place(last int64) {
	p.last = last

	for i := range p.entries {
		p.entries[i].Position = p.before() + int64(i) + 1
	}
}

// before is the position that the pack follows.
func (p *pack) before() int64 {
	return p.last - int64(len(p.entries))
}
