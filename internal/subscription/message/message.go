// Package message words the changes of alerts for a program, a chat or a mailbox. It needs no database.
package message

import (
	"bytes"
	"encoding/json"
	"strings"
	"time"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/alert/cause"
	"github.com/dakik-dev/dakik/internal/list"
)

// subscriptionsPath is the panel's page of subscriptions.
const subscriptionsPath = "/subscriptions"

// Message is what a subscription is told at one time.
type Message struct {
	Subscription string
	Language     notificationv1.Language
	PanelURL     string
	// Events are in order, and already in the language. A test has none.
	Events []*adminv1.AlertEvent
	// At is when the last of them happened, or the test was asked for.
	At time.Time
}

// Brief returns the same events without their items, error codes and reasons, and so with no free text.
func (m Message) Brief() Message {
	m.Events = list.Map(m.Events, func(event *adminv1.AlertEvent) *adminv1.AlertEvent {
		event = proto.CloneOf(event)
		event.Added, event.Resolved, event.Alert.Examples = nil, nil, nil
		delete(event.GetAlert().GetArguments(), cause.ErrorCode)
		delete(event.GetAlert().GetArguments(), cause.Reason)
		cause.Describe(event.GetAlert(), m.Language)

		return event
	})

	return m
}

func (m Message) isTest() bool {
	return len(m.Events) == 0
}

func (m Message) link(path string) string {
	return strings.TrimRight(m.PanelURL, "/") + path
}

// JSON is the message as a WebhookMessage.
func (m Message) JSON() ([]byte, error) {
	encoded := &adminv1.WebhookMessage{
		Type: "alerts.changed", Timestamp: timestamppb.New(m.At),
		Data: &adminv1.WebhookData{Subscription: m.Subscription, Events: m.Events, PanelUrl: m.link("")},
	}
	if m.isTest() {
		encoded.Type = "alerts.test"
	}

	text, err := protojson.MarshalOptions{UseProtoNames: true}.Marshal(encoded)
	if err != nil {
		return nil, err
	}

	// protojson's spaces differ from build to build, and another replica may make the next try.
	var compact bytes.Buffer

	err = json.Compact(&compact, text)

	return compact.Bytes(), err
}
