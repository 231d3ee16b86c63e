package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
)

// Event is a pack of consecutive entries of the event log. Its id is the position of the last, taken from the
// EventLog row, or negative until it is published. The migration stores its body uncompressed, since compressing would hold
// that row's lock for longer.
type Event struct{ ent.Schema }

// Fields of an event.
func (Event) Fields() []ent.Field {
	return []ent.Field{
		field.Int64("id").StorageKey("position").Annotations(entsql.Annotation{Incremental: new(false)}),
		field.Bytes("body").Immutable().Comment("Size-delimited messages, without their cursors."),
		field.String("domain").SchemaType(varchar(16)).Default("automation").Immutable().Comment("That of all its events."),
		field.Time("created_at").Immutable(),
	}
}

// Indexes of an event. Only a statement that names a domain implies the predicate.
func (Event) Indexes() []ent.Index {
	return []ent.Index{index.Fields("domain", "id").StorageKey("events_domain").Annotations(entsql.IndexWhere("(domain IS NOT NULL)"))}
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
