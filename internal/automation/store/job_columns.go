package store

import (
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// jobColumns is the one list of a job's columns. Every statement that reads or writes whole jobs is built from it.
var jobColumns = []jobColumn{
	scalar("id", "bigint", due, func(j *jobdef.Job) *int64 { return &j.ID }),
	scalar("device_id", "text", inserted|due, func(j *jobdef.Job) *string { return &j.DeviceID }),
	scalar("name", "text", written, func(j *jobdef.Job) *string { return &j.Name }),
	object("labels", written|due, func(j *jobdef.Job) *map[string]string { return &j.Labels }).readAs("nullif(labels, '{}')"),
	scalar("one_off", "boolean", inserted, func(j *jobdef.Job) *bool { return &j.OneOff }),

	scalar("schedule_type", "text", written|due, func(j *jobdef.Job) *string { return (*string)(&j.ScheduleType) }),
	scalar("schedule_expr", "text", written|due, func(j *jobdef.Job) *string { return &j.ScheduleExpr }),
	scalar("timezone", "text", written|due, func(j *jobdef.Job) *string { return &j.Timezone }),
	scalar("timezone_from_device", "boolean", written, func(j *jobdef.Job) *bool { return &j.TimezoneFromDevice }),
	scalar("start_timezone", "text", written|due, func(j *jobdef.Job) *string { return &j.StartTimezone }),
	scalar("latitude", "float8", written|due, func(j *jobdef.Job) **float64 { return &j.Latitude }),
	scalar("longitude", "float8", written|due, func(j *jobdef.Job) **float64 { return &j.Longitude }),
	scalar("location_from_device", "boolean", written, func(j *jobdef.Job) *bool { return &j.LocationFromDevice }),
	scalar("daily_window", "text", written|due, func(j *jobdef.Job) *string { return (*string)(&j.Window) }),
	instant("valid_from", written|due, func(j *jobdef.Job) **time.Time { return &j.ValidFrom }),
	instant("valid_to", written|due, func(j *jobdef.Job) **time.Time { return &j.ValidTo }),
	scalar("enabled", "boolean", written, func(j *jobdef.Job) *bool { return &j.Enabled }),
	scalar("backlog", "text", written|due, func(j *jobdef.Job) *string { return (*string)(&j.Backlog) }),
	instant("next_run_at", written|due, func(j *jobdef.Job) **time.Time { return &j.NextRunAt }),
	instant("last_run_at", inserted, func(j *jobdef.Job) **time.Time { return &j.LastRunAt }),
	instant("unreadable_since", updated|due, func(j *jobdef.Job) **time.Time { return &j.UnreadableSince }),

	scalar("command_type", "text", written|due, func(j *jobdef.Job) *string { return &j.CommandType }),
	scalar("command_payload", "jsonb", written|due, func(j *jobdef.Job) *[]byte { return (*[]byte)(&j.CommandPayload) }),
	scalar("priority", "int", written|due, func(j *jobdef.Job) *int32 { return &j.Priority }),
	// The leader does not decode it for each job of a burst: insertRuns copies it from row to row.
	object("retry", written, func(j *jobdef.Job) *column.Retry { return &j.Retry }),
	scalar("ack_timeout_ns", "bigint", written|due, func(j *jobdef.Job) *int64 { return (*int64)(&j.AckTimeout) }),
	converted("max_lateness_ns", "bigint", written|due, func(j *jobdef.Job) **time.Duration { return &j.MaxLateness },
		func(limit *time.Duration) *int64 { return (*int64)(limit) }),

	scalar("version", "bigint", written, func(j *jobdef.Job) *int64 { return &j.Version }),
	scalar("created_at", "timestamptz", inserted|due, func(j *jobdef.Job) *time.Time { return &j.CreatedAt }),
	scalar("updated_at", "timestamptz", written, func(j *jobdef.Job) *time.Time { return &j.UpdatedAt }),
}

// The columns of each statement.
var (
	allColumns      = columnsFor(0)
	dueColumns      = columnsFor(due)
	insertedColumns = columnsFor(inserted)
	updatedColumns  = columnsFor(updated)
)

// usage says which statements have a column, besides those that read a whole job.
type usage int

const (
	inserted usage = 1 << iota
	updated
	// due columns are those that the leader reads to create a job's runs.
	due

	written = inserted | updated
)

type jobColumn struct {
	name, sqlType string
	usage         usage
	// read is the expression that selects it.
	read string
	// field is where it is scanned to, and array is its values as one argument.
	field func(*jobdef.Job) any
	array func([]*jobdef.Job) any
}

func converted[Field, Value any](name, sqlType string, usage usage, field func(*jobdef.Job) *Field, value func(Field) Value) jobColumn {
	return jobColumn{
		name: name, sqlType: sqlType, usage: usage, read: name,
		field: func(j *jobdef.Job) any { return field(j) },
		array: func(jobs []*jobdef.Job) any {
			return pgtype.FlatArray[Value](list.Map(jobs, func(j *jobdef.Job) Value { return value(*field(j)) }))
		},
	}
}

func scalar[Field any](name, sqlType string, usage usage, field func(*jobdef.Job) *Field) jobColumn {
	return converted(name, sqlType, usage, field, func(value Field) Field { return value })
}

func instant(name string, usage usage, field func(*jobdef.Job) **time.Time) jobColumn {
	return converted(name, "timestamptz", usage, field, postgres.Instant)
}

func object[Field any](name string, usage usage, field func(*jobdef.Job) *Field) jobColumn {
	return converted(name, "jsonb", usage, field, func(value Field) string { return convert.JSONText(value) })
}

// readAs lets a usual value be read as NULL, which costs nothing to decode.
func (c jobColumn) readAs(expression string) jobColumn {
	c.read = expression

	return c
}

type columnList []jobColumn

func columnsFor(wanted usage) columnList {
	return list.Filter(jobColumns, func(c jobColumn) bool { return c.usage&wanted == wanted })
}

func (l columnList) selectList() string {
	return strings.Join(list.Map(l, func(c jobColumn) string { return c.read }), ", ")
}

func (l columnList) names(prefix string) string {
	return strings.Join(list.Map(l, func(c jobColumn) string { return prefix + c.name }), ", ")
}

// unnest returns a select list that makes rows of the result of arrays. Its parameters count from $2.
func (l columnList) unnest() string {
	calls := make([]string, len(l))
	for i, c := range l {
		calls[i] = fmt.Sprintf("unnest($%d::%s[])", i+2, c.sqlType)
	}

	return strings.Join(calls, ", ")
}

// arrays returns first, and then an argument for each column.
func (l columnList) arrays(first any, jobs []*jobdef.Job) []any {
	return append([]any{first}, list.Map(l, func(c jobColumn) any { return c.array(jobs) })...)
}

func (l columnList) fields(j *jobdef.Job) []any {
	return list.Map(l, func(c jobColumn) any { return c.field(j) })
}
