package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/dialect"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema"
	"entgo.io/ent/schema/field"
)

// FailingDuty is a duty of the daily mail whose last pass failed. A success deletes the row.
type FailingDuty struct{ ent.Schema }

// Fields of a failing duty.
func (FailingDuty) Fields() []ent.Field {
	return []ent.Field{
		field.Text("duty").Unique().Immutable(),
		field.Time("date").SchemaType(map[string]string{dialect.Postgres: "date"}).Optional().Immutable().
			Comment("The newest day whose mails it has held up."),
		field.Int32("failures"),
		field.Text("last_error"),
		field.Time("first_failed_at").Immutable(),
		field.Time("last_failed_at"),
		field.Time("alerted_at").Optional().Nillable(),
	}
}

// Annotations of a failing duty.
func (FailingDuty) Annotations() []schema.Annotation {
	return []schema.Annotation{entsql.Table("notification_failing_duties")}
}
