package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema"
	"entgo.io/ent/schema/edge"
	"entgo.io/ent/schema/field"

	"github.com/dakik-dev/dakik/internal/column"
)

// Notice is an announcement or an alert that is queued for one approver.
type Notice struct{ ent.Schema }

// Fields of a notice.
func (Notice) Fields() []ent.Field {
	return []ent.Field{
		field.Int64("approver_id").Immutable(),
		field.JSON("news", column.News{}).Immutable(),
		field.Enum("status").Values(mailStatuses...).SchemaType(varchar(16)).
			Comment("One that stays at sending was cut off by a crash, and may have gone."),
		field.Time("created_at").Immutable(),
	}
}

// Edges of a notice.
func (Notice) Edges() []ent.Edge {
	return []ent.Edge{edge.From("approver", Approver.Type).Ref("notices").Field("approver_id").Unique().Required().Immutable()}
}

// Annotations of a notice.
func (Notice) Annotations() []schema.Annotation {
	return []schema.Annotation{entsql.Table("notification_notices"), entsql.Checks(map[string]string{
		"notification_notices_status": oneOf("status", mailStatuses),
	})}
}
