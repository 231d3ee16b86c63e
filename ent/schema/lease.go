package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema"
	"entgo.io/ent/schema/field"
)

// Lease is the one row that says which replica leads.
type Lease struct{ ent.Schema }

// Fields of the lease.
func (Lease) Fields() []ent.Field {
	return []ent.Field{
		field.Int64("term").Unique().Comment("Unique, so that changing it waits for every FOR KEY SHARE lock."),
		field.Text("holder"),
		field.Time("acquired_at"),
		field.Time("expires_at"),
	}
}

// Annotations of the lease.
func (Lease) Annotations() []schema.Annotation {
	return []schema.Annotation{entsql.Table("leader_lease"), entsql.Checks(map[string]string{
		"leader_lease_one_row": "id = 1",
	})}
}
