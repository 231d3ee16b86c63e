package events

import (
	"bytes"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/encoding/protodelim"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

// A pack ends with the event that takes it to either size.
const (
	packEvents = 500
	packBytes  = 256 << 10
)

// pack is a row of the log: consecutive events of one transaction, stored as size-delimited protobuf.
type pack struct {
	// last is the position of the last event.
	last   int64
	events []*automationv1.Event
	// size is that of the stored form.
	size int
	// keptAt is when it came into the tail.
	keptAt time.Time
}

// split packs events, as if they were the first of the log, and returns each pack's stored form too.
// It calls beat between packs.
func split(events []*automationv1.Event, beat func() error) (packs []*pack, bodies [][]byte, err error) {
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

			if err := beat(); err != nil {
				return nil, nil, err
			}
		}
	}

	return packs, bodies, nil
}

func unpack(last int64, body []byte) (*pack, error) {
	p := &pack{size: len(body)}

	for rest := bytes.NewReader(body); rest.Len() > 0; {
		event := &automationv1.Event{}
		if err := protodelim.UnmarshalFrom(rest, event); err != nil {
			return nil, fmt.Errorf("read the events up to %d: %w", last, err)
		}

		p.events = append(p.events, event)
	}

	p.place(last)

	return p, nil
}

// place gives the pack and its events their positions.
func (p *pack) place(last int64) {
	p.last = last

	for i, event := range p.events {
		event.Cursor = p.before() + int64(i) + 1
	}
}

// before is the position that the pack follows.
func (p *pack) before() int64 {
	return p.last - int64(len(p.events))
}
