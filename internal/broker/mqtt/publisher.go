package mqtt

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/eclipse/paho.golang/packets"
	"github.com/eclipse/paho.golang/paho"

	"github.com/dakik-dev/dakik/internal/broker"
	"github.com/dakik-dev/dakik/internal/sleep"
)

const (
	// subscriptionGrace outlasts the longest pause between two tries at subscribing.
	subscriptionGrace = 3 * time.Second
	// maxWindow bounds what a broker that hangs can be left holding.
	maxWindow = 256
)

type publisher struct {
	*connection

	server *Server
}

// unacked is a message that awaits its acknowledgement.
type unacked struct {
	index int
	topic string
	acks  <-chan packets.ControlPacket
}

// Connect returns a publisher once the broker has accepted the login.
func (s *Server) Connect(ctx context.Context) (broker.Publisher, error) {
	connection, err := s.connect(ctx, &paho.Connect{ClientID: s.config.ClientID + "-out", CleanStart: true}, nil)
	if err != nil {
		return nil, err
	}

	// A broker that does not know our session yet would throw away the results of the first commands.
	grace, cancel := context.WithTimeout(connection.ctx, subscriptionGrace)
	defer cancel()

	for !s.subscribed.Load() && grace.Err() == nil {
		sleep.For(grace, 10*time.Millisecond)
	}

	return &publisher{connection: connection, server: s}, nil
}

// Pace expects a window in each round trip. A broker may be near and yet slow, so more than the cautious rate must be measured.
func (p *publisher) Pace() broker.Pace {
	expected := float64(min(p.window, maxWindow)) / p.roundTrip.Seconds()

	return broker.Pace{Expected: min(expected, broker.CautiousRate), Limit: *p.server.config.Rate}
}

// Publish keeps the broker's window full, as far as the pacer allows. It takes a message only once that can go, since paho
// would wait for room itself and then write the message, however long that had taken.
func (p *publisher) Publish(batch *broker.Batch) (err error) {
	var inFlight []unacked

	for i := range batch.Messages {
		if inFlight, err = p.awaitTurn(batch, inFlight); err != nil {
			return err
		}

		due, err := batch.Take(p.ctx, i)
		if err != nil {
			return err
		}

		if !due {
			continue
		}

		message := p.encode(&batch.Messages[i], batch.Now())

		switch acks, err := p.send(message); {
		case errors.Is(err, errTooLarge):
			batch.SkipTooLarge(i)
		case err != nil:
			return err
		default:
			inFlight = append(inFlight, unacked{index: i, topic: message.Topic, acks: acks})
		}
	}

	for _, message := range inFlight {
		if err := settle(batch, message, p.await(p.ctx, message.acks, message.topic)); err != nil {
			return err
		}
	}

	return nil
}

// awaitTurn returns what is still in flight once another message may go. It takes in acknowledgements while it waits for the
// pacer, or the broker would seem to hang.
func (p *publisher) awaitTurn(batch *broker.Batch, inFlight []unacked) ([]unacked, error) {
	for {
		var (
			acks  <-chan packets.ControlPacket
			paced <-chan time.Time
		)

		if len(inFlight) < min(p.window, maxWindow) {
			delay := p.pacer.delay()
			if delay == 0 {
				return inFlight, nil
			}

			paced = time.After(delay)
		}

		if len(inFlight) > 0 {
			acks = inFlight[0].acks
		}

		select {
		case <-p.ctx.Done():
			return nil, context.Cause(p.ctx)
		case <-paced:
		case packet := <-acks:
			if err := settle(batch, inFlight[0], ackError(packet, inFlight[0].topic)); err != nil {
				return nil, err
			}

			inFlight = inFlight[1:]
		}
	}
}

// settle records the broker's answer to a message, and returns it if the connection must end.
func settle(batch *broker.Batch, message unacked, answer error) error {
	switch {
	case answer == nil:
		batch.Confirm(message.index)
	case errors.Is(answer, errTooLarge):
		batch.SkipTooLarge(message.index)
	default:
		return answer
	}

	return nil
}

func (p *publisher) Watch() error {
	<-p.ctx.Done()

	return context.Cause(p.ctx)
}

func (p *publisher) encode(message *broker.Message, now time.Time) *paho.Publish {
	properties := &paho.PublishProperties{ContentType: "application/json"}

	if !message.ExpiresAt.IsZero() {
		properties.MessageExpiry = new(uint32(max(1, math.Ceil(message.ExpiresAt.Sub(now).Seconds()))))
	}

	return &paho.Publish{Topic: p.server.topic(message.Topic, message.Address), Payload: message.Body, Properties: properties}
}
