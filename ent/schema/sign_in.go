package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema/edge"
	"entgo.io/ent/schema/field"
)

// SignIn is what a browser's cookie stands for. It has a key, an approver, or, after OIDC, neither.
type SignIn struct{ ent.Schema }

// Fields of a sign-in.
func (SignIn) Fields() []ent.Field {
	return []ent.Field{
		field.Bytes("secret_hash").Unique().Sensitive().Immutable(),
		field.Int64("key_id").Optional().Nillable().Immutable(),
		field.Int64("approver_id").Optional().Nillable().Immutable(),
		field.Text("actor_id").Immutable(),
		field.Text("actor").Immutable(),
		field.Strings("roles").Immutable(),
		field.JSON("device_labels", map[string]string{}).Optional().Immutable(),
		field.Time("expires_at").Immutable(),
	}
}

// Edges of a sign-in.
func (SignIn) Edges() []ent.Edge {
	return keyAndApprover()
}

// keyAndApprover are the edges of a row that must not outlive whom it lets in.
func keyAndApprover() []ent.Edge {
	cascade := entsql.OnDelete(entsql.Cascade)

	return []ent.Edge{
		edge.To("key", APIKey.Type).Field("key_id").Unique().Immutable().Annotations(cascade),
		edge.To("approver", Approver.Type).Field("approver_id").Unique().Immutable().Annotations(cascade),
	}
}
