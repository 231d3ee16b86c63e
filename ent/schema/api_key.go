package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/field"
)

// APIKey is a caller's key.
type APIKey struct{ ent.Schema }

// Fields of a key.
func (APIKey) Fields() []ent.Field {
	return []ent.Field{
		field.String("name").SchemaType(varchar(100)).Immutable(),
		field.Bytes("secret_hash").Unique().Sensitive().Immutable(),
		field.Strings("roles").Immutable(),
		field.JSON("device_labels", map[string]string{}).Optional().Immutable(),
		field.Time("created_at").Immutable(),
		field.Time("revoked_at").Optional().Nillable(),
	}
}
