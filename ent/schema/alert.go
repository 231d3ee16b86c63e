package schema

import (
	"encoding/json"

	"entgo.io/ent"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
)

// Alert gathers the items that have one cause and the same arguments. Its counts and examples repeat its items, so that a list reads none of those.
type Alert struct{ ent.Schema }

// Fields of an alert.
func (Alert) Fields() []ent.Field {
	return []ent.Field{
		field.String("cause").SchemaType(varchar(32)).Immutable(),
		field.JSON("arguments", map[string]string{}).Immutable().Comment("They tell apart the open alerts of one cause."),
		field.Int64("revision").Default(0),
		field.Int32("open_count").Default(0),
		field.Int32("total_count").Default(0),
		field.JSON("example_ids", []int64{}).Optional(),
		field.Time("opened_at").Immutable(),
		field.Time("resolved_at").Optional().Nillable(),
		field.Text("acknowledged_by").Default(""),
	}
}

// Indexes of an alert.
func (Alert) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("cause", "arguments").Unique().StorageKey("alerts_one_open").Annotations(entsql.IndexWhere("(resolved_at IS NULL)")),
	}
}

// Annotations of an alert.
func (Alert) Annotations() []schema.Annotation {
	return []schema.Annotation{entsql.Table("alerts")}
}

// AlertItem is one device, run or other thing in an alert. It has no foreign key to that, which would slow a storm.
type AlertItem struct{ ent.Schema }

// Fields of an item.
func (AlertItem) Fields() []ent.Field {
	return []ent.Field{
		field.Int64("alert_id").Immutable(),
		field.Text("key").Immutable().Comment("What it is, among the items of its cause."),
		field.Text("name").Immutable().Comment("Empty for a device."),
		field.String("device_id").SchemaType(varchar(21)).Immutable(),
		field.Int64("record_id").Comment("Its run, execution or subscription, or zero."),
		field.String("error_code").SchemaType(varchar(64)),
		field.Text("detail"),
		field.Time("opened_at").Immutable(),
		field.Int64("opened_revision").Immutable(),
		field.Time("resolved_at").Optional().Nillable(),
		field.Int64("resolved_revision").Optional().Nillable(),
		field.Text("acknowledged_by").Default(""),
	}
}

// Indexes of an item.
func (AlertItem) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("alert_id", "id").StorageKey("alert_items_alert").Annotations(entsql.IndexWhere("(alert_id IS NOT NULL)")),
		index.Fields("alert_id", "key").Unique().StorageKey("alert_items_one_open").Annotations(entsql.IndexWhere("(resolved_at IS NULL)")),
	}
}

// Annotations of an item.
func (AlertItem) Annotations() []schema.Annotation {
	return []schema.Annotation{entsql.Table("alert_items"), entsql.Checks(map[string]string{
		"alert_items_resolved": "(resolved_at IS NULL) = (resolved_revision IS NULL)",
	})}
}

// AlertReport is the items of one cause that one transaction has reported, until the leader adds them to alerts.
type AlertReport struct{ ent.Schema }

// Fields of a report.
func (AlertReport) Fields() []ent.Field {
	return []ent.Field{
		field.String("cause").SchemaType(varchar(32)).Immutable(),
		field.Int32("count").Immutable(),
		field.JSON("items", json.RawMessage{}).SchemaType(plainJSON).Immutable().Comment("A list of cause.Item."),
	}
}

// Annotations of a report.
func (AlertReport) Annotations() []schema.Annotation {
	return []schema.Annotation{entsql.Table("alert_reports")}
}
