package schema

import (
	"encoding/json"

	"entgo.io/ent"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
)

// WorkflowVersion is one definition. A trigger in the migrations keeps it from changing.
type WorkflowVersion struct{ ent.Schema }

// Fields of a version.
func (WorkflowVersion) Fields() []ent.Field {
	return []ent.Field{
		field.Int64("workflow_id").Immutable(),
		field.Int32("version").Immutable(),
		field.JSON("definition", json.RawMessage{}).Immutable().Comment("The API's Workflow message."),
		field.Text("applied_by").Immutable(),
		field.Time("applied_at").Immutable(),
	}
}

// Indexes of a version.
func (WorkflowVersion) Indexes() []ent.Index {
	return []ent.Index{index.Fields("workflow_id", "version").Unique().StorageKey("workflow_versions_one_per_number")}
}

// Annotations of a version.
func (WorkflowVersion) Annotations() []schema.Annotation {
	return []schema.Annotation{entsql.Table("workflow_versions")}
}
