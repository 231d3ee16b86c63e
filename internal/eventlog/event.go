package eventlog

import (
	"fmt"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Event is a domain's own event message. It starts with these two fields, and the rest is up to the domain:
//
//	int64 cursor = 1; // The log fills it in.
//	string type = 2;  // It begins with the domain's name and a dot, as in "automation.job.failed.v1".
type Event interface {
	proto.Message
	GetCursor() int64
	GetType() string
}

const (
	cursorField protowire.Number = 1
	typeField   protowire.Number = 2
)

// Register names the message that a domain's events are. A domain calls it before the log is used.
func (l *Log) Register(domain string, message Event) {
	fields := message.ProtoReflect().Descriptor().Fields()
	if fields.ByName("cursor").Number() != cursorField || fields.ByName("type").Number() != typeField {
		panic(fmt.Sprintf("eventlog: %s must start with cursor = 1 and type = 2", proto.MessageName(message)))
	}

	l.messages[domain] = message.ProtoReflect().Type()
}

// messageFor returns nil if no domain has registered that type of event.
func (l *Log) messageFor(eventType string) protoreflect.MessageType {
	return l.messages[domainOf(eventType)]
}

func domainOf(eventType string) string {
	domain, _, _ := strings.Cut(eventType, ".")

	return domain
}
