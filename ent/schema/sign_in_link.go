package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema"
	"entgo.io/ent/schema/field"
)

// SignInLink is a link that has not been used yet.
type SignInLink struct{ ent.Schema }

// Fields of a link.
func (SignInLink) Fields() []ent.Field {
	return []ent.Field{
		field.Bytes("secret_hash").Unique().Sensitive().Immutable(),
		field.Int64("key_id").Optional().Nillable().Immutable(),
		field.Int64("approver_id").Optional().Nillable().Immutable(),
		field.Text("return_to").Immutable(),
		field.Time("expires_at").Immutable(),
	}
}

// Edges of a link.
func (SignInLink) Edges() []ent.Edge {
	return keyAndApprover()
}

// Annotations of a link.
func (SignInLink) Annotations() []schema.Annotation {
	return []schema.Annotation{entsql.Checks(map[string]string{
		"sign_in_links_one_holder": "num_nonnulls(key_id, approver_id) = 1",
	})}
}
