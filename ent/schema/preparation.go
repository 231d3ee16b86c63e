package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema"
	"entgo.io/ent/schema/field"
)

// Preparation is a batch of runs that the leader has stored ahead of their instant. They are hidden for as long as it exists.
type Preparation struct{ ent.Schema }

// Fields of a preparation.
func (Preparation) Fields() []ent.Field {
	return []ent.Field{
		field.Int16("shard").Immutable(),
		field.Int64("first_run_id").Default(0).Comment("With last_run_id, it finds the runs without an index of their own."),
		field.Int64("last_run_id").Default(0),
		field.Bool("incomplete").Default(false).Comment("Some of its runs have been taken back."),
	}
}

// Annotations of a preparation.
func (Preparation) Annotations() []schema.Annotation {
	return []schema.Annotation{entsql.Table("automation_preparations")}
}
