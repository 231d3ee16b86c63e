package broker_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/broker"
	"github.com/dakik-dev/dakik/internal/dakiktest"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

func TestMain(m *testing.M) { postgrestest.Main(m) }

// post is a broker in memory.
type post struct {
	name  string
	down  atomic.Bool
	tries atomic.Int64
	// refused is a topic that it does not take.
	refused atomic.Value
	got     chan string
	inbox   chan *broker.Inbox
}

func newPost(name string) *post {
	return &post{name: name, got: make(chan string, 100), inbox: make(chan *broker.Inbox, 1)}
}

func (p *post) Name() string { return p.name }

func (p *post) Connect(ctx context.Context) (broker.Publisher, error) {
	if try := p.tries.Add(1); p.down.Load() {
		return nil, fmt.Errorf("closed at try %d", try)
	}

	return counter{post: p, life: ctx}, nil
}

func (p *post) Consume(ctx context.Context, inbox *broker.Inbox) error {
	inbox.Report(ctx, nil)

	p.inbox <- inbox

	<-ctx.Done()

	return ctx.Err()
}

// serve does for the broker what a leader would, until the test ends.
func (p *post) serve(t *testing.T, server *dakiktest.Server) *broker.Inbox {
	t.Helper()

	var loops sync.WaitGroup

	t.Cleanup(loops.Wait)
	loops.Go(func() { _ = server.Replica.Brokers.Publish(t.Context(), p) })
	loops.Go(func() { _ = server.Replica.Brokers.Consume(t.Context(), p) })

	return <-p.inbox
}

// received returns what has come once the broker has caught up.
func (p *post) received(server *dakiktest.Server) (messages []string) {
	server.AwaitBroker(p.name, dakiktest.CaughtUp)

	for range len(p.got) {
		messages = append(messages, <-p.got)
	}

	return messages
}

func (p *post) awaitTries(t *testing.T, more int64) {
	t.Helper()

	wanted := p.tries.Load() + more
	require.Eventually(t, func() bool { return p.tries.Load() >= wanted }, dakiktest.Patience, time.Millisecond)
}

type counter struct {
	*post

	life context.Context
}

func (c counter) Publish(batch *broker.Batch) error {
	for i := range batch.Messages {
		due, err := batch.Take(c.life, i)
		if err != nil {
			return err
		}

		if !due {
			continue
		}

		message := &batch.Messages[i]
		if c.refused.Load() == message.Topic {
			return errors.New("not allowed")
		}

		var body struct{ Data struct{ Attempt int } }
		if err := json.Unmarshal(message.Body, &body); err != nil {
			return err
		}

		c.got <- fmt.Sprint(message.DeviceID, " ", message.Topic[len("automation."):], " ", body.Data.Attempt)

		batch.Confirm(i)
	}

	return nil
}

func (c counter) Watch() error {
	<-c.life.Done()

	return c.life.Err()
}

func (counter) Close() {}
