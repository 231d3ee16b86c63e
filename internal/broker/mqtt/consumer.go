package mqtt

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/eclipse/paho.golang/packets"
	"github.com/eclipse/paho.golang/paho"

	"github.com/dakik-dev/dakik/internal/broker"
)

const (
	sessionExpiry = 7 * 24 * time.Hour
	// batchMessages is also how many unacknowledged results the broker may send us.
	batchMessages = 2000
	// withoutRetained is the Retain Handling that keeps the broker from replaying an old result at each subscription.
	withoutRetained = 2
)

var resultTopics = []string{broker.TopicAcks, broker.TopicFailures}

type consumer struct {
	*connection

	server *Server
	inbox  *broker.Inbox
}

// Consume reads every device's results and heartbeats, and acknowledges each result after the database has committed it.
func (s *Server) Consume(ctx context.Context, inbox *broker.Inbox) error {
	arrivals := make(chan *paho.Publish, batchMessages)

	login := &paho.Connect{ClientID: s.config.ClientID, Properties: &paho.ConnectProperties{
		SessionExpiryInterval: new(uint32(sessionExpiry.Seconds())), ReceiveMaximum: new(uint16(batchMessages)), RequestProblemInfo: true,
	}}

	connection, err := s.connect(ctx, login, func(ctx context.Context, message *paho.Publish) {
		select {
		case arrivals <- message:
		case <-ctx.Done():
		}
	})
	if err != nil {
		return err
	}
	defer connection.Close()

	c := &consumer{connection: connection, server: s, inbox: inbox}
	if err := c.subscribe(); err != nil {
		return err
	}

	s.subscribed.Store(true)
	defer s.subscribed.Store(false)

	for {
		inbox.Report(ctx, nil)

		select {
		case <-connection.ctx.Done():
			return context.Cause(connection.ctx)
		case first := <-arrivals:
			messages := []*paho.Publish{first}
			for range len(arrivals) {
				messages = append(messages, <-arrivals)
			}

			if err := c.store(ctx, messages); err != nil {
				return err
			}

			inbox.StoreHeartbeats(ctx, c.deliveries(messages, broker.TopicHeartbeats))
		}
	}
}

func (c *consumer) subscribe() error {
	for _, name := range resultTopics {
		filter := paho.SubscribeOptions{Topic: c.server.topic(name, "+"), QoS: 1, RetainHandling: withoutRetained}

		granted, err := c.client.Subscribe(c.ctx, &paho.Subscribe{Subscriptions: []paho.SubscribeOptions{filter}})
		if granted != nil && len(granted.Reasons) == 1 && granted.Reasons[0] != packets.SubackGrantedQoS1 {
			return fmt.Errorf("the broker refused a subscription to %s at QoS 1 with reason code 0x%02X", filter.Topic, granted.Reasons[0])
		}

		if err != nil {
			return fmt.Errorf("subscribe to %s: %w", filter.Topic, err)
		}
	}

	return c.subscribeToHeartbeats()
}

// subscribeToHeartbeats asks for QoS 0, so that the broker keeps none while no leader is there. They would be stale by
// then, and would crowd the results out of the session's queue.
func (c *consumer) subscribeToHeartbeats() error {
	filter := paho.SubscribeOptions{Topic: c.server.topic(broker.TopicHeartbeats, "+"), RetainHandling: withoutRetained}

	granted, err := c.client.Subscribe(c.ctx, &paho.Subscribe{Subscriptions: []paho.SubscribeOptions{filter}})
	if err == nil {
		return nil
	}

	err = fmt.Errorf("subscribe to %s: %w", filter.Topic, err)
	if granted == nil {
		return err
	}

	// The broker has refused, which must not stop the results.
	c.inbox.LogHeartbeatFailure(c.ctx, err)

	return nil
}

// deliveries returns those of the messages that have been published on the topics.
func (c *consumer) deliveries(messages []*paho.Publish, names ...string) (deliveries []broker.Delivery) {
	for _, name := range names {
		prefix := c.server.topic(name, "")

		// The session may still have the subscriptions of another prefix, and a broker may send retained messages unasked.
		for _, message := range messages {
			if address, ours := strings.CutPrefix(message.Topic, prefix); ours && !message.Retain {
				deliveries = append(deliveries, deliveryOf(message, name, address))
			}
		}
	}

	return deliveries
}

func (c *consumer) store(ctx context.Context, messages []*paho.Publish) error {
	deliveries := c.deliveries(messages, resultTopics...)

	dead, err := c.inbox.Store(ctx, c.inbox.Prepare(ctx, deliveries))
	if err != nil {
		return err
	}

	// This comes first, since some brokers hang up on a message that they refuse, and would then deliver its cause again.
	for _, message := range messages {
		if err := c.state.acknowledge(message); err != nil {
			return err
		}
	}

	publishing, cancel := context.WithTimeout(c.ctx, deadLetterTimeout)
	defer cancel()

	for _, deadLetter := range dead {
		delivery := deliveries[deadLetter.Index]
		origin := c.server.topic(delivery.Topic, delivery.Address)

		c.inbox.RecordDeadLetter(deadLetter, origin, c.publishDeadLetter(publishing, delivery, origin, deadLetter.Cause))
	}

	return nil
}

func deliveryOf(message *paho.Publish, topic, address string) broker.Delivery {
	delivery := broker.Delivery{Topic: topic, Body: message.Payload, Address: address, PinnedToDevice: true, RunIDField: broker.DefaultRunIDField}

	if message.Properties != nil {
		delivery.TruncatedFrom, _ = strconv.Atoi(message.Properties.User.Get(originalBytesProperty)) // Zero if it is whole.
	}

	return delivery
}
