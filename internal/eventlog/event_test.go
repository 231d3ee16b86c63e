package eventlog_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/eventlog"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// billingEvent is the event message of a second domain.
type billingEvent struct{ *dynamicpb.Message }

func (e billingEvent) get(name protoreflect.Name) protoreflect.Value {
	return e.Get(e.Descriptor().Fields().ByName(name))
}

func (e billingEvent) GetCursor() int64 { return e.get("cursor").Int() }
func (e billingEvent) GetType() string  { return e.get("type").String() }

// These three make a decoded message a billingEvent, as generated code would.
func (e billingEvent) ProtoReflect() protoreflect.Message   { return e }
func (e billingEvent) Interface() protoreflect.ProtoMessage { return e }
func (e billingEvent) Type() protoreflect.MessageType       { return billingType{e.Message.Type()} }

type billingType struct{ protoreflect.MessageType }

func (t billingType) New() protoreflect.Message {
	return billingEvent{dynamicpb.NewMessage(t.Descriptor())}
}

func newBillingEvent(t *testing.T) billingEvent {
	t.Helper()

	source := &descriptorpb.FileDescriptorProto{}
	require.NoError(t, prototext.Unmarshal([]byte(`name: "billing.proto" syntax: "proto3" message_type { name: "Event"
		field { name: "cursor" number: 1 type: TYPE_INT64 }
		field { name: "type" number: 2 type: TYPE_STRING }
		field { name: "amount" number: 3 type: TYPE_INT64 } }`), source))

	file, err := protodesc.NewFile(source, nil)
	require.NoError(t, err)

	paid := billingEvent{dynamicpb.NewMessage(file.Messages().Get(0))}
	require.NoError(t, prototext.Unmarshal([]byte(`type: "billing.paid.v1" amount: 250`), paid))

	return paid
}

func ofDomain(domain string) func(*eventlog.Entry) bool {
	return func(entry *eventlog.Entry) bool { return entry.Domain() == domain }
}

// writeBothDomains logs an event of automation, one of billing, and another of automation.
func writeBothDomains(t *testing.T, c cluster, paid billingEvent) {
	t.Helper()

	require.NoError(t, c.db.Tx(t.Context(), func(tx *postgres.Tx) error {
		return eventlog.Append(c.writer, tx, noon, []eventlog.Event{event("first"), paid, event("last")})
	}))
}

func TestDomainsShareOneOrderAndEachReadsItsOwn(t *testing.T) {
	c, paid := newCluster(t), newBillingEvent(t)

	for _, log := range c.replicas() {
		log.Register("billing", paid)
	}

	writeBothDomains(t, c, paid)

	for _, log := range c.replicas() {
		require.EqualValues(t, 3, read(t, log, 0, ofDomain("automation"), 2)[1].GetCursor())

		require.ErrorIs(t, log.Follow(t.Context(), 0, ofDomain("billing"),
			func(entries []*eventlog.Entry, cursor int64) error {
				got, err := eventlog.Decode[billingEvent](log, entries)
				require.NoError(t, err)
				require.Len(t, got, 1)
				require.Equal(t, []int64{2, 250, 3}, []int64{got[0].GetCursor(), got[0].get("amount").Int(), cursor})

				return errEnough
			}), errEnough)
	}
}

func TestAReplicaPassesOverADomainThatItDoesNotKnow(t *testing.T) {
	c, paid := newCluster(t), newBillingEvent(t)

	c.writer.Register("billing", paid)
	writeBothDomains(t, c, paid)

	got := read(t, c.other, 0, ofDomain("automation"), 2)
	require.Equal(t, []int64{1, 3}, []int64{got[0].GetCursor(), got[1].GetCursor()})
}

func TestAnEventThatNobodyCouldReadBackIsRefused(t *testing.T) {
	c := newCluster(t)

	require.ErrorContains(t, c.db.Tx(t.Context(), func(tx *postgres.Tx) error {
		return eventlog.Append(c.writer, tx, noon, []billingEvent{newBillingEvent(t)})
	}), `no domain has registered Event for events of type "billing.paid.v1"`)
}

func TestReadersShareADecodedEvent(t *testing.T) {
	c := newCluster(t)

	require.NoError(t, c.write(t.Context(), noon, event("d")))

	entries, _, err := c.other.Read(t.Context(), 0, all)
	require.NoError(t, err)

	first, err := eventlog.Decode[*automationv1.Event](c.other, entries)
	require.NoError(t, err)

	second, err := eventlog.Decode[*automationv1.Event](c.other, entries)
	require.NoError(t, err)
	require.Same(t, first[0], second[0])
}

func TestADamagedEventIsNotPassedOver(t *testing.T) {
	c := newCluster(t)

	require.NoError(t, c.write(t.Context(), noon, event("d")))
	require.NoError(t, c.db.Tx(t.Context(), func(tx *postgres.Tx) error {
		_, err := tx.Exec(t.Context(), `UPDATE events SET body = '\x02ffff'`)

		return err
	}))

	require.EqualError(t, c.other.Follow(t.Context(), 0, all, nil), "read the events up to 1: an event is damaged")
}
