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

	"github.com/dakik-dev/dakik/internal/column"
)

var (
	scheduleTypes = []string{"cron", "interval", "once", "sun", "rrule"}
	backlogs      = []string{"keep_latest", "keep_all"}
)

// Job is a command to send to one device on a schedule.
type Job struct{ ent.Schema }

// Fields of a job.
func (Job) Fields() []ent.Field {
	return []ent.Field{
		field.String("device_id").SchemaType(varchar(21)).Immutable(),
		field.Int16("shard").Immutable().Comment("A hash of the device. It names the lock and the loop that serve it."),
		field.String("name").SchemaType(varchar(100)),
		field.Enum("schedule_type").Values(scheduleTypes...).SchemaType(varchar(16)),
		field.String("schedule_expr").SchemaType(varchar(256)),
		field.String("timezone").SchemaType(varchar(64)).Default("UTC"),
		field.Bool("timezone_from_device").Default(false).Comment("The zone is a copy of the device's, and changes with it."),
		field.String("start_timezone").SchemaType(varchar(64)).Default("").Comment("The zone in which a rule got its start, if it is now in another."),
		field.Float("latitude").Optional().Nillable(),
		field.Float("longitude").Optional().Nillable(),
		field.Bool("location_from_device").Default(false).Comment("The location is a copy of the device's, and changes with it."),
		field.String("daily_window").SchemaType(varchar(17)).Default("").Comment("As in 22:00-06:00, or empty."),
		field.String("command_type").SchemaType(varchar(32)),
		field.JSON("command_payload", json.RawMessage{}),
		field.Bool("enabled").Default(true),
		field.Int32("priority").Default(100),
		field.JSON("labels", map[string]string{}),
		field.JSON("retry", column.Retry{}),
		field.Int64("ack_timeout").GoType(time.Duration(0)).StorageKey("ack_timeout_ns"),
		field.Int64("max_lateness").GoType(time.Duration(0)).StorageKey("max_lateness_ns").Optional().Nillable(),
		field.Enum("backlog").Values(backlogs...).SchemaType(varchar(16)).Default("keep_latest"),
		field.Bool("one_off").Default(false).Immutable(),
		field.Int64("version").Default(1).Comment("Counts callers' changes; it is the etag."),
		field.Time("valid_from").Optional().Nillable(),
		field.Time("valid_to").Optional().Nillable(),
		field.Time("last_run_at").Optional().Nillable(),
		field.Time("next_run_at").Optional().Nillable(),
		field.Time("unreadable_since").Optional().Nillable().
			Comment("The occurrence at which the schedule could not be read. While it is set, next_run_at is the next try."),
		field.Time("created_at").Immutable(),
		field.Time("updated_at"),
		field.Time("deleted_at").Optional().Nillable().Comment("A deleted job keeps its row for as long as it has runs."),
	}
}

// Edges of a job.
func (Job) Edges() []ent.Edge {
	return []ent.Edge{edge.To("runs", JobRun.Type)}
}

// Indexes of a job. Only a statement that names a shard implies the first predicate, so the planner cannot walk that
// index to find a device's jobs. Its id makes each batch of a burst a run of neighbouring rows in every index by job.
func (Job) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("shard", "next_run_at", "id").StorageKey("automation_jobs_due").
			Annotations(entsql.IndexWhere("((shard IS NOT NULL) AND (next_run_at IS NOT NULL))")),
		index.Fields("device_id", "next_run_at").StorageKey("automation_jobs_device"),
	}
}

// Annotations of a job.
func (Job) Annotations() []schema.Annotation {
	return []schema.Annotation{entsql.Table("automation_jobs"), entsql.Checks(map[string]string{
		"automation_jobs_schedule_type":       oneOf("schedule_type", scheduleTypes),
		"automation_jobs_backlog":             oneOf("backlog", backlogs),
		"automation_jobs_payload":             "jsonb_typeof(command_payload) = 'object'",
		"automation_jobs_window":              "valid_from <= valid_to",
		"automation_jobs_only_live_ones_fire": "next_run_at IS NULL OR enabled AND deleted_at IS NULL",
	})}
}
