package schema

import (
	"encoding/json"
	"time"

	"entgo.io/ent"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema"
	"entgo.io/ent/schema/edge"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
)

// Hold is a rain day or an emergency stop. With neither devices nor labels it covers everything.
type Hold struct{ ent.Schema }

// Fields of a hold.
func (Hold) Fields() []ent.Field {
	return []ent.Field{
		field.Strings("device_ids").Optional().Immutable(),
		field.JSON("labels", map[string]string{}).Optional().Immutable(),
		field.Text("reason").Immutable(),
		field.String("command_type").SchemaType(varchar(32)).Immutable(),
		field.JSON("command_payload", json.RawMessage{}).Optional().Immutable(),
		field.Bool("stop").Default(false).Immutable(),
		field.Int64("ack_timeout").GoType(time.Duration(0)).StorageKey("ack_timeout_ns").Immutable(),
		field.Bool("allow_empty").Default(false).Immutable(),
		field.Text("actor_id").Default("").Immutable(),
		field.Text("actor").Default("").Immutable(),
		field.JSON("scope", map[string]string{}).Optional().Immutable().Comment("The device labels that its creator was limited to."),
		field.Int32("commanded_count").Default(0).Comment("The devices that its command or its stop has reached."),
		field.Time("starts_at").Optional().Nillable().Immutable(),
		field.Bool("awaits_start").Default(false).Comment("It has a starts_at, and has yet to reach its devices."),
		field.Text("event_uid").Default("").Immutable().Comment("Names the calendar's event from which it was imported."),
		field.Time("until").Optional().Nillable().Immutable(),
		field.Time("released_at").Optional().Nillable(),
		field.Time("created_at").Immutable(),
	}
}

// Edges of a hold.
func (Hold) Edges() []ent.Edge {
	return []ent.Edge{edge.To("selectors", HoldSelector.Type).Annotations(entsql.OnDelete(entsql.Cascade))}
}

// Indexes of a hold.
func (Hold) Indexes() []ent.Index {
	return []ent.Index{index.Fields("starts_at").StorageKey("automation_holds_start").Annotations(entsql.IndexWhere("awaits_start"))}
}

// Annotations of a hold.
func (Hold) Annotations() []schema.Annotation {
	return []schema.Annotation{entsql.Table("automation_holds")}
}

// HoldSelector is an entry of the index by which a device's holds are found, so that the others cost it nothing.
type HoldSelector struct{ ent.Schema }

// Fields of a selector.
func (HoldSelector) Fields() []ent.Field {
	return []ent.Field{
		field.Int64("hold_id").Immutable(),
		field.Text("selector").Immutable().Comment("A device that the hold names, a label that it asks for, or all."),
		field.Int16("needed").Immutable().Comment("How many of the hold's selectors a run must match."),
	}
}

// Edges of a selector.
func (HoldSelector) Edges() []ent.Edge {
	return []ent.Edge{edge.From("hold", Hold.Type).Ref("selectors").Field("hold_id").Unique().Required().Immutable()}
}

// Indexes of a selector.
func (HoldSelector) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("selector", "hold_id", "needed").StorageKey("automation_hold_selectors_selector"),
		index.Fields("hold_id").StorageKey("automation_hold_selectors_hold").Annotations(entsql.IndexWhere("(hold_id IS NOT NULL)")),
	}
}

// Annotations of a selector.
func (HoldSelector) Annotations() []schema.Annotation {
	return []schema.Annotation{entsql.Table("automation_hold_selectors")}
}

// HoldBatch is some devices of one shard that a hold has yet to reach. While a shard has one, it sends nothing unsafe.
type HoldBatch struct{ ent.Schema }

// Fields of a batch.
func (HoldBatch) Fields() []ent.Field {
	return []ent.Field{
		field.Int64("hold_id").Immutable(),
		field.Int16("shard").Immutable(),
		field.Strings("device_ids"),
	}
}

// Annotations of a batch.
func (HoldBatch) Annotations() []schema.Annotation {
	return []schema.Annotation{entsql.Table("automation_hold_batches")}
}

// PendingStop is the devices of an emergency stop whose executions have yet to be cancelled.
type PendingStop struct{ ent.Schema }

// Fields of a pending stop.
func (PendingStop) Fields() []ent.Field {
	return []ent.Field{
		field.Int64("hold_id").Immutable(),
		field.Strings("device_ids").Immutable(),
	}
}

// Annotations of a pending stop.
func (PendingStop) Annotations() []schema.Annotation {
	return []schema.Annotation{entsql.Table("automation_pending_stops")}
}
