package automationcmd

import (
	"cmp"
	"errors"
	"time"

	"buf.build/go/protovalidate"
	"google.golang.org/protobuf/types/known/timestamppb"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/automation/jobdef"
	"github.com/dakik-dev/dakik/internal/cli/arg"
	"github.com/dakik-dev/dakik/internal/cli/format"
	"github.com/dakik-dev/dakik/internal/cli/output"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/schedule"
)

var errNoSchedule = errors.New(`give a schedule: --cron "0 6 * * *", --every 15m or --at "2027-03-12 21:15"`)

// scheduleFlags say when a job fires.
type scheduleFlags struct {
	Cron      *string `group:"Schedule" xor:"schedule" placeholder:"EXPRESSION" help:"Fire by cron, as in \"0 6 * * *\"."`
	Every     *string `group:"Schedule" xor:"schedule" placeholder:"PERIOD" help:"Fire at a fixed period, as in 15m or 2d."`
	At        *string `group:"Schedule" xor:"schedule" placeholder:"TIME" help:"Fire once, as in \"2027-03-12 21:15\"."`
	Timezone  *string `group:"Schedule" placeholder:"ZONE" help:"The zone of the schedule and of local times, as in Europe/Istanbul. Default: UTC."`
	ValidFrom *string `group:"Schedule" placeholder:"TIME" help:"Fire no earlier than this date or time, from which --every also counts."`
	ValidTo   *string `group:"Schedule" placeholder:"TIME" help:"Fire no later than this time, or than the end of this date."`
}

// apply writes the flags that were given into the job, and returns the fields that it wrote.
func (f scheduleFlags) apply(job *automationv1.Job) (fields []string, err error) {
	for kind, expression := range map[automationv1.ScheduleType]*string{
		automationv1.ScheduleType_SCHEDULE_TYPE_CRON:     f.Cron,
		automationv1.ScheduleType_SCHEDULE_TYPE_INTERVAL: f.Every,
		automationv1.ScheduleType_SCHEDULE_TYPE_ONCE:     f.At,
	} {
		if expression != nil {
			job.ScheduleType, job.ScheduleExpr, fields = kind, *expression, append(fields, "schedule_type", "schedule_expr")
		}
	}

	if job.GetScheduleExpr() == "" {
		return nil, errNoSchedule
	}

	if f.Timezone != nil {
		// An unset shell variable must not move a schedule to UTC.
		if *f.Timezone == "" {
			return nil, errors.New("--timezone is empty; name a zone, as in Europe/Istanbul or UTC")
		}

		job.Timezone, fields = *f.Timezone, append(fields, "timezone")
	}

	zone := cmp.Or(job.GetTimezone(), "UTC")

	if f.ValidFrom != nil {
		fields = append(fields, "valid_from")

		if job.ValidFrom, err = arg.ParseTime("--valid-from", f.ValidFrom, zone, schedule.StartOfDay); err != nil {
			return nil, err
		}
	}

	if f.ValidTo != nil {
		fields = append(fields, "valid_to")
		job.ValidTo, err = arg.ParseTime("--valid-to", f.ValidTo, zone, schedule.LastSecondOfDay)
	}

	return fields, err
}

// Schedule is the command "dakik schedule".
type Schedule struct {
	JSON bool `env:"DAKIK_JSON" help:"Print the times as JSON."`

	Preview schedulePreviewCommand `cmd:"" help:"Print the next times of a schedule, from the code that fires it."`
}

type schedulePreviewCommand struct {
	Expression *string `arg:"" optional:"" help:"A cron expression in quotes; the same as --cron."`

	scheduleFlags

	After *string `placeholder:"TIME" help:"Start after this time, or after the start of this date. Default: now."`
	Count int32   `default:"5" help:"How many times to print, up to 1,000."`
}

func (c *schedulePreviewCommand) Run(parent *Schedule, term output.Console) error {
	request, err := c.request()
	if err != nil {
		return err
	}

	if err := protovalidate.Validate(request); err != nil {
		return apierror.FromValidation(apiv1.ErrorReason_ERROR_REASON_INVALID_FIELD, err)
	}

	response, err := jobdef.Preview(request, time.Now())
	if err != nil {
		return errors.New(output.Escape(err.Error()))
	}

	zone := zoneOrUTC(request.GetTimezone())
	heading := "DAY," + format.If(zone != time.UTC, zone.String()+",") + "UTC"

	return output.Printer{Console: term, JSON: parent.JSON}.ShowList(response, "times", heading,
		list.Map(response.GetTimes(), func(instant *timestamppb.Timestamp) []string {
			day, local := instant.AsTime().In(zone).Format("Mon"), format.TimeIn(instant, zone)

			return []string{day, local, format.If(zone != time.UTC, format.TimeIn(instant, time.UTC))}
		}))
}

func (c *schedulePreviewCommand) request() (*automationv1.PreviewScheduleRequest, error) {
	if c.Expression != nil && cmp.Or(c.Cron, c.Every, c.At) != nil {
		return nil, errors.New("give one schedule: an argument, --cron, --every or --at")
	}

	c.Cron = cmp.Or(c.Cron, c.Expression)
	job := &automationv1.Job{Timezone: "UTC"}

	if _, err := c.apply(job); err != nil {
		return nil, err
	}

	after, err := arg.ParseTime("--after", c.After, job.GetTimezone(), schedule.StartOfDay)

	return &automationv1.PreviewScheduleRequest{
		ScheduleType: job.GetScheduleType(),
		ScheduleExpr: job.GetScheduleExpr(),
		Timezone:     job.GetTimezone(),
		ValidFrom:    job.GetValidFrom(),
		ValidTo:      job.GetValidTo(),
		After:        after,
		Count:        c.Count,
	}, err
}

// zoneOrUTC falls back on UTC for a zone that only a newer server knows. Times are printed with their offsets, so they
// stay right.
func zoneOrUTC(zone string) *time.Location {
	location, err := time.LoadLocation(zone)
	if err != nil {
		return time.UTC
	}

	return location
}
