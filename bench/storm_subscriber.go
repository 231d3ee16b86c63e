package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"time"

	"google.golang.org/protobuf/encoding/protojson"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
)

// subscriber is a webhook on loopback that accepts every message.
type subscriber struct {
	*httptest.Server

	posts chan post
}

type post struct {
	body []byte
	at   time.Time
}

func startSubscriber() *subscriber {
	posts := make(chan post, unreadMessages)

	return &subscriber{posts: posts, Server: httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		// A body that is cut short fails when it is decoded.
		body, _ := io.ReadAll(request.Body)
		posts <- post{body: body, at: time.Now()}
	}))}
}

func (s *subscriber) subscribe(ctx context.Context, to *server) error {
	_, err := to.Admin.CreateSubscription(ctx, &adminv1.CreateSubscriptionRequest{Subscription: &adminv1.Subscription{
		Name: "bench", Channel: &adminv1.Subscription_Webhook{Webhook: &adminv1.Webhook{Url: s.URL}},
	}})

	return err
}

// awaitResolved reads messages until they have told of a storm's every item, both added and resolved. It returns when each came.
func (s *subscriber) awaitResolved(ctx context.Context, devices int) (arrivals []time.Time, err error) {
	for added, resolved := (tally{}), (tally{}); !added.hasAll(devices) || !resolved.hasAll(devices); {
		select {
		case posted := <-s.posts:
			message := &adminv1.WebhookMessage{}
			if err := protojson.Unmarshal(posted.body, message); err != nil {
				return nil, err
			}

			for _, event := range message.GetData().GetEvents() {
				added[event.GetAlert().GetKind()] += int(event.GetAddedCount())
				resolved[event.GetAlert().GetKind()] += int(event.GetResolvedCount())
			}

			arrivals = append(arrivals, posted.at)
		case <-ctx.Done():
			return nil, fmt.Errorf("the subscriber was told of %v added and %v resolved: %w", added, resolved, ctx.Err())
		}
	}

	return arrivals, nil
}
