package mqtt

import (
	"context"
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

// Publish keeps the broker's window full. It takes a message only once there is room for it, since paho would wait for
// room itself and then write the message, however long that had taken.
func (p *publisher) Publish(batch *broker.Batch) error {
	var inFlight []unacked

	awaitAcksUntil := func(left int) error {
		for ; len(inFlight) > left; inFlight = inFlight[1:] {
			if err := p.await(p.ctx, inFlight[0].acks, inFlight[0].topic); err != nil {
				return err
			}

			batch.Confirm(inFlight[0].index)
		}

		return nil
	}

	for i := range batch.Messages {
		if err := awaitAcksUntil(min(p.window, maxWindow) - 1); err != nil {
			return err
		}

		due, err := batch.Take(p.ctx, i)
		if err != nil {
			return err
		}

		if !due {
			continue
		}

		message := p.encode(&batch.Messages[i])

		acks, err := p.send(message)
		if err != nil {
			return err
		}

		inFlight = append(inFlight, unacked{index: i, topic: message.Topic, acks: acks})
	}

	return awaitAcksUntil(0)
}

func (p *publisher) Watch() error {
	<-p.ctx.Done()

	return context.Cause(p.ctx)
}

func (p *publisher) encode(message *broker.Message) *paho.Publish {
	properties := &paho.PublishProperties{ContentType: "application/json"}

	if !message.ExpiresAt.IsZero() {
		properties.MessageExpiry = new(uint32(max(1, math.Ceil(time.Until(message.ExpiresAt).Seconds()))))
	}

	return &paho.Publish{Topic: p.server.topic(message.Topic, message.Address), Payload: message.Body, Properties: properties}
}
