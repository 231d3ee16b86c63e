package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema"
	"entgo.io/ent/schema/field"
)

// CommandType is a payload schema that an admin added. None is ever deleted.
type CommandType struct{ ent.Schema }

// Fields of a command type.
func (CommandType) Fields() []ent.Field {
	return []ent.Field{
		field.String("name").SchemaType(varchar(32)).Unique().Immutable(),
		field.Text("source"),
		field.Int64("version").Default(1).Comment("Rises with each change; the sum tells a replica to compile again."),
		field.Time("updated_at"),
	}
}

// Annotations of a command type.
func (CommandType) Annotations() []schema.Annotation {
	return []schema.Annotation{entsql.Table("automation_command_types")}
}
