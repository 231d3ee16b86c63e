package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
)

// UsageRecord is what one run has used. It has the run's id, and is kept long after the run.
type UsageRecord struct{ ent.Schema }

// Fields of a usage record.
func (UsageRecord) Fields() []ent.Field {
	return []ent.Field{
		field.Time("started_at"),
		field.Time("ends_at").Comment("By its duration or its stop. It is started_at if nothing was on."),
		field.Time("stopped_at").Optional().Nillable(),
		field.Time("confirmed_until").Optional().Nillable().Comment("The stop that the start may have overtaken. The rest is unconfirmed."),
		field.Bool("confirmed"),
		field.Bool("counted").Comment("Whether it adds to the count of runs, as a stop and a refused start do not."),
		field.String("device_id").SchemaType(varchar(21)).Immutable(),
		field.String("command_type").SchemaType(varchar(32)).Comment("For a stop, that of the start."),
		field.Text("target").Comment("What it switched on, such as a valve's number."),
		field.JSON("outputs", map[string]float64{}).Optional(),
	}
}

// Indexes of a usage record.
func (UsageRecord) Indexes() []ent.Index {
	return []ent.Index{index.Fields("device_id", "ends_at", "started_at").StorageKey("automation_usage_device")}
}

// Annotations of a usage record.
func (UsageRecord) Annotations() []schema.Annotation {
	return []schema.Annotation{entsql.Table("automation_usage")}
}
