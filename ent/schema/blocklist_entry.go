package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema"
	"entgo.io/ent/schema/field"
)

// BlocklistEntry is an address that gets no greeting.
type BlocklistEntry struct{ ent.Schema }

// Fields of a blocklist entry.
func (BlocklistEntry) Fields() []ent.Field {
	return []ent.Field{
		field.Text("email").Unique().Immutable(),
		field.Text("note"),
		field.Bool("opted_out").Default(false),
		field.Time("created_at").Immutable(),
	}
}

// Annotations of a blocklist entry.
func (BlocklistEntry) Annotations() []schema.Annotation {
	return []schema.Annotation{entsql.Table("notification_blocklist"), entsql.Checks(map[string]string{
		"notification_blocklist_normalised": looksNormalised,
	})}
}
