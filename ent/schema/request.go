package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
)

// Request remembers a call that had a request id, for as long as something that it made is kept.
type Request struct{ ent.Schema }

// Fields of a request.
func (Request) Fields() []ent.Field {
	return []ent.Field{
		field.Text("method").Immutable(),
		field.Text("target").Immutable(),
		field.String("request_id").SchemaType(varchar(128)).Immutable(),
		field.Bytes("request").Immutable(),
		field.Bytes("response").Immutable(),
		field.Text("made_table").Immutable(),
		field.JSON("made_ids", []int64{}).Immutable(),
	}
}

// Indexes of a request.
func (Request) Indexes() []ent.Index {
	return []ent.Index{index.Fields("method", "target", "request_id").Unique().StorageKey("requests_one_per_id")}
}
