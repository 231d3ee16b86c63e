package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/field"

	"github.com/dakik-dev/dakik/internal/column"
)

// Broker is a message broker that has been configured at some time, and its place in the event log.
type Broker struct{ ent.Schema }

// Fields of a broker.
func (Broker) Fields() []ent.Field {
	return []ent.Field{
		field.Text("name").Unique().Immutable(),
		field.Int64("position").Comment("Every event up to here has been acknowledged, or was a command that is over."),
		field.JSON("publishing", column.Link{}).Optional(),
		field.JSON("consuming", column.Link{}).Optional(),
	}
}
