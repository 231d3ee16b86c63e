package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema"
	"entgo.io/ent/schema/field"
)

// MailImage is an uploaded image. Its content never changes, so an approved day's greeting can name it by its id.
type MailImage struct{ ent.Schema }

// Fields of an image.
func (MailImage) Fields() []ent.Field {
	return []ent.Field{
		field.Text("name").Optional().Nillable().Unique().Comment("Unset once it is replaced or deleted, while a day still shows it."),
		field.Text("content_type").Immutable(),
		field.Bytes("content").Immutable(),
		field.Int32("width").Immutable(),
		field.Int32("height").Immutable(),
		field.Time("uploaded_at").Immutable(),
	}
}

// Annotations of an image.
func (MailImage) Annotations() []schema.Annotation {
	return []schema.Annotation{entsql.Table("notification_images")}
}
