package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
)

// Tally counts what all replicas measured in one hour.
type Tally struct{ ent.Schema }

// Fields of a tally.
func (Tally) Fields() []ent.Field {
	return []ent.Field{
		field.Time("hour").Immutable(),
		field.String("measure").SchemaType(varchar(16)).Immutable(),
		field.Int16("bucket").Immutable().Comment("The histogram bucket of a duration; 0 for a plain count."),
		field.Int64("count"),
	}
}

// Indexes of a tally.
func (Tally) Indexes() []ent.Index {
	return []ent.Index{index.Fields("hour", "measure", "bucket").Unique().StorageKey("automation_tallies_key")}
}

// Annotations of a tally.
func (Tally) Annotations() []schema.Annotation {
	return []schema.Annotation{entsql.Table("automation_tallies")}
}
