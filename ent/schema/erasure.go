package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema"
	"entgo.io/ent/schema/field"
)

// Erasure is all that is remembered of an erased person.
type Erasure struct{ ent.Schema }

// Fields of an erasure.
func (Erasure) Fields() []ent.Field {
	return []ent.Field{
		field.Bytes("address_hash").Unique().Sensitive().Immutable().Comment("A keyed hash of the normalised address."),
		field.Time("created_at").Immutable(),
	}
}

// Annotations of an erasure.
func (Erasure) Annotations() []schema.Annotation {
	return []schema.Annotation{entsql.Table("notification_erasures")}
}
