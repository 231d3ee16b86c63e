package automationcmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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
	"github.com/dakik-dev/dakik/internal/cli/remote"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/schedule"
)

var errNoSchedule = errors.New(`give a schedule: --cron "0 6 * * *", --every 15m, --every 3d --at-time 05:00, ` +
	`--sun sunrise-30m, --rrule RULE or --at "2027-03-12 21:15"`)

// scheduleFlags say when a job fires.
type scheduleFlags struct {
	Cron      *string     `group:"Schedule" xor:"schedule" placeholder:"EXPRESSION" help:"Fire by cron, as in \"0 6 * * *\"."`
	Every     *string     `group:"Schedule" xor:"schedule" placeholder:"PERIOD" help:"Fire at a fixed period, as in 15m or 2d."`
	AtTime    *string     `group:"Schedule" placeholder:"HH:MM" help:"With --every in whole days, the local time of day at which to fire, as in 05:00."`
	Sun       *string     `group:"Schedule" xor:"schedule" placeholder:"EXPRESSION" help:"Fire by the sun, as in sunrise-30m or \"sunset+1h * * MON,THU\"."`
	RRule     *string     `name:"rrule" group:"Schedule" xor:"schedule" placeholder:"RULE" help:"Fire by an RFC 5545 rule, as in \"FREQ=WEEKLY;INTERVAL=2;BYDAY=TU;BYHOUR=5\"."`
	At        *string     `group:"Schedule" xor:"schedule" placeholder:"TIME" help:"Fire once, as in \"2027-03-12 21:15\"."`
	Timezone  *string     `group:"Schedule" placeholder:"ZONE" help:"The zone of the schedule and of local times, as in Europe/Istanbul. Default: the device's, or UTC."`
	Location  locationArg `group:"Schedule" placeholder:"LAT,LON" help:"Where --sun is seen from, in degrees, as in --location=38.4192,27.1287. Default: the device's."`
	ValidFrom *string     `group:"Schedule" placeholder:"TIME" help:"Fire no earlier than this date or time, from which --every and --rrule also count."`
	ValidTo   *string     `group:"Schedule" placeholder:"TIME" help:"Fire no later than this time, or than the end of this date."`
}

// deviceZone returns the zone of the job's device, if the flags have local times and neither they nor the job have a zone.
func (f scheduleFlags) deviceZone(ctx context.Context, server *remote.Server, job *automationv1.Job) (string, error) {
	if f.Timezone != nil || job.GetTimezone() != "" || cmp.Or(f.ValidFrom, f.ValidTo) == nil {
		return "", nil
	}

	// Unlike GetDevice, this also answers for a device that the job is about to register.
	response, err := remote.Call(ctx, server, server.Automation.PreviewSchedule, &automationv1.PreviewScheduleRequest{
		DeviceId: job.GetDeviceId(), ScheduleType: automationv1.ScheduleType_SCHEDULE_TYPE_CRON, ScheduleExpr: "@daily",
	})

	return response.GetTimezone(), err
}

// apply writes the flags that were given into the job, and returns the fields that it wrote.
func (f scheduleFlags) apply(job *automationv1.Job, deviceZone string) (fields []string, err error) {
	for kind, expression := range map[automationv1.ScheduleType]*string{
		automationv1.ScheduleType_SCHEDULE_TYPE_CRON:     f.Cron,
		automationv1.ScheduleType_SCHEDULE_TYPE_INTERVAL: f.Every,
		automationv1.ScheduleType_SCHEDULE_TYPE_ONCE:     f.At,
		automationv1.ScheduleType_SCHEDULE_TYPE_SUN:      f.Sun,
		automationv1.ScheduleType_SCHEDULE_TYPE_RRULE:    f.RRule,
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

		job.Timezone, job.TimezoneFromDevice, fields = *f.Timezone, false, append(fields, "timezone")
	}

	if f.Location.value != nil {
		job.Location, fields = f.Location.value, append(fields, "location")
	}

	zone := cmp.Or(job.GetTimezone(), deviceZone, "UTC")

	if f.ValidFrom != nil {
		fields = append(fields, "valid_from")

		if job.ValidFrom, err = arg.ParseTime("--valid-from", f.ValidFrom, zone, schedule.StartOfDay); err != nil {
			return nil, err
		}
	}

	if f.ValidTo != nil {
		fields = append(fields, "valid_to")

		if job.ValidTo, err = arg.ParseTime("--valid-to", f.ValidTo, zone, schedule.LastSecondOfDay); err != nil {
			return nil, err
		}
	}

	return fields, f.applyAtTime(job)
}

// applyAtTime turns the interval of --every into a rule, which keeps its time of day when the clocks change.
func (f scheduleFlags) applyAtTime(job *automationv1.Job) error {
	if f.AtTime == nil {
		return nil
	}

	if f.Every == nil {
		return errors.New("--at-time needs --every, as in --every 3d --at-time 05:00")
	}

	period, err := schedule.ParseDuration(*f.Every)
	if err != nil {
		return fmt.Errorf("--every: %w", err)
	}

	if job.ScheduleExpr, err = schedule.EveryDaysAt(period, *f.AtTime, job.GetValidFrom().AsTime()); err != nil {
		return fmt.Errorf("--at-time: %w", err)
	}

	job.ScheduleType = automationv1.ScheduleType_SCHEDULE_TYPE_RRULE

	return nil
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
	if c.Expression != nil && cmp.Or(c.Cron, c.Every, c.Sun, c.RRule, c.At) != nil {
		return nil, errors.New("give one schedule: an argument, --cron, --every, --sun, --rrule or --at")
	}

	if c.Sun != nil && c.Location.value == nil {
		return nil, errors.New("--sun needs --location, as in --location=38.4192,27.1287")
	}

	c.Cron = cmp.Or(c.Cron, c.Expression)
	job := &automationv1.Job{Timezone: "UTC"}

	if _, err := c.apply(job, ""); err != nil {
		return nil, err
	}

	after, err := arg.ParseTime("--after", c.After, job.GetTimezone(), schedule.StartOfDay)

	return &automationv1.PreviewScheduleRequest{
		ScheduleType: job.GetScheduleType(),
		ScheduleExpr: job.GetScheduleExpr(),
		Timezone:     job.GetTimezone(),
		Location:     job.GetLocation(),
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
