package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
)

// Tally counts what all replicas measured in one period: an hour or, for the last hour, a minute.
type Tally struct{ ent.Schema }

// Fields of a tally.
func (Tally) Fields() []ent.Field {
	return []ent.Field{
		field.Int16("minutes").Immutable().Comment("The length of the period."),
		field.Time("start").Immutable(),
		field.String("measure").SchemaType(varchar(16)).Immutable(),
		field.Int16("bucket").Immutable().Comment("The histogram bucket of a duration; 0 for a plain count."),
		field.Int64("count"),
	}
}

// Indexes of a tally.
func (Tally) Indexes() []ent.Index {
	return []ent.Index{index.Fields("minutes", "start", "measure", "bucket").Unique().StorageKey("automation_tallies_key")}
}

// Annotations of a tally.
func (Tally) Annotations() []schema.Annotation {
	return []schema.Annotation{entsql.Table("automation_tallies")}
}
