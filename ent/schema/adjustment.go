package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema"
	"entgo.io/ent/schema/field"
)

// Adjustment scales the durations of some devices' jobs for a period.
type Adjustment struct{ ent.Schema }

// Fields of an adjustment.
func (Adjustment) Fields() []ent.Field {
	return []ent.Field{
		field.String("name").SchemaType(varchar(100)).Immutable(),
		field.Strings("device_ids").Optional().Immutable(),
		field.JSON("labels", map[string]string{}).Optional().Immutable(),
		field.Int32("percent").Immutable(),
		field.Time("starts_at").Immutable(),
		field.Time("until").Optional().Nillable().Immutable(),
		field.Time("created_at").Immutable(),
	}
}

// Annotations of an adjustment.
func (Adjustment) Annotations() []schema.Annotation {
	return []schema.Annotation{entsql.Table("automation_adjustments")}
}
