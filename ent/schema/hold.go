package schema

import (
	"encoding/json"

	"entgo.io/ent"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema"
	"entgo.io/ent/schema/field"
)

// Hold is a rain day or an emergency stop. With neither devices nor labels it covers everything.
type Hold struct{ ent.Schema }

// Fields of a hold.
func (Hold) Fields() []ent.Field {
	return []ent.Field{
		field.Strings("device_ids").Optional().Immutable(),
		field.JSON("labels", map[string]string{}).Optional().Immutable(),
		field.Text("reason").Immutable(),
		field.String("command_type").SchemaType(varchar(32)).Immutable(),
		field.JSON("command_payload", json.RawMessage{}).Optional().Immutable(),
		field.Time("until").Optional().Nillable().Immutable(),
		field.Time("released_at").Optional().Nillable(),
		field.Time("created_at").Immutable(),
	}
}

// Annotations of a hold.
func (Hold) Annotations() []schema.Annotation {
	return []schema.Annotation{entsql.Table("automation_holds")}
}
