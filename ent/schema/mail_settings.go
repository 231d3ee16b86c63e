package schema

import (
	"context"
	"errors"

	"entgo.io/ent"
	"entgo.io/ent/dialect"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema"
	"entgo.io/ent/schema/field"
)

// ErrTimesOutOfOrder is how MailSettings refuses a notification time that is not after the approval time.
var ErrTimesOutOfOrder = errors.New("the notification time must be after the approval time")

var (
	languages   = []string{"turkish", "english"}
	leapDays    = []string{"february_28", "march_1"}
	bodyFormats = []string{"plain", "markdown"}
)

// timeOfDay has a fixed width, so that times compare as text.
const timeOfDay = `'^([01][0-9]|2[0-3]):[0-5][0-9]$'`

// MailSettings is the one row that says how the daily mail behaves.
type MailSettings struct{ ent.Schema }

// Fields of the settings.
func (MailSettings) Fields() []ent.Field {
	return []ent.Field{
		field.Bool("enabled"),
		field.Bool("auto_approve"),
		field.String("approval_time").SchemaType(varchar(5)),
		field.String("notification_time").SchemaType(varchar(5)),
		field.String("timezone").SchemaType(varchar(64)),
		field.Strings("allowed_domains"),
		field.Enum("language").Values(languages...).SchemaType(varchar(16)),
		field.Text("subject_template").Comment("Empty for the built-in one."),
		field.Text("body_template").Comment("Empty for the built-in one."),
		field.Int32("failure_alert_threshold"),
		field.Int32("retention_days"),
		field.Enum("leap_day").Values(leapDays...).SchemaType(varchar(16)),
		field.Ints("working_days").Comment("From 1 for Monday to 7 for Sunday. Empty for every day."),
		field.Strings("holidays"),
		field.String("reminder_time").SchemaType(varchar(5)).Comment("Empty for none."),
		field.Enum("body_format").Values(bodyFormats...).SchemaType(varchar(16)),
		field.Text("sender_name"),
		field.Text("reply_to"),
		field.Int64("version"),
		field.Time("updated_at").Optional().Nillable(),

		field.Time("recorded_through").SchemaType(map[string]string{dialect.Postgres: "date"}).Optional().Nillable().
			Comment("The last past date that has been checked for a record. Unset until the daily mail is first enabled."),
		field.Bytes("secret").Sensitive().Immutable().Comment("Random. The keys of opt-out links and of erased addresses derive from it."),
	}
}

// Hooks of the settings.
func (MailSettings) Hooks() []ent.Hook {
	return []ent.Hook{keepTimesInOrder}
}

// Annotations of the settings.
func (MailSettings) Annotations() []schema.Annotation {
	return []schema.Annotation{entsql.Table("notification_settings"), entsql.Checks(map[string]string{
		"notification_settings_one_row":        "id = 1",
		"notification_settings_times":          "approval_time ~ " + timeOfDay + " AND notification_time ~ " + timeOfDay,
		"notification_settings_times_in_order": "notification_time > approval_time",
		"notification_settings_language":       oneOf("language", languages),
		"notification_settings_leap_day":       oneOf("leap_day", leapDays),
		"notification_settings_body_format":    oneOf("body_format", bodyFormats),
		"notification_settings_reminder":       "reminder_time = '' OR reminder_time ~ " + timeOfDay + " AND reminder_time > approval_time",
		"notification_settings_threshold":      "failure_alert_threshold >= 1",
		"notification_settings_retention":      "retention_days BETWEEN 1 AND 62",
	})}
}

func keepTimesInOrder(next ent.Mutator) ent.Mutator {
	return ent.MutateFunc(func(ctx context.Context, change ent.Mutation) (ent.Value, error) {
		approval, setsApproval := change.Field("approval_time")
		notification, setsNotification := change.Field("notification_time")

		var err error

		switch {
		case !setsApproval && !setsNotification:
			return next.Mutate(ctx, change)
		case !setsApproval:
			approval, err = change.OldField(ctx, "approval_time")
		case !setsNotification:
			notification, err = change.OldField(ctx, "notification_time")
		}

		if err != nil {
			return nil, err
		}

		if notification.(string) <= approval.(string) {
			return nil, ErrTimesOutOfOrder
		}

		return next.Mutate(ctx, change)
	})
}
