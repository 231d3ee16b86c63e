package broker

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

// recheckInterval is how long the database's answer that a command is still wanted is relied on.
const recheckInterval = 100 * time.Millisecond

// errCommandUnwanted ends a connection through no fault of the broker's.
var errCommandUnwanted = errors.New("a command's attempt ended on its way to the broker")

type stage int

const (
	waiting stage = iota
	taken
	confirmed
	dropped
)

// Message is an event, ready to be published.
type Message struct {
	// Topic is without the prefix.
	Topic    string
	DeviceID string
	Body     []byte
	// ExpiresAt is set on a command.
	ExpiresAt time.Time

	runID    int64
	attempt  int32
	readyAt  time.Time
	unwanted bool
	stage    stage
}

// Batch holds consecutive events on their way to a broker. It outlives a connection, so that the next one sends only what
// has not been confirmed.
type Batch struct {
	Messages []Message

	// through is the position in the log at which it ends.
	through    int64
	automation Automation
	// counted says that it is in the metrics.
	counted bool

	mutex      sync.Mutex
	checkedAt  time.Time
	progressAt time.Time
}

func newBatch(events []*automationv1.Event, through int64, automation Automation) (*Batch, error) {
	b := &Batch{Messages: make([]Message, len(events)), through: through, automation: automation}

	for i, event := range events {
		topic, body, err := encode(event)
		if err != nil {
			return nil, fmt.Errorf("encode event %d: %w", event.GetCursor(), err)
		}

		message := &b.Messages[i]
		message.Topic, message.DeviceID, message.Body = topic, event.GetDeviceId(), body

		if requested := event.GetCommandRequested(); requested != nil {
			command := requested.GetCommand()
			message.runID, message.attempt = command.GetRunId(), command.GetAttempt()
			message.readyAt, message.ExpiresAt = requested.GetReadyAt().AsTime(), command.GetExpiresAt().AsTime()
		}
	}

	return b, nil
}

// Take reports whether a message is to be sent now. It is not if it has been confirmed, or is an unwanted command.
func (b *Batch) Take(ctx context.Context, index int) (bool, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()

	message := &b.Messages[index]
	if message.stage != waiting {
		return false, nil
	}

	if err := b.refresh(ctx); err != nil {
		return false, err
	}

	if message.stage = taken; message.unwanted {
		message.stage = dropped
	}

	return message.stage == taken, nil
}

// Confirm records that the broker has acknowledged a message.
func (b *Batch) Confirm(index int) {
	b.mutex.Lock()
	defer b.mutex.Unlock()

	b.Messages[index].stage, b.progressAt = confirmed, time.Now()
}

// Check fails if a command that has been taken, and not confirmed, is no longer wanted. A publisher whose client
// buffers or retries calls it before each write to a socket.
func (b *Batch) Check(ctx context.Context) error {
	b.mutex.Lock()
	defer b.mutex.Unlock()

	if err := b.refresh(ctx); err != nil {
		return err
	}

	for i := range b.Messages {
		if message := &b.Messages[i]; message.stage == taken && message.unwanted {
			return errCommandUnwanted
		}
	}

	return nil
}

func (b *Batch) refresh(ctx context.Context) error {
	if time.Since(b.checkedAt) < recheckInterval {
		return nil
	}

	var runIDs []int64

	for i := range b.Messages {
		if message := &b.Messages[i]; message.runID != 0 && message.stage <= taken {
			runIDs = append(runIDs, message.runID)
		}
	}

	if len(runIDs) > 0 {
		wanted, err := b.automation.WantedAttempts(ctx, runIDs)
		if err != nil {
			return fmt.Errorf("ask the database which commands are still wanted: %w", err)
		}

		for i := range b.Messages {
			message := &b.Messages[i]
			message.unwanted = wanted[message.runID] != message.attempt
		}
	}

	b.checkedAt = time.Now()

	return nil
}

// requeue puts back what an earlier connection had not confirmed.
func (b *Batch) requeue() {
	b.mutex.Lock()
	defer b.mutex.Unlock()

	for i := range b.Messages {
		if message := &b.Messages[i]; message.stage == taken {
			message.stage = waiting
		}
	}

	b.checkedAt, b.progressAt = time.Time{}, time.Now()
}

func (b *Batch) stalledFor() time.Duration {
	b.mutex.Lock()
	defer b.mutex.Unlock()

	return time.Since(b.progressAt)
}

// outcomes returns how many messages were dropped, and since when each confirmed command had been free to go.
func (b *Batch) outcomes() (droppedCount int, readyAt []time.Time) {
	b.mutex.Lock()
	defer b.mutex.Unlock()

	for i := range b.Messages {
		if message := &b.Messages[i]; message.stage == dropped {
			droppedCount++
		} else if message.runID != 0 {
			readyAt = append(readyAt, message.readyAt)
		}
	}

	return droppedCount, readyAt
}
