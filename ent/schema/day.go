package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/dialect"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema"
	"entgo.io/ent/schema/edge"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"

	"github.com/dakik-dev/dakik/internal/column"
)

var (
	dayStatuses   = []string{"pending_approval", "approved", "sent", "cancelled"}
	cancelReasons = []string{"manual", "not_approved", "written_off", "not_running", "preparation_failed", "switched_off", "zone_changed"}
)

// Day is the daily mail's record of one date, which the API calls a run. A trigger in the migrations keeps its
// status moving one way.
type Day struct{ ent.Schema }

// Fields of a day.
func (Day) Fields() []ent.Field {
	return []ent.Field{
		field.Time("date").SchemaType(map[string]string{dialect.Postgres: "date"}).Immutable(),
		field.Enum("status").Values(dayStatuses...).SchemaType(varchar(16)),
		field.Int32("approvers_mailed").Default(0),
		field.Int32("approvers_missed").Default(0),
		field.Bool("dry_run").Default(false).Immutable(),
		field.Bool("unusually_large").Default(false).Immutable(),
		field.Time("created_at").Immutable(),
		field.Time("announced_at").Optional().Nillable().Comment("When the approvers got the mail that is due on the day itself, or heard that it is late."),
		field.Time("reminded_at").Optional().Nillable(),
		field.Bool("rechecked").Default(false).Comment("The staff service has answered a second time."),
		field.Bool("lost_writes").Default(false).Comment("A write-off came after its sending time, so mails may have gone that it has no record of."),

		field.Time("decided_at").Optional().Nillable().Comment("When it was approved or cancelled."),
		field.Text("decided_by").Optional().Nillable().Comment("Unset if Dakik itself decided."),
		field.Enum("cancel_reason").Values(cancelReasons...).SchemaType(varchar(32)).Optional(),
		field.JSON("greeting", &column.Greeting{}).Optional().Comment("Fixed by the approval."),
		field.Time("sent_at").Optional().Nillable(),

		field.Time("purged_at").Optional().Nillable(),
		field.JSON("final_counts", map[string]int32{}).Optional().Comment("The deleted recipients, by status."),
		field.JSON("final_exclusions", map[string]int32{}).Optional().Comment("The excluded among them, by reason."),
	}
}

// Edges of a day.
func (Day) Edges() []ent.Edge {
	return []ent.Edge{edge.To("recipients", Recipient.Type)}
}

// Indexes of a day.
func (Day) Indexes() []ent.Index {
	return []ent.Index{index.Fields("date").Unique().StorageKey("notification_runs_one_per_date")}
}

// Annotations of a day.
func (Day) Annotations() []schema.Annotation {
	return []schema.Annotation{entsql.Table("notification_runs"), entsql.Checks(map[string]string{
		"notification_runs_status":                oneOf("status", dayStatuses),
		"notification_runs_reason":                oneOf("cancel_reason", cancelReasons),
		"notification_runs_cancellation_says_why": "(status = 'cancelled') = (cancel_reason IS NOT NULL)",
	})}
}
