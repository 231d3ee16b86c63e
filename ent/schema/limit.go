package schema

import (
	"time"

	"entgo.io/ent"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
)

// StartLimit caps the activities of groups of devices, and spaces their starts.
type StartLimit struct{ ent.Schema }

// Fields of a limit.
func (StartLimit) Fields() []ent.Field {
	return []ent.Field{
		field.String("name").SchemaType(varchar(100)).Unique(),
		field.JSON("labels", map[string]string{}),
		field.String("group_by").SchemaType(varchar(64)),
		field.Bool("per_device"),
		field.String("command_type").SchemaType(varchar(32)),
		field.Int32("max_active"),
		field.Int64("min_start_gap").GoType(time.Duration(0)).StorageKey("min_start_gap_ns"),
		field.Int64("version").Default(1).Comment("Counts callers' changes; it is the etag."),
		field.Time("created_at").Immutable(),
		field.Time("updated_at"),
	}
}

// Annotations of a limit.
func (StartLimit) Annotations() []schema.Annotation {
	return []schema.Annotation{entsql.Table("automation_limits")}
}

// LimitStart is the latest start in a group of a limit. A trigger refuses one that breaks the limit.
type LimitStart struct{ ent.Schema }

// Fields of a start.
func (LimitStart) Fields() []ent.Field {
	return []ent.Field{
		field.Int64("limit_id").Immutable(),
		field.Text("group_key").Immutable(),
		field.Int64("run_id"),
		field.Time("sent_at"),
	}
}

// Indexes of a start.
func (LimitStart) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("limit_id", "group_key").Unique().StorageKey("automation_limit_starts_group"),
	}
}

// Annotations of a start.
func (LimitStart) Annotations() []schema.Annotation {
	return []schema.Annotation{entsql.Table("automation_limit_starts")}
}

// LimitPlace is an entry of the index by which a group's activities are found. It repeats the device's state.
type LimitPlace struct{ ent.Schema }

// Fields of a place.
func (LimitPlace) Fields() []ent.Field {
	return []ent.Field{
		field.Int64("limit_id").Immutable(),
		field.Text("group_key").Immutable(),
		field.String("device_id").SchemaType(varchar(21)).Immutable(),
		field.String("command_type").SchemaType(varchar(32)).Immutable(),
		field.Int64("run_id").Immutable(),
		field.Time("started_at").Immutable(),
		field.Time("ends_at").Immutable(),
	}
}

// Indexes of a place.
func (LimitPlace) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("limit_id", "group_key", "ends_at").StorageKey("automation_limit_places_group"),
		index.Fields("device_id").StorageKey("automation_limit_places_device"),
	}
}

// Annotations of a place.
func (LimitPlace) Annotations() []schema.Annotation {
	return []schema.Annotation{entsql.Table("automation_limit_places")}
}

// LimitWaiter is an entry of the index by which a group's waiting runs are found, in their order. It repeats the run's limit_wait.
type LimitWaiter struct{ ent.Schema }

// Fields of a waiter.
func (LimitWaiter) Fields() []ent.Field {
	return []ent.Field{
		field.Int64("limit_id").Immutable(),
		field.Text("group_key").Immutable(),
		field.Int64("run_id").Immutable(),
		field.String("device_id").SchemaType(varchar(21)).Immutable(),
		field.Bool("has_place").Immutable().Comment("Its device has the place already, so it may go although the group is full."),
		field.String("origin").SchemaType(varchar(16)).Immutable(),
		field.Int32("priority").Immutable(),
		field.Time("turn").Immutable(),
		field.Time("scheduled_at").Immutable(),
		field.Int64("job_id").Immutable(),
	}
}

// Indexes of a waiter.
func (LimitWaiter) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("limit_id", "group_key", "has_place", "origin", "priority", "turn", "scheduled_at", "job_id").StorageKey("automation_limit_waiters_line"),
		index.Fields("run_id").StorageKey("automation_limit_waiters_run"),
	}
}

// Annotations of a waiter.
func (LimitWaiter) Annotations() []schema.Annotation {
	return []schema.Annotation{entsql.Table("automation_limit_waiters")}
}

// LimitWakeup says when the leader must look at a group's waiting runs. A group may have several, so that no shard waits
// for another's row.
type LimitWakeup struct{ ent.Schema }

// Fields of a wake-up.
func (LimitWakeup) Fields() []ent.Field {
	return []ent.Field{
		field.Int64("limit_id").Immutable(),
		field.Text("group_key").Immutable(),
		field.Time("wake_at").Immutable(),
	}
}

// Indexes of a wake-up.
func (LimitWakeup) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("wake_at").StorageKey("automation_limit_wakeups_due"),
		index.Fields("limit_id", "group_key").StorageKey("automation_limit_wakeups_group"),
	}
}

// Annotations of a wake-up.
func (LimitWakeup) Annotations() []schema.Annotation {
	return []schema.Annotation{entsql.Table("automation_limit_wakeups")}
}
