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

// flight is a message that awaits its acknowledgement.
type flight struct {
	index  int
	topic  string
	answer <-chan packets.ControlPacket
}

// Connect returns a publisher once the broker has accepted the login.
func (s *Server) Connect(ctx context.Context) (broker.Publisher, error) {
	connection, err := s.connect(ctx, &paho.Connect{ClientID: s.config.ClientID + "-out", CleanStart: true}, nil)
	if err != nil {
		return nil, err
	}

	// A broker that does not know our session yet would throw away the results of the first commands.
	grace, cancel := context.WithTimeout(connection.life, subscriptionGrace)
	defer cancel()

	for !s.subscribed.Load() && grace.Err() == nil {
		sleep.For(grace, 10*time.Millisecond)
	}

	return &publisher{connection: connection, server: s}, nil
}

// Publish keeps the broker's window full. It takes a message only once there is room for it, since paho would wait for
// room itself and then write the message, however long that had taken.
func (p *publisher) Publish(batch *broker.Batch) error {
	var flights []flight

	landUntil := func(left int) error {
		for ; len(flights) > left; flights = flights[1:] {
			if err := p.await(p.life, flights[0].answer, flights[0].topic); err != nil {
				return err
			}

			batch.Confirm(flights[0].index)
		}

		return nil
	}

	for i := range batch.Messages {
		if err := landUntil(min(p.window, maxWindow) - 1); err != nil {
			return err
		}

		due, err := batch.Take(p.life, i)
		if err != nil {
			return err
		}

		if !due {
			continue
		}

		message := p.encode(&batch.Messages[i])

		answer, err := p.send(message)
		if err != nil {
			return err
		}

		flights = append(flights, flight{index: i, topic: message.Topic, answer: answer})
	}

	return landUntil(0)
}

func (p *publisher) Watch() error {
	<-p.life.Done()

	return context.Cause(p.life)
}

func (p *publisher) encode(message *broker.Message) *paho.Publish {
	properties := &paho.PublishProperties{ContentType: "application/json"}

	if !message.ExpiresAt.IsZero() {
		properties.MessageExpiry = new(uint32(max(1, math.Ceil(time.Until(message.ExpiresAt).Seconds()))))
	}

	return &paho.Publish{Topic: p.server.topic(message.Topic, message.DeviceID), Payload: message.Body, Properties: properties}
}
