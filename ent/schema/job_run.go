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
	origins      = []string{"scheduled", "manual"}
	triggerTypes = []string{"scheduled", "manual", "retry"}
	runStatuses  = []string{"queued", "sent", "acked", "failed"}
)

// keyIsJobAndInstant lets one unique index both guard the key and list a job's runs.
const keyIsJobAndInstant = `idempotency_key = job_id::text || ':' || ` +
	`replace(to_char(scheduled_at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"'), '.000000', '')`

// JobRun is one occurrence or manual trigger of a job. It copies what it needs of the job, so that a later change
// to the job cannot alter a command between two attempts.
type JobRun struct{ ent.Schema }

// Fields of a run.
func (JobRun) Fields() []ent.Field {
	return []ent.Field{
		field.Int64("job_id").Immutable(),
		field.String("device_id").SchemaType(varchar(21)).Immutable(),
		field.Int16("shard").Immutable(),
		field.Time("scheduled_at").Immutable(),
		field.String("idempotency_key").SchemaType(varchar(128)).Immutable(),
		field.String("trace_id").SchemaType(varchar(32)).Immutable(),
		field.Enum("origin").Values(origins...).SchemaType(varchar(16)).Immutable(),
		field.Int64("preparation_id").Optional().Immutable().Comment("Set if it was stored ahead of its time. It is hidden while that row exists."),

		field.String("command_type").SchemaType(varchar(32)).Immutable(),
		field.JSON("command_payload", json.RawMessage{}).Immutable(),
		field.JSON("adjustment", &column.Adjustment{}).Optional().Immutable(),
		field.Int32("priority").Immutable(),
		field.JSON("retry", column.Retry{}).Immutable(),
		field.Int64("ack_timeout").GoType(time.Duration(0)).StorageKey("ack_timeout_ns").Immutable(),

		field.Bool("safe").Default(false).Comment("Follows its command type for as long as the run is open."),
		field.Time("send_by").Optional().Nillable().Comment("When it expires, as things stand."),
		field.Time("deadline").Optional().Nillable().Comment("The part of send_by that the job sets itself, and that no wait puts off."),
		field.JSON("limit_wait", &column.LimitWait{}).Optional().Comment("Set once it has waited for a place."),
		field.Int64("hold_id").Optional().Comment("On a safe run, the hold that sends it; on another, the hold that stopped it."),
		field.Enum("trigger_type").Values(triggerTypes...).SchemaType(varchar(16)),
		field.Enum("status").Values(runStatuses...).SchemaType(varchar(16)),
		field.Int32("attempt").Default(0),
		field.JSON("attempts", []column.Attempt{}).Optional().Comment("The latest attempts that have ended."),
		field.Time("sent_at").Optional().Nillable(),
		field.Time("next_attempt_at").Optional().Nillable(),
		field.Time("wake_at").Optional().Nillable().Comment("When the leader must next look at this run's device."),
		field.String("error_code").SchemaType(varchar(64)).Optional().
			Comment("On a sent run, how it is to end instead of being retried."),
		field.Text("error_message").Optional(),
		field.Bool("outcome_unknown").Default(false),
		field.Int64("missed_count").Default(0),
		field.Time("created_at").Immutable(),
		field.Time("updated_at"),
	}
}

// Edges of a run.
func (JobRun) Edges() []ent.Edge {
	return []ent.Edge{edge.From("job", Job.Type).Ref("runs").Field("job_id").Unique().Required().Immutable()}
}

// Indexes of a run. Each partial index has a predicate of its own, so that the planner cannot take one for another.
// The first holds for every row, but only a statement that names a job implies it.
func (JobRun) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("job_id", "scheduled_at").Unique().StorageKey("automation_job_runs_one_per_key").
			Annotations(entsql.IndexWhere("(job_id IS NOT NULL)")),
		index.Fields("device_id").Unique().StorageKey("automation_job_runs_device_lock").
			Annotations(entsql.IndexWhere("((status)::text = 'sent'::text)")),
		// In the order of rank: "manual" sorts before "scheduled".
		index.Fields("device_id", "origin", "priority", "safe", "scheduled_at", "job_id").StorageKey("automation_job_runs_queue").
			Annotations(entsql.IndexWhere("((status)::text = 'queued'::text)"), entsql.DescColumns("safe")),
		index.Fields("hold_id", "device_id").StorageKey("automation_job_runs_unconfirmed").
			Annotations(entsql.IndexWhere("((hold_id IS NOT NULL) AND safe AND ((status)::text <> 'acked'::text))")),
		index.Fields("shard", "wake_at").StorageKey("automation_job_runs_wake").
			Annotations(entsql.IndexWhere("(wake_at IS NOT NULL)")),
		index.Fields("id").StorageKey("automation_job_runs_faults").Annotations(entsql.IndexWhere(
			"(((status)::text = 'failed'::text) AND ((error_code)::text <> ALL ('{CANCELLED,ON_HOLD,SUPERSEDED,RETIRED,OUTSIDE_WINDOW}'::text[])))")),
	}
}

// Annotations of a run.
func (JobRun) Annotations() []schema.Annotation {
	return []schema.Annotation{entsql.Table("automation_job_runs"), entsql.Checks(map[string]string{
		"automation_job_runs_key":             keyIsJobAndInstant,
		"automation_job_runs_origin":          oneOf("origin", origins),
		"automation_job_runs_trigger_type":    oneOf("trigger_type", triggerTypes),
		"automation_job_runs_status":          oneOf("status", runStatuses),
		"automation_job_runs_lock_times_out":  "status <> 'sent' OR sent_at IS NOT NULL AND wake_at IS NOT NULL",
		"automation_job_runs_ended_ones_rest": "status IN ('queued', 'sent') OR wake_at IS NULL OR outcome_unknown",
	})}
}
