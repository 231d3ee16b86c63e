package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema"
	"entgo.io/ent/schema/edge"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
)

var (
	mailStatuses      = []string{"pending", "sending", "sent", "rejected", "unknown"}
	recipientStatuses = append([]string{"excluded"}, mailStatuses...)
	exclusionReasons  = []string{
		"no_email", "invalid_address", "blocklisted", "external_address", "duplicate", "manual", "dry_run", "removed", "erased", "overdue",
	}
)

// Recipient is one person on one day's list. A trigger in the migrations lets it be claimed only once, and only on
// an approved day.
type Recipient struct{ ent.Schema }

// Fields of a recipient.
func (Recipient) Fields() []ent.Field {
	return []ent.Field{
		field.Int64("run_id").Immutable(),
		field.Text("name"),
		field.Text("email"),
		field.Text("title"),
		field.Text("unit"),
		field.Bool("erased").Default(false).Comment("The row names nobody, and is kept for its day's counts."),

		field.Enum("status").Values(recipientStatuses...).SchemaType(varchar(16)),
		field.Enum("exclusion_reason").Values(exclusionReasons...).SchemaType(varchar(16)).Optional(),
		field.Int32("attempts").Default(0),
		field.Int32("resends").Default(0),
		field.Text("message_id").Optional(),
		field.Text("reply").Optional(),
		field.Text("failure").Optional().Comment("Why the last attempt left the person pending, without the server's text."),
		field.Bool("earlier_outcome_unknown").Default(false),
		field.Bool("dry_run").Default(false),
		field.Bool("last_chance").Default(false).Comment("The day was stopped during this claim, so no retry follows."),
		field.Time("attempted_at").Optional().Nillable(),
		field.Time("claimed_until").Optional().Nillable(),
		field.Time("sent_at").Optional().Nillable(),
	}
}

// Edges of a recipient.
func (Recipient) Edges() []ent.Edge {
	return []ent.Edge{edge.From("day", Day.Type).Ref("recipients").Field("run_id").Unique().Required().Immutable()}
}

// Indexes of a recipient. Only a statement that names a day implies the first predicate, so the planner cannot walk that
// index to find one recipient.
func (Recipient) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("run_id", "status").StorageKey("notification_recipients_by_status").
			Annotations(entsql.IndexWhere("(run_id IS NOT NULL)")),
		index.Fields("email", "run_id").Unique().StorageKey("notification_recipients_one_mail_a_day").
			Annotations(entsql.IndexWhere("((exclusion_reason IS NULL) AND (NOT erased))")),
	}
}

// Annotations of a recipient.
func (Recipient) Annotations() []schema.Annotation {
	return []schema.Annotation{entsql.Table("notification_recipients"), entsql.Checks(map[string]string{
		"notification_recipients_status":             oneOf("status", recipientStatuses),
		"notification_recipients_reason":             oneOf("exclusion_reason", exclusionReasons),
		"notification_recipients_exclusion_says_why": "(status = 'excluded') = (exclusion_reason IS NOT NULL)",
		"notification_recipients_claim_runs_out":     "(status = 'sending') = (claimed_until IS NOT NULL)",
		"notification_recipients_unknown_stays":      "NOT earlier_outcome_unknown OR status <> ALL ('{excluded,rejected}')",
		"notification_recipients_erased_is_empty":    "NOT erased OR (status <> 'pending' OR attempts = 0) AND name || email || title || unit = '' AND reply IS NULL AND message_id IS NULL",
	})}
}
