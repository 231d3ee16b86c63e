package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema"
	"entgo.io/ent/schema/field"
)

// Event is an entry of the event log. Its id is its position, taken from the EventLog row.
type Event struct{ ent.Schema }

// Fields of an event.
func (Event) Fields() []ent.Field {
	return []ent.Field{
		field.Int64("id").StorageKey("position").Annotations(entsql.Annotation{Incremental: new(false)}),
		field.String("type").SchemaType(varchar(64)).Immutable(),
		field.String("key").SchemaType(varchar(64)).Immutable().Comment("What readers filter by: the device."),
		field.Bytes("body").Immutable().Comment("A protobuf message."),
		field.Time("created_at").Immutable(),
	}
}

// EventLog is the one row that says which positions the log holds.
type EventLog struct{ ent.Schema }

// Fields of the event log.
func (EventLog) Fields() []ent.Field {
	return []ent.Field{
		field.Int64("head").Comment("The last position written."),
		field.Int64("purged").Comment("The last position deleted."),
	}
}

// Annotations of the event log.
func (EventLog) Annotations() []schema.Annotation {
	return []schema.Annotation{entsql.Table("event_log"), entsql.Checks(map[string]string{
		"event_log_one_row": "id = 1",
		"event_log_order":   "purged <= head",
	})}
}
