package schema

import (
	"time"

	"entgo.io/ent"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"

	"github.com/dakik-dev/dakik/internal/column"
)

// Device is what callers have said of a device. Jobs and runs have no foreign key to it, which would slow every burst.
type Device struct{ ent.Schema }

// Fields of a device.
func (Device) Fields() []ent.Field {
	return []ent.Field{
		field.String("id").SchemaType(varchar(21)).Immutable(),
		field.String("name").SchemaType(varchar(100)),
		field.JSON("labels", map[string]string{}),
		field.String("address").SchemaType(varchar(128)),
		field.String("timezone").SchemaType(varchar(64)),
		field.Float("latitude").Optional().Nillable(),
		field.Float("longitude").Optional().Nillable(),
		field.Int64("max_silence").GoType(time.Duration(0)).StorageKey("max_silence_ns").Default(0),
		field.Bool("retired").Default(false),
		field.Int64("version").Default(1).Comment("Counts callers' changes; it is the etag."),
		field.Time("created_at").Immutable(),
		field.Time("updated_at"),
	}
}

// Indexes of a device.
func (Device) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("address").Unique().StorageKey("automation_devices_one_per_address").Annotations(entsql.IndexWhere("(NOT retired)")),
		index.Fields("max_silence").StorageKey("automation_devices_expected").Annotations(entsql.IndexWhere("(max_silence_ns > 0)")),
		index.Fields("labels").StorageKey("automation_devices_labels").Annotations(entsql.IndexType("GIN"), entsql.OpClass("jsonb_path_ops")),
	}
}

// Annotations of a device.
func (Device) Annotations() []schema.Annotation {
	return []schema.Annotation{entsql.Table("automation_devices"), entsql.Checks(map[string]string{
		"automation_devices_location": "(latitude IS NULL) = (longitude IS NULL)",
	})}
}

// DeviceState is what Dakik has learnt of a device. It is a row of its own, with the device's id, so that a result or a
// stop never waits for an import that has written the device.
type DeviceState struct{ ent.Schema }

// Fields of a device's state.
func (DeviceState) Fields() []ent.Field {
	return []ent.Field{
		field.String("id").SchemaType(varchar(21)).Immutable(),
		field.Time("last_seen_at").Optional().Nillable(),
		field.JSON("activities", []column.Activity{}).Optional().Comment("Those of attempts that have ended. Some may be over."),
		field.Time("active_until").Optional().Nillable().Comment("When the last of the activities is over."),
		field.JSON("hold_ids", []int64{}).Optional().Comment("The holds that cover more of it than their labels select. Some may have ended."),
	}
}

// Annotations of a device's state.
func (DeviceState) Annotations() []schema.Annotation {
	return []schema.Annotation{entsql.Table("automation_device_states")}
}
