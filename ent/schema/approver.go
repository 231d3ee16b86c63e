package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema"
	"entgo.io/ent/schema/edge"
	"entgo.io/ent/schema/field"
)

// looksNormalised keeps a second spelling of an address from slipping past its unique index.
const looksNormalised = `email ~ '^[!-?[-~]+@[a-z0-9.-]+$'`

// Approver is somebody who gets the approval mail.
type Approver struct{ ent.Schema }

// Fields of an approver.
func (Approver) Fields() []ent.Field {
	return []ent.Field{
		field.Text("email").Unique().Immutable(),
		field.Time("created_at").Immutable(),
	}
}

// Edges of an approver.
func (Approver) Edges() []ent.Edge {
	return []ent.Edge{edge.To("notices", Notice.Type).Annotations(entsql.OnDelete(entsql.Cascade))}
}

// Annotations of an approver.
func (Approver) Annotations() []schema.Annotation {
	return []schema.Annotation{entsql.Table("notification_approvers"), entsql.Checks(map[string]string{
		"notification_approvers_normalised": looksNormalised,
	})}
}
