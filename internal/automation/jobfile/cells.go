package jobfile

import (
	"errors"
	"math"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/automation/importfile"
	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/schedule"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

var (
	scheduleWords = spreadsheet.NewKeywords(
		[]string{"cron", "SCHEDULE_TYPE_CRON"},
		[]string{"interval", "SCHEDULE_TYPE_INTERVAL", "aralık"},
		[]string{"once", "SCHEDULE_TYPE_ONCE", "bir kez"},
		[]string{"sun", "SCHEDULE_TYPE_SUN", "güneş", "güneşe göre"},
		[]string{"rrule", "SCHEDULE_TYPE_RRULE", "rule", "kural", "yineleme kuralı", "tekrar kuralı"},
	)
	backlogWords = spreadsheet.NewKeywords([]string{"keep_latest", "BACKLOG_KEEP_LATEST"}, []string{"keep_all", "BACKLOG_KEEP_ALL"})

	errCodesWithoutRetries = errors.New("a job without retries cannot have these; give it retry_delays, or leave this empty")
)

// jobCells writes a row over a job, as an update mask of the file's columns would: a column that the file lacks leaves
// its field alone, and an empty cell unsets it. It notes on the row what it cannot read.
type jobCells struct {
	spreadsheet.Row

	has   func(column string) bool
	types jobdef.CommandTypes
	// device is the site of the row's device, and requestZone is for a job that gets no zone from that or from the row.
	device      jobdef.Site
	requestZone string
}

// applyTo reports whether it leaves the job in UTC for want of a zone.
func (c jobCells) applyTo(wanted *automationv1.Job) (zoneless bool) {
	// The zone and the type of schedule come before the cells that depend on them.
	zoneless = c.applyZone(wanted)

	set(c, "schedule_type", &wanted.ScheduleType, func(column string) automationv1.ScheduleType {
		return jobdef.ScheduleTypes.Encode(schedule.Kind(c.Keyword(column, scheduleWords)))
	})
	set(c, "schedule_expr", &wanted.ScheduleExpr, func(column string) string { return c.schedule(column, wanted) })
	set(c, "valid_from", &wanted.ValidFrom, c.instant(c.zone(wanted), schedule.StartOfDay))
	set(c, "valid_to", &wanted.ValidTo, c.instant(c.zone(wanted), schedule.LastSecondOfDay))
	set(c, "window", &wanted.Window, parsed(c, parseWindow))

	set(c, "command_type", &wanted.CommandType, parsed(c, c.parseCommandType))
	set(c, "command_payload", &wanted.CommandPayload, parsed(c, parsePayload))
	set(c, "labels", &wanted.Labels, parsed(c, importfile.ParseLabels))
	set(c, "ack_timeout", &wanted.AckTimeout, parsed(c, importfile.ParseDuration))
	set(c, "max_lateness", &wanted.MaxLateness, parsed(c, importfile.ParseDuration))

	set(c, "enabled", &wanted.Enabled, func(column string) *bool { return optional(c.Bool(column)) })
	set(c, "priority", &wanted.Priority, func(column string) *int32 {
		priority, given := c.Int(column, math.MinInt32, math.MaxInt32)

		return optional(int32(priority), given)
	})
	set(c, "backlog", &wanted.Backlog, func(column string) automationv1.Backlog {
		return jobdef.Backlogs.Encode(jobdef.Backlog(c.Keyword(column, backlogWords)))
	})

	wanted.Retry, wanted.Location = c.retry(wanted.GetRetry()), importfile.Location(c.Row, c.has, wanted.GetLocation())

	return zoneless
}

func set[Value any](c jobCells, column string, field *Value, read func(column string) Value) {
	if c.has(column) {
		*field = read(column)
	}
}

// parsed returns a reader of cells that are empty, or else text for parse.
func parsed[Value any](c jobCells, parse func(text string) (Value, error)) func(column string) Value {
	return func(column string) Value { return importfile.Parse(c.Row, column, parse) }
}

func optional[Value any](value Value, given bool) *Value {
	if !given {
		return nil
	}

	return &value
}

// schedule also takes the time of a once job as a spreadsheet rewrites it, and does not count that as a change.
func (c jobCells) schedule(column string, wanted *automationv1.Job) string {
	text := c.Text(column)
	if wanted.GetScheduleType() != automationv1.ScheduleType_SCHEDULE_TYPE_ONCE || text == wanted.GetScheduleExpr() {
		return text
	}

	if _, err := schedule.PlaceOnce(text, "UTC"); err != nil {
		if moment, ok := c.Moment(column); ok && moment.HasOffset {
			text = moment.Time.Format(time.RFC3339)
		} else if ok && moment.HasClock {
			text = strings.TrimSuffix(moment.Time.Format(time.DateTime), ":00")
		}
	}

	was, wasErr := schedule.PlaceOnce(wanted.GetScheduleExpr(), c.zone(wanted))
	is, isErr := schedule.PlaceOnce(text, c.zone(wanted))

	if wasErr == nil && isErr == nil && was.Equal(is) {
		return wanted.GetScheduleExpr()
	}

	return text
}

// instant returns a reader of times in a zone. A bare date is that edge of its day.
func (c jobCells) instant(zone string, edge schedule.Edge) func(column string) *timestamppb.Timestamp {
	return func(column string) *timestamppb.Timestamp {
		moment, ok := c.Moment(column)

		// A bad zone is reported on its own cell.
		if _, err := schedule.LoadZone(zone); !ok || err != nil {
			return nil
		}

		layout := time.DateOnly

		switch {
		case moment.HasOffset:
			layout = time.RFC3339
		case moment.HasClock:
			layout = time.DateTime
		}

		instant, err := schedule.Place(moment.Time.Format(layout), zone, edge)
		if invalid, ok := errors.AsType[*schedule.Error](err); ok {
			err = errors.New(invalid.Message)
		}

		if err != nil {
			c.Refuse(column, err)

			return nil
		}

		return timestamppb.New(instant)
	}
}

// retry fills in the default delays, since to the API a policy without any means no retries.
func (c jobCells) retry(old *automationv1.RetryPolicy) *automationv1.RetryPolicy {
	policy := &automationv1.RetryPolicy{Delays: old.GetDelays(), NonRetryableCodes: old.GetNonRetryableCodes()}

	set(c, "retry_delays", &policy.Delays, parsed(c, parseDelays))
	set(c, "non_retryable_codes", &policy.NonRetryableCodes, parsed(c, parseCodes))

	if c.Empty("retry_delays") && (old == nil || c.has("retry_delays")) {
		for _, delay := range jobdef.DefaultRetryDelays {
			policy.Delays = append(policy.Delays, durationpb.New(delay))
		}
	}

	if policy.GetDelays() != nil && len(policy.GetDelays()) == 0 && len(policy.GetNonRetryableCodes()) > 0 {
		c.Refuse("non_retryable_codes", errCodesWithoutRetries)
	}

	return policy
}
