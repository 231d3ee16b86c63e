package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema"
	"entgo.io/ent/schema/edge"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
)

// Subscription says who is told of which alerts. With no URL, it is by mail.
type Subscription struct{ ent.Schema }

// Fields of a subscription.
func (Subscription) Fields() []ent.Field {
	return []ent.Field{
		field.String("name").SchemaType(varchar(100)),
		field.Strings("kinds").Optional(),
		field.JSON("device_labels", map[string]string{}).Optional(),
		field.String("language").SchemaType(varchar(16)),
		field.Text("url").Sensitive(),
		field.String("format").SchemaType(varchar(16)),
		field.Text("secret").Sensitive().Comment("It signs each message, and so cannot be hashed."),
		field.Int64("version").Default(1).Comment("Counts callers' changes; it is the etag."),
		field.Time("created_at").Immutable(),
		field.Time("updated_at"),
	}
}

// Edges of a subscription.
func (Subscription) Edges() []ent.Edge {
	return []ent.Edge{edge.To("receivers", Receiver.Type).Annotations(entsql.OnDelete(entsql.Cascade))}
}

// Indexes of a subscription.
func (Subscription) Indexes() []ent.Index {
	return []ent.Index{index.Fields("name").Unique().StorageKey("subscriptions_one_per_name")}
}

// Annotations of a subscription.
func (Subscription) Annotations() []schema.Annotation {
	return []schema.Annotation{entsql.Table("subscriptions"), entsql.Checks(map[string]string{
		"subscriptions_webhook_is_signed": "(url = '') = (secret = '')",
	})}
}

// Receiver is a subscription's webhook or one of its addresses, and its place in the event log.
type Receiver struct{ ent.Schema }

// Fields of a receiver.
func (Receiver) Fields() []ent.Field {
	return []ent.Field{
		field.Int64("subscription_id").Immutable(),
		field.Text("address").Immutable().Comment("Empty for a webhook."),
		field.Int64("position").Comment("Every event up to here has been delivered, or was not for it."),
		field.Int64("sending_through").Optional().Nillable().Comment("Where the message that is being tried ends, so that each try is the same."),
		field.Time("delivered_at").Optional().Nillable(),
		field.Time("failing_since").Optional().Nillable(),
		field.Text("error").Default(""),
	}
}

// Edges of a receiver.
func (Receiver) Edges() []ent.Edge {
	return []ent.Edge{edge.From("subscription", Subscription.Type).Ref("receivers").Field("subscription_id").Unique().Required().Immutable()}
}

// Indexes of a receiver.
func (Receiver) Indexes() []ent.Index {
	return []ent.Index{index.Fields("subscription_id", "address").Unique().StorageKey("subscription_receivers_one_per_address")}
}

// Annotations of a receiver.
func (Receiver) Annotations() []schema.Annotation {
	return []schema.Annotation{entsql.Table("subscription_receivers")}
}
