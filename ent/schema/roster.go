package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
)

// Roster is the upload that the roster's entries came from. There is at most one.
type Roster struct{ ent.Schema }

// Fields of the roster.
func (Roster) Fields() []ent.Field {
	return []ent.Field{
		field.Int32("people_count").Immutable(),
		field.Int32("no_address_count").Immutable(),
		field.Int32("leap_day_count").Immutable(),
		field.Time("uploaded_at").Immutable(),
		field.Bool("sole").Default(true).Immutable().Comment("Always true, so that a second row is refused."),
	}
}

// Indexes of the roster.
func (Roster) Indexes() []ent.Index {
	return []ent.Index{index.Fields("sole").Unique().StorageKey("notification_roster_sole_key")}
}

// Annotations of the roster.
func (Roster) Annotations() []schema.Annotation {
	return []schema.Annotation{entsql.Table("notification_roster"), entsql.Checks(map[string]string{
		"notification_roster_one_row":   "sole",
		"notification_roster_not_empty": "people_count > 0",
	})}
}

// RosterEntry is one person on the roster. It has no place for a year.
type RosterEntry struct{ ent.Schema }

// Fields of a roster entry.
func (RosterEntry) Fields() []ent.Field {
	return []ent.Field{
		field.Text("name").Immutable(),
		field.Text("email").Immutable(),
		field.Text("title").Immutable(),
		field.Text("unit").Immutable(),
		field.Int32("month").Immutable(),
		field.Int32("day").Immutable(),
	}
}

// Indexes of a roster entry.
func (RosterEntry) Indexes() []ent.Index {
	return []ent.Index{index.Fields("month", "day").StorageKey("notification_roster_entries_by_day")}
}

// Annotations of a roster entry.
func (RosterEntry) Annotations() []schema.Annotation {
	return []schema.Annotation{entsql.Table("notification_roster_entries"), entsql.Checks(map[string]string{
		"notification_roster_entries_day": "month BETWEEN 1 AND 12 AND day BETWEEN 1 AND 31",
	})}
}
